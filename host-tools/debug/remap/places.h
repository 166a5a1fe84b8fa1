// Which section of an executable an address lies in, where no relocation says so.
#ifndef DEBUG_PLACES_H
#define DEBUG_PLACES_H

#include "image/image.h"

// An address and the section that it belongs to. Section 0: the code or data was discarded.
struct point {
    uint32_t section, address;
};

struct places {
    GArray *starts, *sections; // uint32_t, in order of address
    const struct image *image;
};

struct places places_open(const struct image *image);
void places_close(struct places *places);

// A section's end counts as part of it, unless another starts there.
struct point places_find(const struct places *places, uint32_t address);

// Whether another section runs at the same address, as overlays do.
bool places_ambiguous(const struct places *places, uint32_t address);

// How many numbers of an ascending array of uint32_t are less than a limit.
uint32_t count_below(const GArray *numbers, uint64_t limit);

#endif
