// Which earlier steps of a block could be put off until just before a given step. Passes that look
// for repeated code use this to see through the order that the compiler's scheduler chose.
#ifndef SHRINK_SINKING_H
#define SHRINK_SINKING_H

#include "shrink/analysis.h"

// Bit d is set if the step d before the anchor is in the run that ends with the anchor.
typedef uint64_t run_mask;

constexpr unsigned LONGEST_RUN = 64;
constexpr unsigned SINK_WINDOW = 6; // steps that one may pass

// The steps that could be put in front of a run, as a mask. Steps with no item are passed freely.
// Saves never move; other steps that shape the frame do so only if `with_frame`.
run_mask sinkable_steps(const struct step *anchor, run_mask run, bool with_frame);

#define FOR_EACH_DISTANCE(distance, mask)                                        \
    for (run_mask distance##_left = (mask), distance = 0;                        \
         distance##_left && (distance = __builtin_ctzll(distance##_left), true); \
         distance##_left &= distance##_left - 1)

#endif
