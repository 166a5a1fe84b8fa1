// Links the objects at the start of the arena. `jal` cannot reach flash from there, so each of the
// firmware's functions is called through a veneer in front of the program.
#include "base/paths.h"
#include "loader/wire.h"
#include "toolchain/steps.h"

// QEMU is slow to write a page that holds code, so data gets its own where there are many.
constexpr uint32_t PAGE_SIZE = 4096;

// The program's sections are kept whole and in order; only what the libraries add is collected.
static const char script_format[] =
    "SECTIONS {\n"
    "  /DISCARD/ : { *(.eh_frame .note.* .gnu_debuglink .gnu_debugaltlink .debug_sup) }\n"
    "  . = %#x; \"image.start\" = .;\n"
    "  .library : { *(.veneer.*) *.a:*(.text .text.*) . = ALIGN(4); }\n"
    "  .text : { \"image.code_start\" = .; KEEP(INPUT_SECTION_FLAGS(SHF_EXECINSTR) *.part(*))\n"
    "    \"image.text_end\" = .; }\n"
    "  .rodata : { KEEP(INPUT_SECTION_FLAGS(SHF_ALLOC & !SHF_WRITE) *.part(*))\n"
    "    INPUT_SECTION_FLAGS(SHF_ALLOC & !SHF_WRITE) *(*) }\n"
    "  . = ALIGN(4); \"image.code_end\" = .;\n"
    "  . = MAX(ALIGN(%u), (%#x - SIZEOF(.data) - SIZEOF(.bss) - ALIGNOF(.bss) - 16)\n"
    "    & ~(MAX(16, ALIGNOF(.data)) - 1));\n"
    "  \"image.data_start\" = .;\n"
    "  .constructors : { KEEP(*.part(.init_array* .fini_array*)) }\n"
    "  ASSERT(SIZEOF(.constructors) == 0, \"constructors and destructors are not supported\")\n"
    // All that is writable, but for .bss and .sbss.
    "  .data : { KEEP(INPUT_SECTION_FLAGS(SHF_WRITE) *.part([!.]* .[!bs]* .b[!s]* .s[!b]*))\n"
    "    *(.data .data.* .sdata .sdata.*) }\n"
    "  \"image.data_end\" = .;\n"
    "  .bss : { KEEP(INPUT_SECTION_FLAGS(SHF_WRITE) *.part(*))\n"
    "    INPUT_SECTION_FLAGS(SHF_WRITE) *(*) }\n"
    "  \"image.end\" = ALIGN(16);\n"
    "}\n";

static bool write_script(const struct build *build, const struct workspace *workspace,
                         struct error *error)
{
    const struct firmware *firmware = build->firmware;
    g_autofree char *script = g_strdup_printf(
        script_format, firmware->arena_address, firmware->arena_size > LARGE_ARENA ? PAGE_SIZE : 16,
        build->data_end != 0 ? build->data_end : firmware->arena_address);
    return workspace_write(workspace, "script", script, strlen(script), error);
}

static void start_veneer(GString *text, const char *name)
{
    g_string_append_printf(text, ".section .veneer.%s, \"ax\"\n.type %s, @function\n%s:\n", name,
                           name, name);
}

// A veneer needs a register. Where it can, it takes one that the function would change anyway, so
// that a program which leans on t6 across the call gives the results that it does without veneers.
static const char *veneer_register(const char *name)
{
    static const char *const others[] = {"malloc", "calloc", "realloc", "free", "qsort", nullptr};
    bool has_few_arguments = g_str_has_prefix(name, "str") || g_str_has_prefix(name, "mem") ||
                             g_strv_contains(others, name);
    return has_few_arguments ? "a5" : "t6";
}

// Every name is weak, so that the program's own definitions win.
static bool make_veneers(const struct build *build, const GPtrArray *missing,
                         struct workspace *workspace, struct error *error)
{
    g_autoptr(GString) text = g_string_new("");
    const struct firmware *firmware = build->firmware;
    const GArray *symbols = firmware->binary->symbols;
    for (unsigned i = 0; i < symbols->len; i++) {
        const char *name = firmware_exported_name(&g_array_index(symbols, struct binary_symbol, i));
        const struct binary_symbol *symbol =
            name != nullptr ? binary_symbol(firmware->binary, name) : nullptr;
        if (symbol == nullptr)
            continue;
        g_string_append_printf(text, ".weak %s\n", name);
        if (build->silenced != nullptr && g_strv_contains(build->silenced, name)) {
            start_veneer(text, name);
            g_string_append(text, "li a0, 0\nret\n");
        } else if (symbol->is_function) {
            start_veneer(text, name);
            g_string_append_printf(text, "lui %2$s, %%hi(%1$#x)\njalr zero, %%lo(%1$#x)(%2$s)\n",
                                   symbol->address, veneer_register(name));
        } else {
            g_string_append_printf(text, ".set %s, %#x\n", name, symbol->address);
        }
    }
    for (unsigned i = 0; i < missing->len; i++) {
        start_veneer(text, missing->pdata[i]);
        g_string_append_printf(text, ".word 0\n.weak %s\n", (char *)missing->pdata[i]);
    }

