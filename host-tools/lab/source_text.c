#include "lab/source_text.h"

#include "lab/grade.h"

constexpr size_t LARGEST_SOURCE = 1 << 20;
constexpr unsigned MOST_WARNINGS = 10;

// NULL unless it is a regular file of text, and small enough to be graded.
static char *read_text(const char *path)
{
    g_autoptr(GMappedFile) file = g_file_test(path, G_FILE_TEST_IS_REGULAR)
                                      ? g_mapped_file_new(path, false, nullptr)
                                      : nullptr;
    size_t size = file != nullptr ? g_mapped_file_get_length(file) : 0;
    if (size == 0 || size > LARGEST_SOURCE ||
        memchr(g_mapped_file_get_contents(file), '\0', size) != nullptr)
        return nullptr;
    return g_strndup(g_mapped_file_get_contents(file), size);
}

// A line may end in a carriage return alone, and the first may start with a byte order mark.
#define LINE_START "(*ANYCRLF)^(?:\\xef\\xbb\\xbf)?[ \\t]*"
constexpr GRegexCompileFlags BY_LINE = G_REGEX_RAW | G_REGEX_MULTILINE;

bool source_has_suffix(const char *path)
{
    return g_str_has_suffix(path, ".S") || g_str_has_suffix(path, ".s");
}

bool source_is_submission(const char *path)
{
    g_autofree char *text = source_has_suffix(path) ? read_text(path) : nullptr;
    for (unsigned problem = 0; problem < PROBLEM_COUNT && text != nullptr; problem++) {
        g_autofree char *label =
            g_strconcat(LINE_START, problem_function(problem), "[ \\t]*:", nullptr);
        if (g_regex_match_simple(label, text, BY_LINE, 0))
            return true;
    }
    return false;
}

// After "# ", only `include "file"` and `define NAME` are taken to be meant.
#define SPACED_COMMENT                                                                            \
    "[ "                                                                                          \
    "\\t]+(?:if|ifn?def|elif|else|endif|error|line|undef|assert|import|pragma|ident|include(?![ " \
    "\\t]*[\"<])|define(?![ \\t]+[A-Z_]{2}))"

char *source_with_plain_comments(const char *path, GString *warnings)
{
    g_autofree char *text = read_text(path);
    if (text == nullptr)
        return nullptr;
    bool has_endif = g_regex_match_simple(LINE_START "#endif\\b", text, BY_LINE, 0);
    g_autoptr(GRegex) comment =
        g_regex_new(has_endif ? LINE_START "(#)" SPACED_COMMENT "\\b"
                              : LINE_START "(#)(?:if|elif|else|" SPACED_COMMENT ")\\b",
                    BY_LINE, 0, nullptr);

    g_autoptr(GString) plain = g_string_new("");
    g_autoptr(GMatchInfo) match = nullptr;
    g_autofree char *name = g_utf8_make_valid(path, -1);
    int copied = 0;
    unsigned line = 1;
    unsigned count = 0;
    for (g_regex_match(comment, text, 0, &match); g_match_info_matches(match);
         g_match_info_next(match, nullptr)) {
        int hash;
        g_match_info_fetch_pos(match, 1, &hash, nullptr);
        for (; copied < hash; copied++) {
            line += text[copied] == '\n';
            g_string_append_c(plain, text[copied]);
        }
        if (count++ < MOST_WARNINGS)
            g_string_append_printf(warnings,
                                   "%s:%u: warning: taken as a comment; start it with //, or the "
                                   "preprocessor reads it as a directive\n",
                                   name, line);
        g_string_append(plain, "//");
        copied++;
    }
    return count == 0 ? nullptr : g_strconcat(plain->str, text + copied, nullptr);
}
