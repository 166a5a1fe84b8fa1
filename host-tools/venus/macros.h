// Venus's #define and #undef. Every other line that starts with # is a comment.
#ifndef VENUS_MACROS_H
#define VENUS_MACROS_H

#include "venus/lexer.h"

struct venus_macros {
    GHashTable *bodies; // name -> GArray of tokens
    GStringChunk *strings;
};

// `definitions` is as for venus_translate.
void venus_macros_init(struct venus_macros *macros, GStringChunk *strings,
                       char *const *definitions);
void venus_macros_clear(struct venus_macros *macros);

// Does what venus_lex does, with each defined name replaced, and takes note of definitions.
MUST_CHECK bool venus_macros_lex(struct venus_macros *macros, const char *line, GArray *tokens,
                                 struct error *error);

#endif
