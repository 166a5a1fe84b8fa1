// Follows the new code of one section, to learn the state of the stack at each instruction.
#ifndef DEBUG_FLOW_H
#define DEBUG_FLOW_H

#include "debug/frames/machine.h"
#include "debug/remap/job.h"

struct flow;

struct flow *flow_new(struct job *job, uint32_t section);
void flow_free(struct flow *flow);

// Whether the old frame tables gave the code at a new address a frame.
typedef bool frame_hint(uint32_t address, void *context);

// Works out a function that is entered at its start. The hint decides what the code cannot: whether
// a call returns, and which indirect jump leads to a block.
void flow_solve(struct flow *flow, uint32_t start, uint32_t end, frame_hint *had_frame,
                void *context);

// Works out the functions that passes added, from the calls to them and from the jumps to them in
// the functions solved so far.
void flow_solve_added(struct flow *flow);

// Calls `visit` for each instruction that was reached, until it returns false, and then forgets the
// range. Returns whether all calls succeeded.
typedef bool state_visitor(uint32_t address, const struct machine *machine, void *context);
bool flow_visit(struct flow *flow, uint32_t start, uint32_t end, state_visitor *visit,
                void *context);

#endif
