#include "lab/class.h"

#include "lab/source_text.h"

#include <stdatomic.h>
#include <stdio.h>
#include <unistd.h>

void class_init(struct class *class)
{
    class->paths = g_ptr_array_new_with_free_func(g_free);
    class->grades = g_array_new(false, false, sizeof(struct grade));
}

void class_clear(struct class *class)
{
    for (unsigned i = 0; i < class->grades->len; i++)
        grade_clear(&g_array_index(class->grades, struct grade, i));
    g_array_unref(class->grades);
    g_ptr_array_unref(class->paths);
}

void class_add_file(struct class *class, const char *path)
{
    struct grade grade;
    grade_init(&grade, path != nullptr ? path : "the built-in functions");
    g_array_append_val(class->grades, grade);
    g_ptr_array_add(class->paths, g_strdup(path));
}

static void add_refused(struct class *class, const char *path, const char *reason)
{
    class_add_file(class, path);
    struct grade *grade = &g_array_index(class->grades, struct grade, class->grades->len - 1);
    grade->refusal = g_strdup_printf("%s: %s", grade->path, reason);
}

static int compare_names(const void *a, const void *b)
{
    return strverscmp(*(char *const *)a, *(char *const *)b);
}

void class_add_folder(struct class *class, const char *folder)
{
    g_autoptr(GDir) listing = g_dir_open(folder, 0, nullptr);
    if (listing == nullptr) {
        add_refused(class, folder, "the folder cannot be read");
        return;
    }
    g_autoptr(GPtrArray) paths = g_ptr_array_new_with_free_func(g_free);
    for (const char *name; (name = g_dir_read_name(listing)) != nullptr;)
        if (*name != '.')
            g_ptr_array_add(paths, g_build_filename(folder, name, nullptr));
    g_ptr_array_sort(paths, compare_names);

    for (unsigned i = 0; i < paths->len; i++) {
        const char *path = paths->pdata[i];
        // A link from a student's archive could lead to any of the host's files.
        bool is_link = g_file_test(path, G_FILE_TEST_IS_SYMLINK);
        if (!is_link && g_file_test(path, G_FILE_TEST_IS_DIR))
            class_add_folder(class, path);
        else if (!source_has_suffix(path))
            continue;
        else if (is_link || !g_file_test(path, G_FILE_TEST_IS_REGULAR))
            add_refused(class, path, "a link or a special file; name it to have it graded");
        else
            class_add_file(class, path);
    }
}

struct work {
    struct class *class;
    const struct lab_options *options;
    atomic_uint next, done;
    atomic_bool has_failed;
    struct error *error; // of the first failure
};

static void show_progress(struct work *work)
{
    unsigned done = ++work->done;
    unsigned count = work->class->paths->len;
    if (count > 1 && isatty(STDERR_FILENO))
        fprintf(stderr, "graded %u of %u%c", done, count, done == count ? '\n' : '\r');
}

static void *grade_some(void *data)
{
    struct work *work = data;
    struct class *class = work->class;
    struct marker marker = {.options = work->options};
    struct error error;
    for (unsigned i; !work->has_failed && (i = work->next++) < class->paths->len;) {
        struct grade *grade = &g_array_index(class->grades, struct grade, i);
        if (marker_grade(&marker, class->paths->pdata[i], grade, &error))
            show_progress(work);
        else if (!atomic_exchange(&work->has_failed, true))
            *work->error = error;
    }
    marker_close(&marker);
    return nullptr;
}

bool class_grade(struct class *class, const struct lab_options *options, struct error *error)
{
    struct work work = {.class = class, .options = options, .error = error};
    bool is_qemu =
        strcmp(options->target, "qemu") == 0 || g_str_has_prefix(options->target, "qemu:");
    unsigned count = is_qemu ? MIN(g_get_num_processors(), class->paths->len) : 1;

    g_autoptr(GPtrArray) threads = g_ptr_array_new();
    for (unsigned i = 1; i < count; i++)
        g_ptr_array_add(threads, g_thread_new("marker", grade_some, &work));
    grade_some(&work);
    for (unsigned i = 0; i < threads->len; i++)
        g_thread_join(threads->pdata[i]);
    return !work.has_failed;
}
