// Finds out how far a routine keeps the calling convention.
#include "shrink/values.h"

struct check {
    struct analysis *analysis;
    regset exposed, written;
    regset clobbers;
};

// Whether a step does more with the return address than save it, copy it or return by it.
static unsigned return_address_flags(const struct step *step, const struct machine *machine)
{
    if (step->helper || step->operands.effect == EFFECT_UNKNOWN) {
        return 0;
    }
    FOR_EACH_REG(reg, step->uses & ~step->saves)
    {
        uint32_t word = step->item->word;
        if (machine->regs[reg].base != RV_RA || move_source(step->item) || word == make_jr(reg)) {
            continue;
        }
        bool is_stored = rv_is_store(word) && rv_rs1(word) != reg;
        return is_stored ? ROUTINE_ODD : ROUTINE_ODD | ROUTINE_STRAYS;
    }
    return 0;
}

static bool frame_is_closed(const struct machine *machine)
{
    return holds_entry_value(machine, RV_SP) && holds_entry_value(machine, RV_RA);
}

static void classify_indirect_jump(struct check *check, const struct routine *routine,
                                   struct step *step, const struct machine *machine)
{
    if (machine->regs[rv_rs1(step->item->word)].base == RV_RA) {
        step->flow = FLOW_RETURN;
    } else if (routine->cases->len == 0) {
        step->flow = FLOW_TAIL;
        step->callee = &check->analysis->unknown;
    } else if (frame_is_closed(machine)) {
        step->callee = &check->analysis->unknown;
    }
}

// A compiler ends a function in a call or a trap when it knows that there is no way back.
static void classify_end(struct check *check, struct routine *routine, struct step *end,
                         const struct machine *machine)
{
    const struct step *last = end - 1;
    uint32_t word = last->item->word;
    bool traps = last->item->kind == ITEM_INSTRUCTION && (word == RV_EBREAK || word == RV_UNIMP);
    bool has_own_frame = !holds_entry_value(machine, RV_SP);
    const struct routine *next = routine->next;
    bool next_pops = next && next->flags & ROUTINE_ODD && !(next->flags & ROUTINE_HELPER);
    if (has_own_frame && (traps || last->flow == FLOW_CALL) && !next_pops) {
        return;
    }
    routine->flags |= ROUTINE_RUNS_ON | ROUTINE_FIXED;
    end->flow = FLOW_TAIL;
    end->callee = next ? routine->next : &check->analysis->unknown;
}

static void check_exit(struct check *check, struct routine *routine, const struct step *step,
                       const struct machine *after)
{
    const struct routine *callee = step->callee;
    if (callee) {
        routine->flags |= callee->flags & (ROUTINE_ODD | ROUTINE_STRAYS | ROUTINE_RESUMES);
        if (!(callee->flags & ROUTINE_RETURNS)) {
            return;
        }
    }
    routine->flags |= ROUTINE_RETURNS;
    unsigned link = callee || step->helper ? RV_RA : rv_rs1(step->item->word);
    if (!holds_entry_value(after, RV_SP) ||
        !value_equal(after->regs[link], (struct value){RV_RA, 0})) {
        routine->flags |= ROUTINE_ODD;
    }
    FOR_EACH_REG(reg, CALLEE_SAVED_REGS | REG(RV_GP) | REG(RV_TP))
    {
        check->clobbers |= holds_entry_value(after, reg) ? 0 : REG(reg);
    }
    check->clobbers |= callee ? callee->clobbers : 0;
}

static void check_call(struct routine *routine, const struct routine *callee)
{
    if (callee->flags & ROUTINE_ODD) {
        routine->flags |= ROUTINE_FIXED;
    }
    if (callee->flags & ROUTINE_STRAYS) {
        routine->flags |= ROUTINE_BLURRED;
    }
}

static void note_frame(struct step *step, const struct machine *machine)
{
    struct value sp = machine->regs[RV_SP];
    step->reached = true;
    step->sp = sp.base == RV_SP ? (int32_t)sp.offset : UNKNOWN_SP;
    FOR_EACH_REG(reg, (CALLEE_SAVED_REGS | REG(RV_RA)) & ~machine->saved)
    {
        step->guarded |= holds_entry_value(machine, reg) ? REG(reg) : 0;
    }
    step->guarded |= has_frame_pointer(machine) ? REG(RV_S0) : 0;
}

static void check_step(struct routine *routine, uint32_t index, const struct machine *machine,
                       void *context)
{
    struct check *check = context;
    struct step *step = &routine->steps[index];
    struct machine after = *machine;
    struct frame_events events = {};
    machine_step(&after, routine, index, &events);
    note_frame(step, machine);
    step->saves = events.saves;
    step->restores = events.restores;
    check->exposed |= events.exposed;
    check->written |= step->defs;
    check->clobbers |= (step->defs | (step->callee ? step->callee->clobbers : 0)) &
                       (CALLER_SAVED_REGS | REG(RV_RA));

    bool switches_stack = step->defs & REG(RV_SP) && after.regs[RV_SP].base != RV_SP &&
                          !(routine->flags & ROUTINE_FRAME_POINTER);
    if (events.lost || switches_stack || step->defs & (REG(RV_GP) | REG(RV_TP))) {
        routine->flags |= ROUTINE_FIXED;
    }
    if (step->defs & REG(RV_S0) && has_frame_pointer(&after)) {
        routine->flags |= ROUTINE_FRAME_POINTER;
    }
    routine->flags |= return_address_flags(step, machine);
    if (index == routine->count) {
        classify_end(check, routine, step, machine);
    } else if (step->flow == FLOW_SWITCH) {
        classify_indirect_jump(check, routine, step, machine);
    }
    if (step->flow == FLOW_CALL) {
        check_call(routine, step->callee);
    } else if (step->flow == FLOW_RETURN || step->callee) {
        check_exit(check, routine, step, &after);
    } else if (step->flow == FLOW_RESUME) {
        routine->flags |= ROUTINE_RESUMES;
    }
}

