// What the host and the loader say to each other. Both are little-endian and every field is a
// word, so these structures go over the link as they are.
#ifndef LOADER_WIRE_H
#define LOADER_WIRE_H

#include <stdint.h>

// An arena beyond this size has pages to spare.
#define LARGE_ARENA 0x10000

enum load_flag {
    LOAD_CHECKED = 1,        // leave room for the convention checker
    LOAD_FIX_MISALIGNED = 2, // emulate misaligned loads and stores, which the chip traps
    LOAD_EVERY_FUNCTION = 4, // hold local helpers to the convention too
};

// An image lies at the start of the arena: library code, code, constants, a gap, data, zeroed data.
// The host sends this, reads a load_reply, and then, if it fits, sends the bytes on either side of
// the gap.
struct load_request {
    uint32_t flags;
    uint32_t code_start; // the end of the veneers, and of what was linked from libraries
    uint32_t code_end;   // the end of the constants
    uint32_t data_start;
    uint32_t data_end;
    uint32_t image_end;   // a multiple of 16
    uint32_t least_spare; // bytes for heap and stack, without which the program does not fit
    uint32_t most_spare;  // no more than this is given: it all has to be cleared
};

struct load_reply {
    uint32_t fits;
    uint32_t room; // for the image, heap and stack together
};

// Fields that a kind does not name are 0.
enum finding_kind {
    // `function` returned with `reg` changed, last at `pc`.
    FINDING_NOT_RESTORED,
    FINDING_WRONG_SLOT,         // ...by a load from the stack
    FINDING_SWAPPED,            // ...to the old value of register `detail`
    FINDING_RESTORED_UNWRITTEN, // ...by a load from stack that was never written
    FINDING_SP_NOT_RESTORED,    // ...by `detail` bytes; `pc` is the return

    // A result, a branch or an address depends on a value that was picked up at `pc`.
    FINDING_CLOBBERED,       // from `reg`, after the call at `detail`
    FINDING_RA_LOST,         // likewise, as the address to return to
    FINDING_NEVER_SET,       // from `reg`, which holds no argument
    FINDING_SAVED_JUNK,      // from a saved copy of one of the above; which, is forgotten
    FINDING_UNWRITTEN_STACK, // from the address `detail`, as for all down to FINDING_ILLEGAL
    FINDING_BELOW_SP,
    FINDING_UNWRITTEN_HEAP,
    FINDING_READ_OUTSIDE_BLOCK,
    FINDING_READ_OUTSIDE_ARRAY,

    FINDING_CALLERS_FRAME,
    FINDING_HEAP_OVERRUN,
    FINDING_ARRAY_OVERRUN,
    FINDING_BAD_FREE,

    // These end the run, as FINDING_RA_LOST does.
    FINDING_MISALIGNED,
    FINDING_BAD_LOAD,
    FINDING_BAD_STORE,
    FINDING_WILD_SP, // either of those, through an sp that left memory at `pc`
    FINDING_BAD_RETURN,
    FINDING_BAD_JUMP,
    FINDING_ILLEGAL,
    FINDING_ECALL,
    FINDING_EBREAK,
    FINDING_STACK_OVERFLOW, // `detail` is the size of the stack
    FINDING_ENDLESS,        // `detail` is the budget

    // Only the lab's grader makes these.
    FINDING_WRONG_RESULT,
    FINDING_NOT_PERMUTATION,
    FINDING_INPUT_CHANGED,
    FINDING_NOT_FROM_MALLOC,
    FINDING_RETURNS_FREED,
    FINDING_UNTERMINATED,
    FINDING_RUNS_ON, // from `pc` into the function at `detail`

    // Notes. All but the first are the lab's.
    FINDING_SP_UNALIGNED, // at the call at `pc`
    FINDING_CMP_NEVER_ZERO,
    FINDING_CMP_OVERFLOWS,
    FINDING_NO_QSORT,
    FINDING_NOT_RECURSIVE,

    FINDING_KINDS
};

#define FINDING_FIRST_NOTE FINDING_SP_UNALIGNED

struct finding {
    uint32_t kind;
    uint32_t pc;       // in the program: for a finding inside libc, the call
    uint32_t function; // or 0 for the one that holds `pc`
    uint32_t library;  // the libc function in which it happened, or 0
    uint32_t reg;
    uint32_t detail;
};

#endif
