// Finds runs of instructions that occur more than once, in whatever order they were scheduled.
#ifndef SHRINK_PATTERNS_H
#define SHRINK_PATTERNS_H

#include "shrink/sinking.h"
#include "shrink/text.h"

struct pattern {
    const struct pattern *rest; // the same without its first instruction, or nullptr
    uint32_t first;             // the shape of that instruction
    uint32_t length;
    bool is_subsumed; // a longer one has all its sites
    uint32_t site_count;
    struct occurrence {
        uint32_t anchor; // the step that it ends with
        run_mask run;    // as it was found
    } sites[];           // in order
};

struct patterns {
    const struct text *text;
    uint32_t *shapes; // by step: equal numbers for equal instructions
    bool *edited;     // by step: it is in the span of a run that has been replaced
    GPtrArray *found;
};

struct patterns patterns_new(const struct text *text);
void patterns_free(struct patterns *patterns);

// The run that a pattern has at a site now; 0 if edits have broken it up.
// `distances` gets its instructions there, last first.
run_mask pattern_match(const struct patterns *patterns, const struct pattern *pattern,
                       uint32_t site, uint8_t *distances);

// The same for its nth site, with no search if nothing has changed there.
run_mask pattern_run(const struct patterns *patterns, const struct pattern *pattern, uint32_t n);

// How many steps before its anchor a run begins.
static inline unsigned run_reach(run_mask run)
{
    return 63 - __builtin_clzll(run);
}

#endif
