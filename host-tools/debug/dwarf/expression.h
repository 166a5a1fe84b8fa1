// Whether a DWARF expression still holds after the passes.
#ifndef DEBUG_EXPRESSION_H
#define DEBUG_EXPRESSION_H

#include "debug/remap/cursor.h"

// `flags` are those of a move in the function that the expression is evaluated in.
bool expression_holds(struct cursor expression, uint32_t flags);

#endif
