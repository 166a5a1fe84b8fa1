// Frame tables for code that passes have edited, worked out from the new instructions.
#ifndef DEBUG_DERIVE_H
#define DEBUG_DERIVE_H

#include "debug/frames/flow.h"
#include "debug/frames/records.h"
#include "debug/remap/writer.h"

typedef struct deriver {
    struct writer *out;  // .debug_frame
    struct flow **flows; // by section, made when first needed
    uint32_t cies[32];   // 1 + the offset of the CIE for each link register
} deriver_t;

struct deriver deriver_open(struct writer *out);
void deriver_close(struct deriver *deriver);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(deriver_t, deriver_close)

// Writes an FDE for the function that an old one described. False, writing none, if it cannot.
bool derive_function(struct deriver *deriver, const struct source *source, const struct record *old,
                     uint32_t start, uint32_t end);

// Writes those of added functions, and of edited ones that had none: a debugger could guess the
// frame of those from a compiler's prologue. It comes last. Returns how many it could not write.
unsigned derive_rest(struct deriver *deriver);

#endif
