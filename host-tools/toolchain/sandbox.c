#include "toolchain/sandbox.h"

#include "base/paths.h"

#include <glib/gstdio.h>
#include <stdint.h>
#include <stdlib.h>

constexpr unsigned DEPTH_LIMIT = 16;
constexpr size_t INLINED_BYTES_LIMIT = 1 << 20;

// Whether the path, with links resolved, names something below the folder.
static bool lies_in(const char *path, const char *folder)
{
    g_autofree char *real_path = realpath(path, nullptr);
    g_autofree char *real_folder = realpath(folder, nullptr);
    if (real_path == nullptr || real_folder == nullptr)
        return false;
    g_autofree char *prefix = g_build_filename(real_folder, G_DIR_SEPARATOR_S, nullptr);
    return g_str_has_prefix(real_path, prefix);
}

static char *path_from(const char *folder, const char *name)
{
    return g_path_is_absolute(name) ? g_strdup(name) : g_build_filename(folder, name, nullptr);
}

static const char *withheld(const struct allowance *allowance, const char *path)
{
    g_autofree char *real_path = realpath(path, nullptr);
    return allowance->withholds != nullptr && real_path != nullptr ? allowance->withholds(real_path)
                                                                   : nullptr;
}

// ---- The preprocessor ----

// GCC's own headers lie below PREFIX/lib/gcc, and the program is in PREFIX/bin.
static bool is_toolchain_header(const char *path)
{
    g_autofree char *libc = resource_path("libc/include");
    g_autofree char *name = cross_tool("gcc");
    g_autofree char *program = g_find_program_in_path(name);
    g_autofree char *real_program = program != nullptr ? realpath(program, nullptr) : nullptr;
    if (real_program == nullptr)
        return false;
    g_autofree char *bin = g_path_get_dirname(real_program);
    g_autofree char *own = g_build_filename(bin, "..", "lib", "gcc", nullptr);
    return lies_in(path, libc) || lies_in(path, own);
}

char *sandbox_forbidden_include(const char *rules, const struct allowance *allowance,
                                const char **why)
{
    g_auto(GStrv) lines = g_strsplit(rules, "\n", 0);
    for (char **line = lines; *line != nullptr; line++) {
        if (!g_str_has_suffix(*line, ":") || strcmp(*line, "/dev/null:") == 0)
            continue;
        g_autoptr(GString) name = g_string_new_len(*line, (gssize)strlen(*line) - 1);
        g_string_replace(name, "\\ ", " ", 0);
        g_autofree char *path = path_from(allowance->folder, name->str);
        // Other escapes are not undone, so such a name may stand for another file.
        bool is_near = strpbrk(name->str, "\\$") == nullptr &&
                       (lies_in(path, allowance->folder) || is_toolchain_header(path));
        *why = is_near ? withheld(allowance, path)
                       : "is not a file in the submission's folder or a toolchain header";
        if (*why != nullptr)
            return g_strdup(name->str);
    }
    return nullptr;
}

// ---- The assembler ----

struct inliner {
    GString *out;
    const struct allowance *allowance;
    size_t bytes_left;
    GRegex *directive, *marker;
};

void append_line_marker(GString *text, unsigned line, const char *path)
{
    g_string_append_printf(text, "# %u \"", line);
    for (; *path != '\0'; path++) {
        if (*path == '"' || *path == '\\')
            g_string_append_c(text, '\\');
        g_string_append_c(text, g_ascii_iscntrl(*path) ? '?' : *path);
    }
    g_string_append(text, "\"\n");
}

// Returns why not, or NULL.
static const char *read_file(struct inliner *inliner, const char *name, char **data, gsize *size)
{
    const char *folder = inliner->allowance->folder;
    g_autofree char *path = path_from(folder, name);
    GStatBuf status;
    if (!lies_in(path, folder) || g_stat(path, &status) != 0 || !S_ISREG(status.st_mode))
        return "is not a file in the submission's folder";
    const char *why = withheld(inliner->allowance, path);
    if (why != nullptr)
        return why;
    size_t cost = (size_t)status.st_size + 1;
    if (cost > inliner->bytes_left)
        return "takes the included files past 1 MiB";
    inliner->bytes_left -= cost;
    return g_file_get_contents(path, data, size, nullptr) ? nullptr : "cannot be read";
}

