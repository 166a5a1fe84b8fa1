// Counts how often each pair of neighbouring instructions occurs in the program. Renaming favours
// the common pairs, so that outlining finds more runs that match.
#ifndef SHRINK_PAIRS_H
#define SHRINK_PAIRS_H

#include "shrink/analysis.h"

constexpr unsigned COMMON_PAIR = 16; // more occurrences than this make a pair no more welcome

// A hash table with no keys: a collision only misleads a guess.
struct pairs {
    uint32_t *counts;
    unsigned shift;
    size_t steps;               // in the program
    int worth[COMMON_PAIR + 1]; // of one more occurrence, by how many there are
};

struct pairs *pairs_new(const struct analysis *analysis);
void pairs_free(struct pairs *pairs);

// Whether this step and the one before could be in one outlined run.
bool ends_pair(const struct step *step);

// An instruction's key is that of all but its registers, plus that of its registers.
uint32_t form_key(const struct step *step);

static inline uint32_t register_key(unsigned rd, unsigned rs1, unsigned rs2)
{
    return (rd << 10 | rs1 << 5 | rs2) * 0x2545f491U;
}

// Adds or takes away one occurrence, and returns its worth in sixteenths of a byte.
static inline int pairs_count(struct pairs *pairs, uint32_t first, uint32_t second, bool adds)
{
    uint32_t *count =
        &pairs
             ->counts[((first * 0x85ebca6bU ^ first >> 15) + second) * 0x9e3779b1U >> pairs->shift];
    uint32_t others = adds ? (*count)++ : --*count;
    return pairs->worth[MIN(others, COMMON_PAIR)];
}

#endif
