// Follows an address of code through the registers, to see what is done with it.
#ifndef ELF_TRACE_H
#define ELF_TRACE_H

#include "elf/survey.h"

#define RV_RETURN 0x00008067U

struct usage {
    int32_t low, high;   // the constants that are added to it before it is used
    int32_t resume;      // the last constant that a jump adds to it
    struct spot jump_at; // with `jumps_computed`: the jump
    unsigned reads;      // how many instructions read it
    bool computed;       // a variable is added to it, or it is rounded
    bool backward;       // perhaps a negative one
    bool jumps, jumps_computed;
    bool loaded; // it is the base of a load or store
    bool vector; // it becomes a trap vector
};

// The register holds the address when the instruction at `from` starts. The search is bounded.
struct usage trace(struct survey *survey, struct code *code, uint32_t from, unsigned reg);

bool sets_trap_vector(uint32_t word);

// Whether the next instruction can run after this one, as it can after a call.
bool runs_on(uint32_t word);

#endif