    AUTO_TOOL as = tool_new("as");
    tool_add(&as, "-march=rv32im", "-mabi=ilp32", "-misa-spec=2.2", "-o", "veneers");
    as.input = "veneers.s";
    as.folder = workspace->folder;
    return workspace_write(workspace, as.input, text->str, text->len, error) &&
           tool_run(&as, workspace, error);
}

struct linking {
    const struct build *build;
    struct workspace *workspace;
    char *libgcc;         // NULL until the libraries are needed
    GPtrArray *undefined; // the names that the last attempt lacked
};

static void list_undefined(GPtrArray *names, const char *messages)
{
    g_autoptr(GRegex) pattern =
        g_regex_new("undefined references? to `([A-Za-z_.][\\w.$]*)'", G_REGEX_RAW, 0, nullptr);
    g_autoptr(GMatchInfo) match = nullptr;
    g_ptr_array_set_size(names, 0);
    for (g_regex_match(pattern, messages, 0, &match); g_match_info_matches(match);
         g_match_info_next(match, nullptr)) {
        g_autofree char *name = g_match_info_fetch(match, 1);
        if (!g_ptr_array_find_with_equal_func(names, name, g_str_equal, nullptr))
            g_ptr_array_add(names, g_strdup(name));
    }
}

static void name_sources(const struct build *build, struct error *error)
{
    g_autoptr(GString) message = g_string_new(error->message);
    for (size_t i = build->source_count; i-- > 0;) {
        g_autofree char *object = object_name(i);
        g_string_replace(message, object, build->sources[i].path, 0);
    }
    error_set(error, "%s", message->str);
}

static bool run_linker(struct linking *job, struct error *error)
{
    AUTO_TOOL ld = tool_new("ld");
    tool_add(&ld, "-melf32lriscv", "--nmagic", "--gc-sections", "--no-warn-rwx-segments", "-e", "0",
             "-T", "script", "-o", "program", "veneers");
    for (size_t i = 0; i < job->build->source_count; i++) {
        g_autofree char *object = object_name(i);
        tool_add(&ld, object);
    }
    if (job->libgcc != nullptr) {
        g_autofree char *libraries = resource_path("libc/lib");
        tool_add(&ld, "-L", libraries, "--start-group", "-lc", "-lm", job->libgcc, "--end-group");
    }
    ld.folder = job->workspace->folder;
    bool linked = tool_run(&ld, job->workspace, error);
    list_undefined(job->undefined, ld.messages);
    if (!linked)
        name_sources(job->build, error);
    return linked;
}

static bool find_libgcc(struct linking *job, struct error *error)
{
    AUTO_TOOL gcc = tool_new("gcc");
    tool_add(&gcc, "-march=rv32imc", "-mabi=ilp32", "-print-libgcc-file-name");
    size_t warned = job->workspace->warnings->len;
    if (!tool_run(&gcc, job->workspace, error))
        return false;
    g_string_truncate(job->workspace->warnings, warned);
    job->libgcc = g_strdup(g_strchomp(gcc.messages));
    return true;
}

// Most programs need only the firmware, so the libraries are searched only for what is left over.
static bool link_with_what_it_takes(struct linking *job, GPtrArray *missing, struct error *error)
{
    const struct build *build = job->build;
    if (!write_script(build, job->workspace, error) ||
        !make_veneers(build, missing, job->workspace, error))
        return false;
    if (run_linker(job, error))
        return true;
    if (job->undefined->len == 0 || !find_libgcc(job, error))
        return false;
    if (run_linker(job, error))
        return true;
    if (job->undefined->len == 0 || !build->allow_missing)
        return false;
    for (unsigned i = 0; i < job->undefined->len; i++)
        g_ptr_array_add(missing, g_strdup(job->undefined->pdata[i]));
    return make_veneers(build, missing, job->workspace, error) && run_linker(job, error);
}

struct binary *link_objects(const struct build *build, struct workspace *workspace,
                            struct error *error)
{
    g_autoptr(GPtrArray) missing = g_ptr_array_new_with_free_func(g_free);
    g_autoptr(GPtrArray) undefined = g_ptr_array_new_with_free_func(g_free);
    struct linking job = {build, workspace, nullptr, undefined};
    bool linked = link_with_what_it_takes(&job, missing, error);
    g_free(job.libgcc);

    g_autoptr(GBytes) file = linked ? workspace_read(workspace, "program", error) : nullptr;
    struct binary *binary = file != nullptr ? binary_open(file, error) : nullptr;
    if (binary != nullptr)
        g_ptr_array_extend_and_steal(binary->missing, g_ptr_array_ref(missing));
    return binary;
}
