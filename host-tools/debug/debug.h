// Keeps DWARF and the unwind tables true to code that has moved.
#ifndef DEBUG_DEBUG_H
#define DEBUG_DEBUG_H

#include "base/error.h"
#include "image/image.h"
#include "image/map.h"

struct debug_extent {
    uint32_t section, address, size;
};

// True for a section whose bytes and relocations only debug_update() may touch: those of DWARF,
// and an object's .eh_frame.
bool debug_owns(const struct image *image, const struct section *section);

// Appends struct debug_extent to each array.
// `tables`: unwind data inside other sections. It is to move as plain data, its relocations
// ignored. `covered`: the code that .eh_frame describes. It has to keep its frame and its order of
// blocks. `landings`: where the unwinder enters that code, to catch an exception or clean up. Sizes
// are 0.
void debug_survey(const struct image *image, GArray *tables, GArray *covered, GArray *landings);

// `after` has the new addresses, code, code relocations and symbols. It may gain sections and
// symbols. Debug data that cannot be updated is dropped, with a line in `notes`. Unwind tables
// that cannot be are an error.
MUST_CHECK bool debug_update(const struct image *before, struct image *after,
                             const struct address_map *map, GString *notes, struct error *error);

#endif
