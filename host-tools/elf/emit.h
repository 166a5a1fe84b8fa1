// Puts a program that is laid out back into an image.
#ifndef ELF_EMIT_H
#define ELF_EMIT_H

#include "elf/lift.h"
#include "engine/engine.h"
#include "image/map.h"

// `after` starts as a copy of the surveyed image.
MUST_CHECK bool emit_sections(const struct lifted *lifted, struct image *after,
                              struct engine *engine, struct error *error);
void emit_symbols(const struct lifted *lifted, struct image *after);
MUST_CHECK bool emit_relocations(const struct lifted *lifted, struct image *after,
                                 struct error *error);

// Its memory is the program's.
struct address_map emit_map(const struct lifted *lifted, const struct image *after);

// Where a place went. Within an instruction that shrank, that is the instruction's end.
uint32_t new_address(struct place place);

uint32_t function_size(const struct function *function);

#endif
