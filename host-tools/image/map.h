// Where everything in an image went: old addresses to new ones, section by section.
#ifndef IMAGE_MAP_H
#define IMAGE_MAP_H

#include <stdint.h>

enum span_flag {
    SPAN_STARTS_FUNCTION = 1 << 0,
    SPAN_INSERTED = 1 << 1, // padding or a new instruction; old_size is 0
    SPAN_CHANGED = 1 << 2,  // a pass put another instruction here
    SPAN_PADDING = 1 << 3,
    // These hold for every span of a function.
    SPAN_NEW_FUNCTION = 1 << 4,  // a pass made the function
    SPAN_NEW_REGISTERS = 1 << 5, // values live in other registers or stack slots than before
    SPAN_NEW_FRAME = 1 << 6,     // sp, ra or saved registers are handled in another way
};

// One instruction, or one stretch of data or padding. Deleted code has no span.
struct span {
    uint32_t old_address, old_size;
    uint32_t new_address, new_size;
    uint32_t flags;
};

struct section_map {
    uint32_t old_address, old_size;
    uint32_t new_address, new_size;
    const struct span *spans; // in order of new address; NULL if the section moved as a whole
    uint32_t span_count;
    const uint32_t *by_old; // indices of the spans that are not inserted, in order of old address
    uint32_t old_count;
};

struct address_map {
    struct section_map *sections; // one for each section of the image
    uint32_t section_count;
};

#endif
