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

// A few steps with branches among them, but one way in and one way out. While regions are closed,
// the first step stands for them all and the others have no item.
struct region {
    const struct step *steps; // the routine's own
    uint32_t first;           // their index in the routine
    uint32_t count;
};

struct text {
    struct step *steps; // one that was removed has no item
    uint32_t count;
    uint32_t *addresses; // as of the last layout
    int32_t *growth;     // a Fenwick tree of the changes in size since then
    GArray *gaps;
    struct region *regions; // by step; one that begins none has a count of 0
};

struct text text_new(const struct zone *zone);
void text_free(struct text *text);

// A text starts with its regions closed.
void text_open_regions(struct text *text);

// The instructions that a step stands for, and their size.
static inline uint32_t text_length(const struct text *text, uint32_t index)
{
    return MAX(text->regions[index].count, 1);
}

static inline struct item *text_item(const struct text *text, uint32_t index, uint32_t n)
{
    return n ? text->regions[index].steps[n].item : text->steps[index].item;
}

uint32_t text_size(const struct text *text, uint32_t index);

// Where instruction n of a step branches to, counted likewise; or -1 if it is no branch.
static inline int32_t text_target(const struct text *text, uint32_t index, uint32_t n)
{
    const struct region *region = &text->regions[index];
    bool branches = region->count && region->steps[n].flow != FLOW_NEXT;
    return branches ? (int32_t)(region->steps[n].target - region->first) : -1;
}

// Everything from this step on moves by so many bytes.
void text_shift(struct text *text, uint32_t index, int32_t bytes);

uint32_t text_address(const struct text *text, uint32_t index);
uint32_t gap_address(const struct text *text, const struct gap *gap);

// The last gap that a short jump reaches from an address; or else the nearest.
const struct gap *text_gap_ahead(const struct text *text, uint32_t address);

#endif
