#include "debug/frames/flow.h"

#include "debug/frames/code.h"
#include "rvc/isa.h"

// Bounds on following a call into shared code.
#define HELPER_STEPS 1024
#define HELPER_DEPTH 8

enum mark {
    MARK_ADDED = 1 << 0, // a pass made the function
    MARK_LABEL = 1 << 1,
    MARK_REACHED = 1 << 2,
};

// The state after a call that is followed by a label, which it reaches only if the call returns.
struct sequel {
    uint32_t address;
    struct machine machine;
};

struct flow {
    struct job *job;
    uint32_t section, base, size;
    uint8_t *marks;            // for each halfword
    struct machine **states;   // the same; only where a block starts
    GArray *work, *added_work; // addresses
    GArray *sequels;

    // The function in hand; all added code if the range is empty.
    uint32_t start, end;
    frame_hint *had_frame;
    void *context;
    struct machine at_switch;
};

static uint32_t slot(const struct flow *flow, uint32_t address)
{
    return MIN(address - flow->base, flow->size) / 2;
}

static bool has_mark(const struct flow *flow, struct point point, enum mark mark)
{
    return point.section == flow->section && flow->marks[slot(flow, point.address)] & mark;
}

static struct point here(const struct flow *flow, uint32_t address)
{
    return (struct point){flow->section, address};
}

static bool has_frame(const struct machine *machine)
{
    return !value_equal(machine->registers[RV_SP], (struct value){VALUE_STACK, 0});
}

// Code outside the function in hand is not its concern, unless a pass added it.
static void offer(struct flow *flow, struct point target, const struct machine *machine)
{
    bool added = has_mark(flow, target, MARK_ADDED);
    if (!added && (target.section != flow->section ||
                   target.address - flow->start >= flow->end - flow->start)) {
        return;
    }
    struct machine **state = &flow->states[slot(flow, target.address)];
    flow->marks[slot(flow, target.address)] |= MARK_LABEL;
    if (!*state) {
        *state = g_memdup2(machine, sizeof *machine);
    } else if (!machine_merge(*state, machine)) {
        return;
    }
    g_array_append_val(added ? flow->added_work : flow->work, target.address);
}

static void find_labels(struct flow *flow, const struct span *span)
{
    struct instruction instruction;
    for (uint32_t at = 0; at < span->new_size; at += instruction.size) {
        instruction = code_fetch(flow->job, here(flow, span->new_address + at), nullptr);
        if (instruction.target.section != flow->section) {
            continue;
        }
        flow->marks[slot(flow, instruction.target.address)] |= MARK_LABEL;
        if (instruction.control == CONTROL_CALL) {
            struct machine machine;
            machine_enter(&machine, rv_rd(instruction.word));
            offer(flow, instruction.target, &machine);
        }
    }
}

struct flow *flow_new(struct job *job, uint32_t section)
{
    const struct section_map *map = &job->map->sections[section];
    struct flow *flow = g_new(struct flow, 1);
    *flow = (struct flow){
        .job = job,
        .section = section,
        .base = map->new_address,
        .size = map->new_size + map->new_size % 2,
        .marks = g_new0(uint8_t, map->new_size / 2 + 2),
        .states = g_new0(struct machine *, map->new_size / 2 + 2),
        .work = g_array_new(false, false, sizeof(uint32_t)),
        .added_work = g_array_new(false, false, sizeof(uint32_t)),
        .sequels = g_array_new(false, false, sizeof(struct sequel)),
    };
    for (uint32_t i = 0; i < map->span_count; i++) {
        const struct span *span = &map->spans[i];
        for (uint32_t at = 0; span->flags & SPAN_NEW_FUNCTION && at < span->new_size; at += 2) {
            flow->marks[slot(flow, span->new_address + at)] = MARK_ADDED;
        }
    }
    for (uint32_t i = 0; i < map->span_count; i++) {
        if (map->spans[i].new_size <= 8) { // more is data
            find_labels(flow, &map->spans[i]);
        }
    }
    return flow;
}

void flow_free(struct flow *flow)
{
    for (uint32_t i = 0; i <= flow->size / 2; i++) {
        g_free(flow->states[i]);
    }
    g_free((void *)flow->states);
    g_free(flow->marks);
    g_array_unref(flow->work);
    g_array_unref(flow->added_work);
    g_array_unref(flow->sequels);
    g_free(flow);
}

