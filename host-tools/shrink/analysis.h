// What the passes know of a program: control flow, frames and live registers.
//
// Direct calls are not assumed to keep the psABI: what each function reads and overwrites, and what
// its callers need afterwards, is worked out from the code. Passes keep these facts true by one
// rule: write only dead registers, and keep no new value in a caller-saved one across a call.
#ifndef SHRINK_ANALYSIS_H
#define SHRINK_ANALYSIS_H

#include "shrink/operands.h"

enum flow {
    FLOW_NEXT,
    FLOW_BRANCH, // to `target` or the next step
    FLOW_JUMP,   // to `target`
    FLOW_SWITCH, // to one of the routine's cases; with a callee, it may be a tail call instead
    FLOW_CALL,
    FLOW_TAIL,
    FLOW_RETURN,
    FLOW_RESUME, // mret: any register may be in use where it goes
    FLOW_STOP,
};

// One item of a function. The item's `mark` is the index of its step.
struct step {
    struct item *item;
    struct routine *callee;
    // Straight-line code that this step runs first, such as __riscv_save_4. It counts as part of
    // it.
    struct item *helper;
    uint32_t target;
    regset uses, defs;
    regset saves;    // the uses that only put the caller's value on the stack
    regset restores; // the defs that take it back
    regset guarded;  // they hold the only copy of a value of the caller's
    regset live_in, live_out;
    int32_t sp; // before the step, counted from its value at entry; or UNKNOWN_SP
    float heat; // a guess at how often it runs, where the average step has 1
    struct operands operands;
    uint8_t flow;
    bool reached;
    bool label; // something jumps here
};

#define UNKNOWN_SP INT32_MAX

enum routine_flag {
    ROUTINE_RETURNS = 1 << 0,
    ROUTINE_FIXED = 1 << 1,   // no pass may edit it
    ROUTINE_BLURRED = 1 << 2, // its control flow is not known: any step may follow any other
    ROUTINE_ODD = 1 << 3,     // it reads ra, or returns with another ra or sp: callers are fixed
    ROUTINE_STRAYS = 1 << 4,  // it may return past the call: callers are blurred
    ROUTINE_RESUMES = 1 << 5, // it may end in mret
    ROUTINE_TAKEN = 1 << 6,   // it may be called through a pointer
    ROUTINE_HELPER = 1 << 7,  // it is the helper of some step
    ROUTINE_FRAME_POINTER = 1 << 8,
    ROUTINE_RUNS_ON = 1 << 9, // into the next function
    // Its address is taken and it would run anywhere, so the program may copy it to RAM.
    ROUTINE_PORTABLE = 1 << 10,
};

// A function's `data`.
struct routine {
    struct function *function;
    struct step *steps; // and one more with no item, for running off the end
    uint32_t count;
    GArray *cases;        // uint32_t: the steps whose address is taken
    GPtrArray *callers;   // routines
    struct routine *next; // in memory, if it has code
    unsigned flags;
    regset clobbers; // may differ after a call
    regset trashes;  // callee-saved ones that it, or a callee, writes and never stores
    regset reads;    // their values before a call may matter
    regset spares;   // may be the same after a call
    regset needed;   // some caller uses them after a call
    double calls;    // a guess at how often it is entered
    bool queued;
};

struct analysis {
    struct program *program;
    GPtrArray *routines;    // callees before their callers, recursion aside
    struct routine unknown; // whatever a pointer or an undefined symbol leads to
    regset usable;          // a pass may put values in them
    struct pairs *pairs;    // while renaming for the outliner
    bool may_add_steps;     // at -Oz
    bool unwinds;           // the program may read its unwind tables
};

struct analysis *analysis_new(struct program *program);
void analysis_free(struct analysis *analysis);

// Brings a routine's steps up to date after its items were edited.
void routine_refresh(struct analysis *analysis, struct routine *routine);

// Fills in each step's heat.
void estimate_heat(struct analysis *analysis);

static inline struct routine *analysis_routine(const struct analysis *analysis, unsigned index)
{
    return g_ptr_array_index(analysis->routines, index);
}

static inline bool routine_is_editable(const struct routine *routine)
{
    return !(routine->flags & ROUTINE_FIXED);
}

// It was put where it is on purpose, so another image or a boot ROM may call it.
static inline bool is_landmark(const struct function *function)
{
    return function->flags & (FUNCTION_FENCE | FUNCTION_OPAQUE) ||
           function->align.log == ALIGN_FIXED || strcmp(function->area->name, ".text") != 0;
}

// Unwind tables that cannot grow describe its frame, block by block.
static inline bool routine_keeps_shape(const struct routine *routine)
{
    return routine->function->flags & FUNCTION_UNWOUND;
}

static inline bool step_shapes_frame(const struct step *step)
{
    return step->saves || step->restores || step->defs & REG(RV_SP);
}

// It does the same in a function of its own, called from here.
static inline bool is_plain_step(const struct step *step)
{
    return step->flow == FLOW_NEXT && step->operands.effect <= EFFECT_ORDERED &&
           !step_shapes_frame(step) && !((step->uses | step->defs) & REG(RV_RA));
}

static inline bool step_falls_through(const struct step *step)
{
    return step->flow == FLOW_NEXT || step->flow == FLOW_BRANCH ||
           (step->callee && step->flow == FLOW_CALL && step->callee->flags & ROUTINE_RETURNS);
}

struct successors {
    uint32_t count;
    const uint32_t *cases;
    uint32_t pair[2];
};

static inline struct successors successors_of(const struct routine *routine, uint32_t index)
{
    const struct step *step = &routine->steps[index];
    struct successors next = {};
    if (step->flow == FLOW_SWITCH) {
        next.count = routine->cases->len;
        next.cases = (const uint32_t *)routine->cases->data;
    }
    if (step->flow == FLOW_BRANCH || step->flow == FLOW_JUMP) {
        next.pair[next.count++] = step->target;
    }
    if (step_falls_through(step)) {
        next.pair[next.count++] = index + 1;
    }
    return next;
}

static inline uint32_t successor(const struct successors *next, uint32_t n)
{
    return next->cases ? next->cases[n] : next->pair[n];
}

// Registers that are saved and restored, though nothing writes them in between.
regset needless_saves(const struct routine *routine);

// The steps that lead to step i are from[start[i]] up to from[start[i + 1]].
struct predecessors {
    uint32_t *start, *from;
};

struct predecessors predecessors_new(const struct routine *routine);
void predecessors_free(struct predecessors *predecessors);

// ---- The stages of analysis_new() ----

// Makes the steps. It may flag other routines, as helpers or as entered in the middle.
void decode_routine(struct analysis *analysis, struct routine *routine);

// The instruction of a helper after this one, or nullptr.
struct item *helper_next(const struct item *item);

// Follows sp and the saved registers, and adds to the routine's flags and clobbers.
void check_convention(struct analysis *analysis, struct routine *routine);

// Sets `usable`, and fixes the routines that work with registers of somebody else's.
void reserve_registers(struct analysis *analysis);

struct liveness {
    regset live, read, spared;
};

// Given what callees read and callers need. Returns the sets at the routine's entry.
struct liveness find_live_registers(struct routine *routine);

#endif
