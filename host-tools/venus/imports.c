#include "venus/imports.h"

#include "base/file.h"

#include <stdlib.h>
#include <string.h>

void venus_program_init(struct venus_program *program, char *const *definitions)
{
    program->units = g_ptr_array_new_with_free_func((GDestroyNotify)venus_unit_free);
    program->seen = g_hash_table_new_full(g_str_hash, g_str_equal, free, nullptr);
    program->definitions = definitions;
}

void venus_program_clear(struct venus_program *program)
{
    g_ptr_array_unref(program->units);
    g_hash_table_unref(program->seen);
}

static bool add_file(struct venus_program *program, const char *path, struct error *error)
{
    char *real = realpath(path, nullptr);
    if (real && !g_hash_table_add(program->seen, real))
        return true;
    struct input input;
    if (!input_open(&input, path, error))
        return false;
    struct venus_unit *unit = venus_translate(input.name, (const char *)input.data, input.size,
                                              program->definitions, error);
    input_close(&input);
    if (unit)
        g_ptr_array_add(program->units, unit);
    return unit != nullptr;
}

// Beside the importer, or else from the current folder, where <name> always starts.
static char *find_import(const struct venus_unit *importer, const char *name)
{
    if (*name == '<' && g_str_has_suffix(name, ">"))
        return g_strndup(name + 1, strlen(name) - 2);
    g_autofree char *folder = g_path_get_dirname(importer->path);
    g_autofree char *beside = g_build_filename(folder, name, nullptr);
    if (g_path_is_absolute(name) || strcmp(folder, ".") == 0 ||
        (!g_file_test(beside, G_FILE_TEST_EXISTS) && g_file_test(name, G_FILE_TEST_EXISTS)))
        return g_strdup(name);
    return g_strdup(beside);
}

bool venus_program_add(struct venus_program *program, const char *path, struct error *error)
{
    unsigned next = program->units->len;
    if (!add_file(program, path, error))
        return false;
    for (; next < program->units->len; next++) {
        const struct venus_unit *unit = program->units->pdata[next];
        for (unsigned i = 0; i < unit->imports->len; i++) {
            struct venus_mention import = g_array_index(unit->imports, struct venus_mention, i);
            g_autofree char *found = find_import(unit, import.name);
            if (!g_file_test(found, G_FILE_TEST_IS_REGULAR))
                return fail(error, "%s:%d: cannot import %s: there is no file %s", unit->path,
                            import.line, import.name, found);
            if (!add_file(program, found, error))
                return false;
        }
    }
    return true;
}

static bool collect_exports(struct venus_unit *unit, GHashTable *owners, struct error *error)
{
    for (unsigned i = 0; i < unit->exports->len; i++) {
        struct venus_mention export = g_array_index(unit->exports, struct venus_mention, i);
        const struct venus_unit *owner = g_hash_table_lookup(owners, export.name);
        if (owner && owner != unit)
            return fail(error, "%s:%d: the global label %s is also defined in %s", unit->path,
                        export.line, export.name, owner->path);
        g_hash_table_insert(owners, (char *)export.name, unit);
    }
    return true;
}

static bool report_missing(const struct venus_program *program, const struct venus_unit *user,
                           struct venus_mention need, struct error *error)
{
    for (unsigned i = 0; i < program->units->len; i++) {
        const struct venus_unit *unit = program->units->pdata[i];
        if (g_hash_table_contains(unit->labels, need.name))
            return fail(error, "%s:%d: %s is private to %s; add `.globl %s` there", user->path,
                        need.line, need.name, unit->path, need.name);
    }
    return fail(error, "%s:%d: the label %s is not defined", user->path, need.line, need.name);
}

bool venus_program_check_labels(const struct venus_program *program, struct error *error)
{
    g_autoptr(GHashTable) owners = g_hash_table_new(g_str_hash, g_str_equal);
    for (unsigned i = 0; i < program->units->len; i++)
        if (!collect_exports(program->units->pdata[i], owners, error))
            return false;
    for (unsigned i = 0; i < program->units->len; i++) {
        const struct venus_unit *unit = program->units->pdata[i];
        for (unsigned j = 0; j < unit->needs->len; j++) {
            struct venus_mention need = g_array_index(unit->needs, struct venus_mention, j);
            if (!g_hash_table_contains(owners, need.name))
                return report_missing(program, unit, need, error);
        }
    }
    return true;
}
