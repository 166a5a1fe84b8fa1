// The convention checker. Between check_begin and the next guest_enter, guest_resume steps through
// the guest, libc included, and follows every call, every return, and every value that the
// convention leaves undefined. It changes no value, so a checked program does what it would do
// unchecked, and it needs nothing from the host.
#ifndef LOADER_CHECK_H
#define LOADER_CHECK_H

#include "loader/guest.h"

#define CHECK_EVERY_STEP UINT32_MAX

enum memory_state {
    MEMORY_WRITTEN,
    MEMORY_UNWRITTEN,
    MEMORY_OFF_LIMITS, // heap that is in no block, and the surroundings of an array
    MEMORY_TAINTED     // the checker's own: holds a copy of an undefined value
};

struct check_plan {
    // Gets each finding that does not end the run, and seldom the same one twice.
    void (*report)(struct guest *guest, const struct finding *finding);
    uint32_t arguments; // how many of a0-a7 are set; the other registers are given junk
    bool has_result;    // whether the first function's a0 must be defined
    // After this many steps, nested calls run at full speed and are checked only at their ends.
    // After four times as many, so does all the rest.
    uint32_t steps;
    // The first function needs all its arguments, none of which points into the stack, and returns
    // nothing in a1.
    bool is_plain;
    // Functions that the first one has no business running on into. The list ends in 0, or is NULL.
    const uint32_t *others;
};

// What a checked call was seen to do.
struct check_sightings {
    uint32_t comparator; // the last that qsort was given, or 0
    uint32_t freed;      // the last heap block that was given back, or 0
    uint32_t ran_from;   // the instruction that ran on into `ran_into`, one of the plan's others
    uint32_t ran_into;   // or 0
    bool recursed;       // a function called or jumped to itself
    bool derailed;       // all that follows is an effect of what has been reported
};

// Call it after guest_enter. The stack below sp becomes unwritten, the heap of guest_place_heap off
// limits until newlib's malloc hands it out, and all else written.
void check_begin(struct guest *guest, const struct check_plan *plan);

// Gives the registers the junk that check_begin does, for a call that is not checked.
void check_give_junk(struct guest *guest, uint32_t arguments);

const struct check_sightings *check_sightings(const struct guest *guest);
enum memory_state check_state(const struct guest *guest, uint32_t address);

// For ecalls. Each does nothing if the guest is not being checked.
void check_mark(struct guest *guest, uint32_t address, uint32_t size, enum memory_state state);
void check_copy(struct guest *guest, uint32_t to, uint32_t from, uint32_t size); // for realloc
void check_ecall_uses(struct guest *guest, unsigned reg);
void check_ecall_sets(struct guest *guest, unsigned reg);
void check_ecall_reads(struct guest *guest, uint32_t address, uint32_t size);
void check_ecall_writes(struct guest *guest, uint32_t address, uint32_t size);

#endif
