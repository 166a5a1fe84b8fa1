// All the editable steps of a zone in one row, with addresses that follow the outliner's edits.
#ifndef SHRINK_TEXT_H
#define SHRINK_TEXT_H

#include "shrink/zones.h"

// A place between two functions, where a new one could go.
struct gap {
    struct function *host; // the function before it
    uint32_t index;        // the step after it
    uint32_t address;
};

struct text {
    struct step *steps; // one that was removed has no item
    uint32_t count;
    uint32_t *addresses; // as of the last layout
    int32_t *growth;     // a Fenwick tree of the changes in size since then
    GArray *gaps;
};

struct text text_new(const struct zone *zone);
void text_free(struct text *text);

// Everything from this step on moves by so many bytes.
void text_shift(struct text *text, uint32_t index, int32_t bytes);

uint32_t text_address(const struct text *text, uint32_t index);
uint32_t gap_address(const struct text *text, const struct gap *gap);

// The last gap that a short jump reaches from an address; or else the nearest.
const struct gap *text_gap_ahead(const struct text *text, uint32_t address);

#endif
