// DWARF expressions: the addresses in them, and whether they still hold after the passes.
#ifndef DEBUG_EXPRESSION_H
#define DEBUG_EXPRESSION_H

#include "debug/remap/writer.h"

// `flags` are those of a move in the function that the expression is evaluated in.
bool expression_holds(const struct source *source, struct cursor expression, uint32_t flags);

// For one that holds. Its size stays the same.
void put_expression(struct writer *out, const struct source *source, struct cursor expression);

#endif
