// Venus's #define, #undef and conditionals. Every other line that starts with # is a comment.
#ifndef VENUS_MACROS_H
#define VENUS_MACROS_H

#include "venus/lexer.h"

struct venus_macros {
    GHashTable *bodies; // name -> GArray of tokens
    GStringChunk *strings;
    bool has_conditionals; // in a file with no #endif, "#if x is zero" is a comment
    GByteArray *blocks;    // the state of each conditional that is open
};

// `definitions` is as for venus_translate.
void venus_macros_init(struct venus_macros *macros, GStringChunk *strings, char *const *definitions,
                       const char *source);
void venus_macros_clear(struct venus_macros *macros);

// Does what venus_lex does, with each defined name replaced, and takes note of definitions.
MUST_CHECK bool venus_macros_lex(struct venus_macros *macros, const char *line, GArray *tokens,
                                 struct error *error);

#endif
