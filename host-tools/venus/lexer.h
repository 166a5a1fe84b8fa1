// One line of Venus source as tokens. Commas, and brackets around nothing, count as white space.
#ifndef VENUS_LEXER_H
#define VENUS_LEXER_H

#include "base/error.h"

#include <glib.h>
#include <stdint.h>

enum venus_token_kind {
    VENUS_WORD,  // a character literal becomes the word for its code
    VENUS_LABEL, // word:
    VENUS_BASE,  // (word)
    VENUS_STRING // without its quotes and escapes; it may hold a zero byte
};

struct venus_token {
    enum venus_token_kind kind;
    const char *text;
    size_t size;
};

// Appends the line's tokens, whose text lives in `strings`.
MUST_CHECK bool venus_lex(const char *line, GStringChunk *strings, GArray *tokens,
                          struct error *error);

const char *venus_skip_space(const char *at);
size_t venus_size_to_space(const char *text);

// Decimal (also with leading zeros), 0x or 0b, with a sign or none. Keeps the low 32 bits.
bool venus_number(const char *text, int32_t *value);

// The number of an integer register, or -1.
int venus_register(const char *text);

#endif
