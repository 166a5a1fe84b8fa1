// What the outliner's planning (outline.c) and its edits (extract.c) share.
#ifndef SHRINK_OUTLINE_H
#define SHRINK_OUTLINE_H

#include "shrink/patterns.h"

struct site {
    uint32_t index;
    uint32_t address;
    run_mask run;
    float gain; // if its call takes 4 bytes
};

// What to do about a pattern.
struct plan {
    const struct pattern *pattern;
    float gain;
    // Plans are carried out in this order. It favours long runs, which short ones would break up.
    float rank;
    uint8_t link;
    const struct gap *gap;
};

struct outliner {
    struct zone *zone;
    struct text text;
    struct patterns patterns;
    GArray *sites; // of the pattern in hand
};

// A new function with the instructions that the plan's pattern has at a site.
struct function *make_body(struct outliner *outliner, const struct plan *plan, uint32_t site);

// Puts a call or jump to the body in the place of the site's run.
void replace_run(struct outliner *outliner, const struct site *site, unsigned link,
                 struct function *body, unsigned call_size);

#endif
