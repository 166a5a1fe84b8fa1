#include "venus/lexer.h"

#include "rvc/isa.h"

#include <errno.h>
#include <string.h>

// Text pasted from a handout brings no-break and ideographic spaces, and editors add a BOM.
static size_t space_size(const char *at)
{
    static const char *const wide_spaces[] = {"\xc2\xa0", "\xe3\x80\x80", "\xef\xbb\xbf"};
    if ((unsigned char)*at < 0x80)
        return *at != '\0' && (unsigned char)*at <= ' ';
    for (size_t i = 0; i < G_N_ELEMENTS(wide_spaces); i++)
        if (strncmp(at, wide_spaces[i], strlen(wide_spaces[i])) == 0)
            return strlen(wide_spaces[i]);
    return 0;
}

const char *venus_skip_space(const char *at)
{
    for (size_t size = space_size(at); size; size = space_size(at))
        at += size;
    return at;
}

size_t venus_size_to_space(const char *text)
{
    size_t size = 0;
    while (text[size] && !space_size(text + size))
        size++;
    return size;
}

static const char *skip_word(const char *at)
{
    while (!strchr(":(),#\"'", *at) && !space_size(at))
        at++;
    return at;
}

// One character of a quoted text. A backslash that starts no escape stands for itself.
static char take_character(const char **at)
{
    static const char letters[] = "nrtbf0\\\"'";
    static const char meanings[] = "\n\r\t\b\f\0\\\"'";
    char first = *(*at)++;
    const char *letter = first == '\\' && **at ? strchr(letters, **at) : nullptr;
    if (!letter)
        return first;
    (*at)++;
    return meanings[letter - letters];
}

// Returns what follows the closing quote, or nullptr if there is none.
static const char *take_quoted(const char *at, GString *text)
{
    char quote = *at++;
    while (*at && *at != quote)
        g_string_append_c(text, take_character(&at));
    return *at ? at + 1 : nullptr;
}

static void add(GArray *tokens, GStringChunk *strings, enum venus_token_kind kind, const char *text,
                size_t size)
{
    struct venus_token token = {kind, g_string_chunk_insert_len(strings, text, (gssize)size), size};
    g_array_append_val(tokens, token);
}

static bool lex_quoted(const char **at, GStringChunk *strings, GArray *tokens, struct error *error)
{
    g_autoptr(GString) text = g_string_new("");
    char quote = **at;
    *at = take_quoted(*at, text);
    if (!*at)
        return fail(error, "the closing %c is missing", quote);
    if (quote == '\'') {
        if (text->len != 1)
            return fail(error, "single quotes hold one ASCII character; a string takes \"...\"");
        g_string_printf(text, "%u", (unsigned char)text->str[0]);
    }
    add(tokens, strings, quote == '"' ? VENUS_STRING : VENUS_WORD, text->str, text->len);
    return true;
}

bool venus_lex(const char *line, GStringChunk *strings, GArray *tokens, struct error *error)
{
    bool bracketed = false;
    for (const char *at = venus_skip_space(line); *at && *at != '#'; at = venus_skip_space(at)) {
        const char *end = skip_word(at);
        if (*at == '"' || *at == '\'') {
            if (!lex_quoted(&at, strings, tokens, error))
                return false;
        } else if (end == at) {
            bracketed = *at++ == '(';
        } else {
            char next = *venus_skip_space(end);
            enum venus_token_kind kind = bracketed && next == ')' ? VENUS_BASE : VENUS_WORD;
            add(tokens, strings, next == ':' ? VENUS_LABEL : kind, at, (size_t)(end - at));
            bracketed = false;
            at = end;
        }
    }
    return true;
}

bool venus_number(const char *text, int32_t *value)
{
    const char *digits = text + (*text == '-' || *text == '+');
    const char *allowed = "0123456789";
    unsigned base = 10;
    if (g_ascii_strncasecmp(digits, "0x", 2) == 0) {
        allowed = "0123456789abcdefABCDEF";
        base = 16;
    } else if (g_ascii_strncasecmp(digits, "0b", 2) == 0) {
        allowed = "01";
        base = 2;
    }
    digits += base == 10 ? 0 : 2;
    if (!*digits || digits[strspn(digits, allowed)])
        return false;
    uint32_t magnitude = (uint32_t)g_ascii_strtoull(digits, nullptr, base);
    *value = (int32_t)(*text == '-' ? 0 - magnitude : magnitude);
    return errno != ERANGE;
}

int venus_register(const char *text)
{
    guint64 number;
    if (*text == 'x' && g_ascii_string_to_unsigned(text + 1, 10, 0, RV_T6, &number, nullptr))
        return (int)number;
    for (unsigned reg = RV_ZERO; reg <= RV_T6; reg++)
        if (strcmp(text, rv_register_name(reg)) == 0)
            return (int)reg;
    return strcmp(text, "fp") == 0 ? RV_S0 : -1;
}
