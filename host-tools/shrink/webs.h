// A web is one value's life in a register: the writes that reach the same reads, and those reads.
#ifndef SHRINK_WEBS_H
#define SHRINK_WEBS_H

#include "shrink/analysis.h"

// A list of numbers for each web: those of web w are items[start[w]] up to items[start[w + 1]].
struct lists {
    uint32_t *start, *items;
};

// Webs 0 to 31 stand for all the values that must stay in those registers.
constexpr uint32_t FIRST_FREE_WEB = 32;

struct webs {
    uint32_t count;
    uint32_t (*of_step)[FIELD_COUNT]; // the web in each field; 0 where there is none
    uint8_t *reg;
    regset *allowed;
    struct lists rivals; // the free webs that cannot share its register
    struct lists steps;  // those that name it
};

struct webs webs_new(const struct analysis *analysis, const struct routine *routine);
void webs_free(struct webs *webs);

#endif
