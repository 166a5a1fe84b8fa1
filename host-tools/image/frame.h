// How to unwind from an instruction whose frame a pass has changed, or that a pass has made.
#ifndef IMAGE_FRAME_H
#define IMAGE_FRAME_H

#include <stdint.h>

// The state before an instruction runs. Neighbours in one state mostly share one object.
struct frame_state {
    int32_t slots[32];    // where each register is saved, from the CFA; 0 if it keeps its value
    int32_t cfa_offset;   // the CFA, which is sp at entry, is this far above `cfa_register`
    uint8_t cfa_register; // sp or s0
    uint8_t link;         // the return address column: ra or t0, the same all through a function
};

#endif