static bool computes_with_ra(const struct step *step)
{
    uint32_t word = step->item->word;
    return step->uses & REG(RV_RA) && !step->helper && step->operands.effect != EFFECT_UNKNOWN &&
           step->item->kind == ITEM_INSTRUCTION && !move_source(step->item) &&
           word != make_jr(RV_RA) && !(rv_is_store(word) && rv_rs1(word) != RV_RA);
}

static bool jumps_within(const struct step *step)
{
    const struct item *target = item_target(step->item);
    return rv_opcode(step->item->word) == RV_JALR && target &&
           target->function == step->item->function;
}

// Without the control flow, all that is known is which instructions there are.
static void check_blurred(struct analysis *analysis, struct routine *routine)
{
    bool pushes = false;
    bool pops = false;
    regset clobbers = 0;
    struct step *end = &routine->steps[routine->count];
    if (step_falls_through(end - 1) && routine->next) {
        routine->flags |= ROUTINE_RUNS_ON;
        *end = (struct step){.flow = FLOW_TAIL, .callee = routine->next};
        clobbers = routine->next->clobbers;
    }
    for (struct step *step = routine->steps; step < end; step++) {
        if (step->flow == FLOW_SWITCH || step->flow == FLOW_CALL) {
            step->callee = jumps_within(step) ? routine
                           : step->callee     ? step->callee
                                              : &analysis->unknown;
        }
        if (step->defs & REG(RV_SP)) {
            bool is_adjustment = is_addi(step->item->word) && !step->helper;
            pushes |= !is_adjustment || rv_imm_i(step->item->word) < 0;
            pops |= !is_adjustment || rv_imm_i(step->item->word) > 0;
        }
        step->saves = 0;
        clobbers |= step->defs | (step->callee ? step->callee->clobbers : 0);
        routine->flags |= computes_with_ra(step) ? ROUTINE_ODD | ROUTINE_STRAYS : 0;
        routine->flags |= step->flow == FLOW_RESUME ? ROUTINE_RESUMES : 0;
        routine->flags |=
            step->callee && step->flow == FLOW_TAIL ? step->callee->flags & ROUTINE_RESUMES : 0;
    }
    routine->flags |= ROUTINE_RETURNS | (pushes != pops ? ROUTINE_ODD : 0);
    routine->clobbers |= clobbers & ~REG(RV_SP);
}

regset needless_saves(const struct routine *routine)
{
    regset restored = 0;
    regset written = REG(RV_RA);
    for (const struct step *step = routine->steps; step->item; step++) {
        restored |= step->restores;
        written |= step->helper ? step->defs | step->saves : step->defs & ~step->restores;
        written |= step->callee ? step->callee->clobbers : 0;
    }
    return restored & ~written;
}

static regset find_trashed(const struct routine *routine)
{
    regset written = 0;
    regset stored = 0;
    for (const struct step *step = routine->steps; step <= routine->steps + routine->count;
         step++) {
        written |= (step->helper ? 0 : step->defs) | (step->callee ? step->callee->trashes : 0);
        bool stores =
            step->item && rv_is_store(step->item->word) && rv_rs1(step->item->word) == RV_SP;
        stored |= stores || step->helper ? step->uses : 0;
    }
    bool comes_back =
        (routine->flags & (ROUTINE_RETURNS | ROUTINE_ODD | ROUTINE_RESUMES)) == ROUTINE_RETURNS;
    return comes_back ? written & ~stored & routine->clobbers & CALLEE_SAVED_REGS : 0;
}

void check_convention(struct analysis *analysis, struct routine *routine)
{
    struct check check = {.analysis = analysis};
    if (!(routine->flags & ROUTINE_BLURRED)) {
        follow_values(routine, check_step, &check);
    }
    if (routine->flags & ROUTINE_BLURRED) {
        check_blurred(analysis, routine);
    }
    routine->clobbers |= check.clobbers;
    routine->flags |= check.exposed & REG(RV_RA) ? ROUTINE_ODD : 0;
    if (routine->flags & (ROUTINE_ODD | ROUTINE_RESUMES | ROUTINE_BLURRED)) {
        routine->flags |= ROUTINE_FIXED | ROUTINE_RETURNS;
    }
    routine->trashes |= find_trashed(routine);
    // A register that is stored for any other reason than to free it is read.
    regset freed = check.written & ~check.exposed & ~(routine->clobbers & CALLEE_SAVED_REGS);
    for (uint32_t i = 0; i < routine->count; i++) {
        routine->steps[i].saves &= routine->flags & ROUTINE_ODD ? 0 : freed | REG(RV_RA);
    }
}
