// Finds runs of instructions that occur more than once, in whatever order they were scheduled.
#ifndef SHRINK_PATTERNS_H
#define SHRINK_PATTERNS_H

#include "shrink/sinking.h"
#include "shrink/text.h"

// How a run ends, which decides how it is reached and left.
enum ending : uint8_t {
    ENDING_NONE,  // no run can end here
    ENDING_PLAIN, // it is called, and returns
    ENDING_CALL,  // it is called, and jumps to the callee
    ENDING_EXIT,  // it is jumped to
};

struct pattern {
    const struct pattern *rest; // the same without its first instruction, or nullptr
    uint32_t first;             // the shape of that instruction
    uint32_t length;
    uint32_t site_count;
    uint32_t sites[]; // the steps that it ends with, in order
};

struct patterns {
    const struct text *text;
    uint32_t *shapes; // by step: equal numbers for equal instructions
    GPtrArray *found;
};

struct patterns patterns_new(const struct text *text);
void patterns_free(struct patterns *patterns);

// The run that a pattern has at a site now; 0 if edits have broken it up.
run_mask pattern_match(const struct patterns *patterns, const struct pattern *pattern,
                       uint32_t site, uint8_t *distances);

#endif
