// Gives every item of a program its size and address, and then its bytes.
#ifndef PROGRAM_LAYOUT_H
#define PROGRAM_LAYOUT_H

#include "base/error.h"
#include "engine/engine.h"
#include "program/program.h"

// The least that an instruction can take: what it does take unless its target is too far.
unsigned item_least_size(const struct program *program, const struct item *item);

// Called whenever the areas' sizes are known, to set their addresses. It may enlarge an area.
typedef void area_placer(struct program *program, void *context);

// Starts with every jump short, and lengthens those that do not reach. It takes linear time and
// may be called again after edits. With no placer, the areas stay where they are.
void program_lay_out(struct program *program, area_placer *place, void *context);

// Has the engine encode a program that is laid out. contents[i] has room for area i, if it has code.
MUST_CHECK bool program_encode(struct program *program, struct engine *engine,
                               uint8_t *const *contents, struct error *error);

#endif
