// Turns one source into an object. Each tool reads standard input, where a line marker gives the
// user's path, so no file name is ever taken for an option.
#include "base/file.h"
#include "base/paths.h"
#include "toolchain/sandbox.h"
#include "toolchain/steps.h"

constexpr size_t SANDBOXED_SIZE_LIMIT = 1 << 20;

struct compilation {
    const struct build *build;
    const struct source *source;
    struct workspace *workspace;
    struct allowance allowance;
    const char *text; // the workspace's file that the next tool reads
};

char *object_name(size_t source_index)
{
    return g_strdup_printf("%zu.part", source_index);
}

static void add_architecture(struct tool *tool, bool use_rvc)
{
    tool_add(tool, use_rvc ? "-march=rv32imc" : "-march=rv32im", "-mabi=ilp32", "-misa-spec=2.2");
}

static bool write_text(struct compilation *job, const char *text, size_t size, struct error *error)
{
    const char *path = job->source->path;
    if (job->build->sandboxed && size > SANDBOXED_SIZE_LIMIT)
        return fail(error, "%s: larger than 1 MiB", path);
    if (memchr(text, '\0', size) != nullptr)
        return fail(error, "%s: not plain text; save it as UTF-8", path);
    static const char byte_order_mark[] = "\xef\xbb\xbf";
    size_t skip = size >= 3 && memcmp(text, byte_order_mark, 3) == 0 ? 3 : 0;

    g_autoptr(GString) marked = g_string_new("");
    append_line_marker(marked, 1, path);
    // Of the two spellings, the assembler knows only one, and its preprocessor only the other.
    if (job->source->language != LANGUAGE_ASSEMBLY)
        g_string_insert(marked, 1, "line");
    g_string_append_len(marked, text + skip, (gssize)(size - skip));
    g_string_append_c(marked, '\n');
    job->text = "source";
    return workspace_write(job->workspace, job->text, marked->str, marked->len, error);
}

static bool fetch_text(struct compilation *job, struct error *error)
{
    if (job->source->text != nullptr)
        return write_text(job, job->source->text, strlen(job->source->text), error);
    struct input input;
    if (!input_open(&input, job->source->path, error))
        return false;
    bool written = write_text(job, input.size > 0 ? (char *)input.data : "", input.size, error);
    input_close(&input);
    return written;
}

static struct tool new_gcc(const struct compilation *job, const char *output)
{
    struct tool gcc = tool_new("gcc");
    g_autofree char *headers = resource_path("libc/include");
    g_autofree char *path = workspace_path(job->workspace, output);
    add_architecture(&gcc, job->build->use_rvc);
    // A caret would quote whichever file a #line directive names.
    tool_add(&gcc, "-fno-diagnostics-show-caret", "-fdiagnostics-column-unit=byte", "-isystem",
             headers, "-o", path);
    if (job->source->language == LANGUAGE_C)
        tool_add(&gcc, "-g", "-mstrict-align", "-xc");
    else
        tool_add(&gcc, "-xassembler-with-cpp");
    tool_add_all(&gcc, job->source->flags);
    tool_add(&gcc, "-");
    gcc.input = job->text;
    gcc.folder = job->allowance.folder;
    return gcc;
}

// Fails if the rules list a file that the source may not have.
static bool vet_includes(const struct compilation *job, const char *rules, struct error *error)
{
    const char *why;
    g_autofree char *name = sandbox_forbidden_include(rules, &job->allowance, &why);
    if (name == nullptr)
        return true;

    g_autofree char *path = workspace_path(job->workspace, job->text);
    g_autofree char *text = nullptr;
    g_autofree char *quoted = g_regex_escape_string(name, -1);
    g_autofree char *pattern = g_strdup_printf("^\\s*#\\s*include\\s*[\"<]%s[\">]", quoted);
    g_autoptr(GString) place = g_string_new(job->source->path);
    g_auto(GStrv) lines =
        g_strsplit(g_file_get_contents(path, &text, nullptr, nullptr) ? text : "", "\n", 0);
    // The line marker is line 0.
    for (unsigned line = 0; lines[line] != nullptr; line++) {
        if (g_regex_match_simple(pattern, lines[line], G_REGEX_RAW, 0)) {
            g_string_append_printf(place, ":%u", line);
            break;
        }
    }
    return fail(error, "%s: Error: %s %s", place->str, name, why);
}

