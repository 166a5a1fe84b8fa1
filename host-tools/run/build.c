#include "run/build.h"

#include "run/wire.h"
#include "venus/imports.h"

// Assembly that runs off its end meets four instructions of ours.
static const char ENDING_LABEL[] = "halfword.ending";
constexpr uint32_t ENDING_SIZE = 16;

struct parts {
    GArray *sources; // of struct source, in the order of linking
    struct venus_program venus;
    GStrv flags;
    bool has_assembly, has_c; // besides the Venus dialect
};

static GStrv compiler_flags(const struct run_sources *sources)
{
    g_autoptr(GStrvBuilder) flags = g_strv_builder_new();
    // With -fipa-ra a caller relies on what its callee happens to leave alone.
    g_strv_builder_add_many(flags, "-Os", "-fno-ipa-ra", nullptr);
    // With DWARF 5, ld 2.40 names the wrong file in its errors.
    g_strv_builder_add(flags, "-gdwarf-4");
    // There is one thread, and nothing sets tp.
    g_strv_builder_add_many(flags, "-D_Thread_local=", "-D__thread=", nullptr);
    for (char *const *definition = sources->definitions; definition && *definition; definition++)
        if (**definition != '#')
            g_strv_builder_add_many(flags, "-D", *definition, nullptr);
    return g_strv_builder_end(flags);
}

static void add_text(struct parts *parts, const char *path, const char *text)
{
    struct source source = {.path = path, .text = text, .language = LANGUAGE_ASSEMBLY};
    g_array_append_val(parts->sources, source);
}

static bool add_venus(struct parts *parts, const char *path, struct error *error)
{
    unsigned first = parts->venus.units->len;
    if (!venus_program_add(&parts->venus, path, error))
        return false;
    for (unsigned i = first; i < parts->venus.units->len; i++) {
        const struct venus_unit *unit = parts->venus.units->pdata[i];
        add_text(parts, unit->path, unit->assembly->str);
    }
    return true;
}

static bool add_file(struct parts *parts, const char *path, struct error *error)
{
    if (g_str_has_suffix(path, ".s") || g_str_equal(path, "-"))
        return add_venus(parts, path, error);
    bool is_c = g_str_has_suffix(path, ".c");
    if (!is_c && !g_str_has_suffix(path, ".S"))
        return fail(error,
                    "%s: not a .s (Venus), .S (GNU as) or .c file; "
                    "the program's own arguments go after --",
                    path);
    struct source source = {.path = path,
                            .language = is_c ? LANGUAGE_C : LANGUAGE_ASSEMBLY_CPP,
                            .flags = (const char *const *)parts->flags};
    g_array_append_val(parts->sources, source);
    parts->has_c |= is_c;
    parts->has_assembly |= !is_c;
    return true;
}

// It joins the last file where it can, since a small piece that runs on is not compressed.
static void add_ending(struct parts *parts, GString *text)
{
    struct source *last = &g_array_index(parts->sources, struct source, parts->sources->len - 1);
    g_string_printf(text, "%s.text\n.globl %s\n%s:\nmv a1, a0\nli a0, %d\necall\nj .\n",
                    last->text ? last->text : "", ENDING_LABEL, ENDING_LABEL, ECALL_LEAVE_MAIN);
    if (last->text)
        last->text = text->str;
    else
        add_text(parts, "the end of the program", text->str);
}

static bool find_entry(struct runnable *runnable, const struct parts *parts, struct error *error)
{
    const struct binary_symbol *symbol = binary_symbol(runnable->binary, "main");
    if (!(symbol && symbol->is_global) && runnable->may_use_libc)
        symbol = binary_symbol(runnable->binary, "_start");
    bool is_named = symbol && symbol->is_global;
    if (!is_named && g_array_index(parts->sources, struct source, 0).language == LANGUAGE_C)
        return fail(error, "the program has no function main");
    runnable->entry = is_named ? symbol->address : runnable->binary->code_start;
    return true;
}

static bool hint_at_dialect(struct error *error)
{
    g_autofree char *message = g_strdup(error->message);
    if (g_regex_match_simple("pseudo-op: `\\.(import|asciiz)'", message, G_REGEX_RAW, 0))
        error_set(error, "%s\nhint: a file in the Venus dialect ends in .s, not .S", message);
    return false;
}

static void add_dialect_warnings(struct binary *binary, const GPtrArray *units)
{
    GString *all = g_string_new("");
    for (unsigned i = 0; i < units->len; i++)
        g_string_append(all, ((const struct venus_unit *)units->pdata[i])->warnings->str);
    g_string_append(all, binary->warnings);
    g_free(binary->warnings);
    binary->warnings = g_string_free(all, false);
}

static void measure(struct runnable *runnable)
{
    const struct binary *binary = runnable->binary;
    const struct binary_symbol *ending = binary_symbol(binary, ENDING_LABEL);
    runnable->size_before = binary->original_text_size - (ending ? ENDING_SIZE : 0);
    runnable->size_after = ending ? ending->address - binary->code_start : binary->text_size;
}

static bool build_parts(struct runnable *runnable, struct parts *parts,
                        const struct run_sources *sources, const struct firmware *firmware,
                        struct error *error)
{
    for (char *const *path = sources->paths; *path; path++)
        if (!add_file(parts, *path, error))
            return false;

    // In Venus, a forgotten .import is an error. It must not bind to libc's malloc instead.
    runnable->may_use_libc = parts->has_assembly || parts->has_c;
    if (!runnable->may_use_libc && !venus_program_check_labels(&parts->venus, error))
        return false;

    g_autoptr(GString) ending = g_string_new("");
    if (parts->has_assembly || parts->venus.units->len)
        add_ending(parts, ending);

    struct build build = {.firmware = firmware,
                          .sources = (const void *)parts->sources->data,
                          .source_count = parts->sources->len,
                          .compress_with = sources->compress_with};
    runnable->binary = toolchain_build(&build, error);
    if (!runnable->binary)
        return hint_at_dialect(error);
    add_dialect_warnings(runnable->binary, parts->venus.units);
    measure(runnable);
    return find_entry(runnable, parts, error);
}

bool run_build(struct runnable *runnable, const struct run_sources *sources,
               const struct firmware *firmware, struct error *error)
{
    g_autoptr(GArray) list = g_array_new(false, false, sizeof(struct source));
    g_auto(GStrv) flags = compiler_flags(sources);
    struct parts parts = {.sources = list, .flags = flags};
    *runnable = (struct runnable){};
    venus_program_init(&parts.venus, sources->definitions);
    bool built = build_parts(runnable, &parts, sources, firmware, error);
    venus_program_clear(&parts.venus);
    if (!built)
        g_clear_pointer(&runnable->binary, binary_free);
    return built;
}