static uint64_t number_in(const GMatchInfo *match, const char *group)
{
    g_autofree char *text = g_match_info_fetch_named(match, group);
    return text != nullptr ? g_ascii_strtoull(text, nullptr, 0) : 0;
}

static void append_bytes(GString *out, const GMatchInfo *match, const char *data, size_t size)
{
    size_t skip = MIN(number_in(match, "skip"), size);
    size_t count = number_in(match, "count");
    size_t end = count == 0 ? size : skip + MIN(count, size - skip);
    g_string_append(out, ".ascii \"");
    for (size_t i = skip; i < end; i++)
        g_string_append_printf(out, "\\%03o", (unsigned char)data[i]);
    g_string_append_c(out, '"');
}

static void inline_text(struct inliner *inliner, const char *text, size_t size, const char *path,
                        unsigned depth);

static void inline_directive(struct inliner *inliner, const GMatchInfo *match, const char *path,
                             unsigned line, unsigned depth)
{
    g_autofree char *before = g_match_info_fetch_named(match, "before");
    g_autofree char *kind = g_match_info_fetch_named(match, "kind");
    g_autofree char *name = g_match_info_fetch_named(match, "name");
    g_autofree char *after = g_match_info_fetch_named(match, "after");
    g_autofree char *data = nullptr;
    gsize size = 0;
    const char *refusal =
        depth == DEPTH_LIMIT ? "is nested too deeply" : read_file(inliner, name, &data, &size);

    GString *out = inliner->out;
    g_string_append(out, before);
    if (refusal != nullptr) {
        g_string_append_printf(out, ".error \"%s %s\"", name, refusal);
    } else if (g_ascii_strcasecmp(kind, "incbin") == 0) {
        append_bytes(out, match, data, size);
    } else {
        g_string_append_c(out, '\n');
        append_line_marker(out, 1, name);
        inline_text(inliner, data, size, name, depth + 1);
        append_line_marker(out, line, path);
    }
    g_string_append(out, after);
}

static void inline_text(struct inliner *inliner, const char *text, size_t size, const char *path,
                        unsigned depth)
{
    g_autofree char *file = g_strdup(path);
    unsigned line = 1;
    for (const char *end = text + size; text < end; line++) {
        const char *newline = memchr(text, '\n', (size_t)(end - text));
        gssize length = (newline != nullptr ? newline : end) - text;

        g_autoptr(GMatchInfo) directive = nullptr;
        g_autoptr(GMatchInfo) marker = nullptr;
        if (g_regex_match_full(inliner->directive, text, length, 0, 0, &directive, nullptr))
            inline_directive(inliner, directive, file, line, depth);
        else
            g_string_append_len(inliner->out, text, length);
        g_string_append_c(inliner->out, '\n');

        if (g_regex_match_full(inliner->marker, text, length, 0, 0, &marker, nullptr)) {
            g_autofree char *name = g_match_info_fetch_named(marker, "name");
            g_free(file);
            file = g_strcompress(name);
            line = (unsigned)number_in(marker, "line") - 1;
        }
        text += length + (newline != nullptr);
    }
}

GString *sandbox_inline_files(const char *text, size_t size, const struct allowance *allowance)
{
    g_autoptr(GRegex) directive =
        g_regex_new("(?i)^(?<before>\\s*(?:[\\w.$]+:\\s*)*)\\.(?<kind>include|incbin)\\s*\"(?<name>"
                    "[^\"\\\\]*)\""
                    "(?:\\s*,\\s*(?<skip>\\d\\w*)(?:\\s*,\\s*(?<count>\\d\\w*))?)?(?<after>.*)",
                    G_REGEX_RAW, 0, nullptr);
    g_autoptr(GRegex) marker =
        g_regex_new("^# (?<line>\\d+) \"(?<name>(?:[^\"\\\\]|\\\\.)*+)\"", G_REGEX_RAW, 0, nullptr);
    struct inliner inliner = {g_string_new(""), allowance, INLINED_BYTES_LIMIT, directive, marker};
    inline_text(&inliner, text, size, "", 0);
    return inliner.out;
}
