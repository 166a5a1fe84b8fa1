// Keeps DWARF and the unwind tables true to code that has moved.
#ifndef DEBUG_DEBUG_H
#define DEBUG_DEBUG_H

#include "base/error.h"
#include "image/image.h"
#include "image/map.h"

struct debug_extent {
    uint32_t section, address, size;
};

// True for a section whose bytes and relocations only debug_update() may touch.
bool debug_owns(const struct section *section);

// Appends struct debug_extent to both arrays. `tables`: unwind data inside an executable's other
// sections, which is to move as plain data with its relocations ignored. `covered`: the code that
// .eh_frame describes, which has to keep its frame and the order of its blocks.
void debug_survey(const struct image *image, GArray *tables, GArray *covered);

// `after` has the new addresses, code, code relocations and symbols. Debug data that cannot be
// updated is dropped, with a line in `notes`. Unwind tables that cannot be are an error.
MUST_CHECK bool debug_update(const struct image *before, struct image *after,
                             const struct address_map *map, GString *notes, struct error *error);

#endif
