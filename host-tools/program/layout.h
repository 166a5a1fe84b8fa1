// Gives every item of a program its size and address, and then its bytes.
#ifndef PROGRAM_LAYOUT_H
#define PROGRAM_LAYOUT_H

#include "base/error.h"
#include "engine/engine.h"
#include "program/program.h"

// The least that an instruction can take: what it does take unless its target is too far.
unsigned item_least_size(const struct program *program, const struct item *item);

// The bytes that an item takes, as of the last layout.
static inline uint32_t item_size(const struct item *item)
{
    return item->kind == ITEM_INSTRUCTION ? item->size
           : item->kind == ITEM_PADDING   ? item->align->size
                                          : item->word;
}

// The size of the shortest instruction, to which all are aligned.
static inline unsigned program_unit(const struct program *program)
{
    return program->mode & RVC_EXPAND ? 4 : 2;
}

// Called whenever the areas' sizes are known, to set their addresses. It may enlarge an area.
typedef void area_placer(struct program *program, void *context);

// Starts with every jump short, and lengthens those that do not reach. It takes linear time and
// may be called again after edits. With no placer, the areas stay where they are.
void program_lay_out(struct program *program, area_placer *place, void *context);

// The immediate that an instruction's reference asks for, as of the last layout.
int32_t item_immediate(const struct program *program, const struct item *item);

// Whether that is within the reach of the instruction's present size.
bool item_reaches(const struct program *program, const struct item *item);

// Has the engine encode a program that is laid out. contents[i] is zeroed room for area i, if that
// has code.
MUST_CHECK bool program_encode(struct program *program, struct engine *engine,
                               uint8_t *const *contents, struct error *error);

#endif