// Shared code, ours or libgcc's, may change the caller's frame, so it runs as part of the caller.
// Returns whether it is sure to come back.
static bool run_call(struct flow *flow, struct machine *machine, struct instruction call)
{
    unsigned links[HELPER_DEPTH], depth = 0;
    struct point returns[HELPER_DEPTH], at = {};
    struct instruction step = call;
    bool sure = rv_opcode(call.word) != RV_SYSTEM;
    for (unsigned count = 0; count < HELPER_STEPS && step.control != CONTROL_STOP; count++) {
        bool is_jump = step.control == CONTROL_JUMP;
        if (step.control == CONTROL_CALL && rv_opcode(step.word) != RV_SYSTEM) {
            if (depth == HELPER_DEPTH) {
                break;
            }
            links[depth] = rv_rd(step.word);
            returns[depth++] = at;
            is_jump = true;
        }
        if (depth && is_jump) {
            unsigned link = links[depth - 1];
            bool returned = step.control == CONTROL_JUMP && rv_opcode(step.word) == RV_JALR &&
                            rv_rs1(step.word) == link;
            bool ordinary = link == RV_RA && !has_mark(flow, step.target, MARK_ADDED);
            if (!returned && !ordinary && !step.target.section) {
                break;
            }
            if (ordinary && !returned) {
                machine_call(machine);
                sure = false;
            }
            at = returned || ordinary ? returns[--depth] : step.target;
        }
        if (!depth) {
            return sure;
        }
        step = code_fetch(flow->job, at, machine);
        machine_run(machine, step.word, at.address);
        at.address += step.size;
    }
    machine->registers[RV_SP] = (struct value){};
    return false;
}

static struct instruction run(struct flow *flow, uint32_t address, struct machine *machine)
{
    struct instruction instruction = code_fetch(flow->job, here(flow, address), machine);
    machine_run(machine, instruction.word, address);
    if (instruction.control == CONTROL_CALL && run_call(flow, machine, instruction)) {
        instruction.control = CONTROL_NEXT;
    }
    return instruction;
}

static void run_block(struct flow *flow, uint32_t address)
{
    struct machine machine = *flow->states[slot(flow, address)];
    bool added = has_mark(flow, here(flow, address), MARK_ADDED);
    for (;;) {
        flow->marks[slot(flow, address)] |= MARK_REACHED;
        struct instruction instruction = run(flow, address, &machine);
        enum control control = instruction.control;
        address += instruction.size;
        if (control == CONTROL_JUMP && !instruction.target.section && has_frame(&machine)) {
            flow->at_switch = machine;
        }
        if (control == CONTROL_BRANCH || control == CONTROL_JUMP) {
            offer(flow, instruction.target, &machine);
        }
        if (control == CONTROL_JUMP || control == CONTROL_STOP) {
            return;
        }
        bool leaves =
            added ? !has_mark(flow, here(flow, address), MARK_ADDED) : address >= flow->end;
        if (control == CONTROL_CALL && !added &&
            (leaves || (has_frame(&machine) && !flow->had_frame(address, flow->context)))) {
            return;
        }
        if (leaves || has_mark(flow, here(flow, address), MARK_LABEL)) {
            if (control == CONTROL_CALL) {
                struct sequel sequel = {address, machine};
                g_array_append_val(flow->sequels, sequel);
            } else {
                offer(flow, here(flow, address), &machine);
            }
            return;
        }
    }
}

static void settle(struct flow *flow, GArray *work)
{
    while (work->len || flow->sequels->len) {
        if (work->len) {
            uint32_t address = g_array_index(work, uint32_t, work->len - 1);
            g_array_set_size(work, work->len - 1);
            run_block(flow, address);
            continue;
        }
        const struct sequel *sequel =
            &g_array_index(flow->sequels, struct sequel, flow->sequels->len - 1);
        const struct machine *state = flow->states[slot(flow, sequel->address)];
        if (!state || (state->link == sequel->machine.link &&
                       value_equal(state->registers[RV_SP], sequel->machine.registers[RV_SP]))) {
            offer(flow, here(flow, sequel->address), &sequel->machine);
        }
        g_array_set_size(flow->sequels, flow->sequels->len - 1);
    }
}

void flow_solve(struct flow *flow, uint32_t start, uint32_t end, frame_hint *had_frame,
                void *context)
{
    struct machine entry;
    machine_enter(&entry, RV_RA);
    flow->start = start;
    flow->end = end;
    flow->had_frame = had_frame;
    flow->context = context;
    flow->at_switch = entry;
    // A block that nothing else reaches is a case of a switch.
    for (uint32_t at = start; at < end; at += code_fetch(flow->job, here(flow, at), nullptr).size) {
        if (!has_mark(flow, here(flow, at), MARK_REACHED)) {
            offer(flow, here(flow, at), had_frame(at, context) ? &flow->at_switch : &entry);
            settle(flow, flow->work);
        }
    }
}

void flow_solve_added(struct flow *flow)
{
    flow->start = flow->end = 0;
    settle(flow, flow->added_work);
}

bool flow_visit(struct flow *flow, uint32_t start, uint32_t end, state_visitor *visit,
                void *context)
{
    struct machine machine;
    machine_enter(&machine, RV_RA);
    bool fine = true;
    for (uint32_t at = start; at < end;) {
        struct machine **state = &flow->states[slot(flow, at)];
        if (*state) {
            machine = **state;
            g_clear_pointer(state, g_free);
        }
        if (fine && has_mark(flow, here(flow, at), MARK_REACHED)) {
            fine = visit(at, &machine, context);
        }
        at += run(flow, at, &machine).size;
    }
    return fine;
}