// Runs gcc, and has it list the files that it read. It does so after ordinary errors too. Returns
// NULL if there is no list.
static char *run_and_list(const struct compilation *job, struct tool *gcc, bool *succeeded,
                          struct error *error)
{
    g_autofree char *path = workspace_path(job->workspace, "rules");
    // -MP leaves out the first file, which it takes for the source.
    tool_add(gcc, "-MP", "-include", "/dev/null", "-MT", "all", "-MF", path);
    *succeeded = workspace_write(job->workspace, "rules", "", 0, error) &&
                 tool_run(gcc, job->workspace, error);
    g_autofree char *rules = nullptr;
    gsize size = 0;
    bool is_whole = g_file_get_contents(path, &rules, &size, nullptr) && size > 0 &&
                    size <= SANDBOXED_SIZE_LIMIT;
    return is_whole ? g_strdup(rules) : nullptr;
}

// What gcc said may quote anything, so only a second run that passes over missing files tells why.
static bool explain_giving_up(const struct compilation *job, struct error *error)
{
    AUTO_TOOL gcc = new_gcc(job, "assembly");
    tool_add(&gcc, "-M", "-MG");
    bool succeeded;
    g_autofree char *rules = run_and_list(job, &gcc, &succeeded, error);
    if (rules != nullptr && !vet_includes(job, rules, error))
        return false;
    return fail(error, "%s: Error: the preprocessor gave up on an #include or an endless macro",
                job->source->path);
}

static bool run_sandboxed(const struct compilation *job, struct tool *gcc, struct error *error)
{
    tool_add(gcc, "-MD");
    bool succeeded;
    g_autofree char *rules = run_and_list(job, gcc, &succeeded, error);
    if (rules == nullptr)
        return gcc->started && explain_giving_up(job, error);
    return vet_includes(job, rules, error) && succeeded;
}

static bool run_gcc(struct compilation *job, struct error *error)
{
    AUTO_TOOL gcc = new_gcc(job, "assembly");
    tool_add(&gcc, job->source->language == LANGUAGE_C ? "-S" : "-E");
    bool succeeded = job->build->sandboxed ? run_sandboxed(job, &gcc, error)
                                           : tool_run(&gcc, job->workspace, error);
    job->text = "assembly";
    return succeeded;
}

static bool inline_files(const struct compilation *job, struct error *error)
{
    g_autoptr(GBytes) text = workspace_read(job->workspace, job->text, error);
    if (text == nullptr)
        return false;
    g_autoptr(GString) whole = sandbox_inline_files(g_bytes_get_data(text, nullptr),
                                                    g_bytes_get_size(text), &job->allowance);
    return workspace_write(job->workspace, job->text, whole->str, whole->len, error);
}

static bool run_assembler(const struct compilation *job, const char *object, bool use_rvc,
                          struct error *error)
{
    AUTO_TOOL as = tool_new("as");
    g_autofree char *path = workspace_path(job->workspace, object);
    add_architecture(&as, use_rvc);
    tool_add(&as, "-I", job->allowance.folder, "-o", path);
    if (job->source->language != LANGUAGE_C)
        tool_add(&as, "-g");
    tool_add_all(&as, job->source->assembler_flags);
    as.input = job->text;
    as.opens_one_file = job->build->sandboxed;
    return tool_run(&as, job->workspace, error);
}

// Instructions keep their four bytes, unless the text spells out compressed ones.
static bool assemble(const struct compilation *job, const char *object, struct error *error)
{
    if (job->build->sandboxed && !inline_files(job, error))
        return false;
    if (run_assembler(job, object, job->build->use_rvc, error))
        return true;
    return !job->build->use_rvc && strstr(error->message, "opcode `c.") != nullptr &&
           run_assembler(job, object, true, error);
}

bool compile_source(const struct build *build, size_t source_index, struct workspace *workspace,
                    struct error *error)
{
    const struct source *source = &build->sources[source_index];
    g_autofree char *relative = g_path_get_dirname(source->path);
    g_autofree char *current = g_get_current_dir();
    g_autofree char *folder = g_path_is_absolute(relative)
                                  ? g_strdup(relative)
                                  : g_build_filename(current, relative, nullptr);
    g_autofree char *object = object_name(source_index);
    struct compilation job = {build, source, workspace, {folder, build->withholds}, nullptr};
    return fetch_text(&job, error) &&
           (source->language == LANGUAGE_ASSEMBLY || run_gcc(&job, error)) &&
           assemble(&job, object, error);
}
