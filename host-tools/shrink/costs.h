// What a choice of registers for a routine's webs costs, in sixteenths of a byte.
#ifndef SHRINK_COSTS_H
#define SHRINK_COSTS_H

#include "shrink/pairs.h"
#include "shrink/webs.h"

constexpr int HALFWORD_COST = 32;

struct costs {
    struct webs webs;
    uint8_t *original;      // each web's register at first
    struct pairs *pairs;    // or nullptr
    struct demand *demands; // by step
};

struct costs costs_new(const struct analysis *analysis, const struct routine *routine);
void costs_free(struct costs *costs);

// Whether another register could change the web's cost.
bool web_matters(const struct costs *costs, uint32_t web);

// What the web's instructions take beyond their least size.
int web_cost(const struct costs *costs, uint32_t web);

// Brings the counts of pairs up to date with the web's register, and returns the change in cost.
int recount_pairs(const struct costs *costs, uint32_t web);

#endif
