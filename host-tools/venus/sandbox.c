#include "venus/sandbox.h"

#include <errno.h>
#include <fcntl.h>
#include <stdlib.h>

constexpr int MOST_LINKS = 40; // as Linux allows

// Like realpath, but the last part, or what it links to, need not exist yet.
static char *resolve(const char *path)
{
    g_autofree char *current = g_strdup(path);
    for (int links = 0; links < MOST_LINKS; links++) {
        char *real = realpath(current, nullptr);
        if (real || errno != ENOENT || !*current)
            return real;
        g_autofree char *parent = g_path_get_dirname(current);
        g_autofree char *folder = realpath(parent, nullptr);
        if (!folder)
            return nullptr;
        g_autofree char *name = g_path_get_basename(current);
        g_autofree char *target = g_file_read_link(current, nullptr);
        if (!target)
            return g_build_filename(folder, name, nullptr);
        g_free(current);
        current = g_build_filename(g_path_is_absolute(target) ? "" : folder, target, nullptr);
    }
    errno = ELOOP;
    return nullptr;
}

void sandbox_init(struct sandbox *sandbox, char *const *arguments)
{
    g_autofree char *folder = resolve(".");
    sandbox->folder = folder ? g_build_filename(folder, "/", nullptr) : nullptr;
    sandbox->arguments = arguments;
    sandbox->granted = g_ptr_array_new_with_free_func(g_free);
    for (; *arguments; arguments++) {
        char *real = resolve(*arguments);
        if (real)
            g_ptr_array_add(sandbox->granted, real);
    }
}

void sandbox_clear(struct sandbox *sandbox)
{
    g_free(sandbox->folder);
    g_ptr_array_unref(sandbox->granted);
}

int sandbox_open(const struct sandbox *sandbox, const char *path, int flags, bool *refused)
{
    *refused = false;
    flags |= O_CLOEXEC | O_NOCTTY;
    // An argument such as /dev/stdin may lead to a pipe, which has no path to resolve.
    if (g_strv_contains((const char *const *)sandbox->arguments, path))
        return open(path, flags, 0666);
    g_autofree char *real = resolve(path);
    if (!real)
        return -1;
    g_autofree char *as_folder = g_strconcat(real, "/", nullptr);
    if ((sandbox->folder && g_str_has_prefix(as_folder, sandbox->folder)) ||
        g_ptr_array_find_with_equal_func(sandbox->granted, real, g_str_equal, nullptr))
        return open(real, flags | O_NOFOLLOW, 0666);
    *refused = true;
    errno = EACCES;
    return -1;
}
