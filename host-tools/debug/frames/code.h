// Instructions of the new image, and where they lead.
#ifndef DEBUG_CODE_H
#define DEBUG_CODE_H

#include "debug/frames/machine.h"
#include "debug/remap/job.h"

enum control {
    CONTROL_NEXT,
    CONTROL_BRANCH,
    CONTROL_JUMP,
    CONTROL_CALL, // or a trap: it may not come back
    CONTROL_STOP,
};

struct instruction {
    uint32_t word; // its 32-bit form
    uint32_t size;
    enum control control;
    struct point target; // in section 0 if unknown
};

// With a machine, the target of a jump through a register is known if the register is.
struct instruction code_fetch(const struct job *job, struct point at,
                              const struct machine *machine);

#endif
