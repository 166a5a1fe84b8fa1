#include "venus/dialect.h"

#include "venus/macros.h"
#include "venus/translator.h"

#include <string.h>

constexpr int MOST_MISTAKES = 10;

struct line {
    int number;
    unsigned first, end; // in the file's tokens
};

struct file {
    struct translator state;
    GArray *tokens, *lines;
    GString *mistakes;
    int mistake_count;
};

static void note_mistake(struct file *file, const struct error *error)
{
    g_string_append_printf(file->mistakes, "%s%s:%d: %.160s", file->mistake_count++ ? "\n" : "",
                           file->state.unit->path, file->state.line, error->message);
}

static void lex_lines(struct file *file, char *source, char *const *definitions)
{
    struct venus_macros macros;
    char line_end = strchr(source, '\n') ? '\n' : '\r';
    venus_macros_init(&macros, file->state.unit->strings, definitions, source);
    for (char *next = source; next && file->mistake_count < MOST_MISTAKES;) {
        struct line line = {++file->state.line, file->tokens->len, 0};
        struct error error;
        char *text = next;
        next = strchr(text, line_end);
        if (next)
            *next++ = '\0';
        if (!venus_macros_lex(&macros, text, file->tokens, &error))
            note_mistake(file, &error);
        line.end = file->tokens->len;
        if (line.end > line.first)
            g_array_append_val(file->lines, line);
    }
    if (macros.blocks->len && !file->mistake_count)
        note_mistake(file, &(struct error){"an #endif is missing; a comment starts \"# if\""});
    venus_macros_clear(&macros);
}

static struct statement statement_at(const struct venus_token *first, const struct venus_token *end)
{
    return (struct statement){first->text, first + 1, (unsigned)(end - first - 1)};
}

static bool declare_line(struct translator *state, const struct venus_token *token,
                         const struct venus_token *end, struct error *error)
{
    for (; token < end && token->kind == VENUS_LABEL; token++)
        if (!venus_declare_label(state, token->text, error))
            return false;
    if (token == end)
        return true;
    if (token->kind == VENUS_STRING)
        return fail(error, "a string needs .string in front of it");
    struct statement statement = statement_at(token, end);
    for (; token < end; token++)
        if (token->kind == VENUS_LABEL)
            return fail(error, "the label %s: stands in the middle of a line", token->text);
    return !venus_is_constant_directive(statement.name) ||
           venus_declare_constant(state, &statement, error);
}

static bool write_line(struct translator *state, const struct venus_token *token,
                       const struct venus_token *end, struct error *error)
{
    for (; token < end && token->kind == VENUS_LABEL; token++)
        venus_pass_label(state, token->text);
    if (token == end)
        return true;
    struct statement statement = statement_at(token, end);
    return *statement.name == '.' ? venus_directive(state, &statement, error)
                                  : venus_instruction(state, &statement, error);
}

// A pass is made only over a file in which the ones before found nothing wrong.
static void make_pass(struct file *file,
                      bool (*visit)(struct translator *, const struct venus_token *,
                                    const struct venus_token *, struct error *))
{
    if (file->mistake_count)
        return;
    const struct venus_token *tokens = (void *)file->tokens->data;
    g_hash_table_remove_all(file->state.numbered);
    for (unsigned i = 0; i < file->lines->len && file->mistake_count < MOST_MISTAKES; i++) {
        const struct line *line = &g_array_index(file->lines, struct line, i);
        struct error error;
        file->state.line = line->number;
        if (!visit(&file->state, tokens + line->first, tokens + line->end, &error))
            note_mistake(file, &error);
    }
}

static void join_segments(struct translator *state)
{
    struct venus_unit *unit = state->unit;
    g_autoptr(GString) path = g_string_new("");
    venus_append_quoted(path, unit->path, strlen(unit->path));
    venus_place_labels(state, state->in_data ? state->data : state->text);
    g_string_printf(unit->assembly, ".file 1 %s\n.text\n%s.data\n.balign 4\n%s", path->str,
                    state->text->str, state->data->str);
}

static struct venus_unit *new_unit(const char *path)
{
    struct venus_unit *unit = g_new(struct venus_unit, 1);
    unit->strings = g_string_chunk_new(4096);
    unit->path = g_string_chunk_insert(unit->strings, path);
    unit->assembly = g_string_new("");
    unit->warnings = g_string_new("");
    unit->imports = g_array_new(false, false, sizeof(struct venus_mention));
    unit->exports = g_array_new(false, false, sizeof(struct venus_mention));
    unit->needs = g_array_new(false, false, sizeof(struct venus_mention));
    unit->labels = g_hash_table_new(g_str_hash, g_str_equal);
    return unit;
}

void venus_unit_free(struct venus_unit *unit)
{
    g_string_free(unit->assembly, true);
    g_string_free(unit->warnings, true);
    g_array_unref(unit->imports);
    g_array_unref(unit->exports);
    g_array_unref(unit->needs);
    g_hash_table_unref(unit->labels);
    g_string_chunk_free(unit->strings);
    g_free(unit);
}

static bool translate(struct venus_unit *unit, const char *source, size_t size,
                      char *const *definitions, struct error *error)
{
    if (size > VENUS_SOURCE_LIMIT)
        return fail(error, "%s: larger than %d MiB", unit->path, VENUS_SOURCE_LIMIT >> 20);
    if (size && memchr(source, 0, size))
        return fail(error, "%s: not plain text; if it is UTF-16, save it as UTF-8", unit->path);

    g_autofree char *copy = g_strndup(size ? source : "", size);
    g_autoptr(GHashTable) constants = g_hash_table_new(g_str_hash, g_str_equal);
    g_autoptr(GHashTable) numbered = g_hash_table_new(g_str_hash, g_str_equal);
    g_autoptr(GPtrArray) unplaced = g_ptr_array_new();
    g_autoptr(GString) text = g_string_new("");
    g_autoptr(GString) data = g_string_new("");
    g_autoptr(GArray) tokens = g_array_new(false, false, sizeof(struct venus_token));
    g_autoptr(GArray) lines = g_array_new(false, false, sizeof(struct line));
    g_autoptr(GString) mistakes = g_string_new("");
    struct file file = {
        .state = {unit, constants, numbered, unplaced, .text = text, .data = data},
        .tokens = tokens,
        .lines = lines,
        .mistakes = mistakes,
    };
    lex_lines(&file, copy, definitions);
    make_pass(&file, declare_line);
    make_pass(&file, write_line);
    if (file.mistake_count)
        return fail(error, "%s", mistakes->str);
    join_segments(&file.state);
    return true;
}

struct venus_unit *venus_translate(const char *path, const char *source, size_t size,
                                   char *const *definitions, struct error *error)
{
    struct venus_unit *unit = new_unit(path);
    if (translate(unit, source, size, definitions, error))
        return unit;
    venus_unit_free(unit);
    return nullptr;
}
