// Turns a function's items into steps, and finds where each one leads.
#include "rvc/usage.h"
#include "shrink/analysis.h"

constexpr unsigned HELPER_LENGTH_LIMIT = 64;

constexpr uint32_t URET = 0x00200073;
constexpr uint32_t MNRET = 0x70200073;

static void blur(struct routine *routine)
{
    routine->flags |= ROUTINE_BLURRED | ROUTINE_FIXED;
}

// The linker may bind such a jump to another definition.
static bool leaves_object(const struct item *item)
{
    const struct item *target = place_item(item->ref->target);
    return item->ref->deferred && (!target || target == target->function->first);
}

// The instruction that a jump leads to, if the program holds it.
static struct item *destination(const struct item *item)
{
    if (!item->ref || item->ref->target.offset || leaves_object(item)) {
        return nullptr;
    }
    struct item *target = place_item(item->ref->target);
    return target && target->function->data ? target : nullptr;
}

struct item *helper_next(const struct item *item)
{
    if (rv_opcode(item->word) == RV_JALR) {
        return nullptr;
    }
    if (is_plain_jump(item)) { // to another function it is a tail call, which ends the helper
        struct item *target = destination(item);
        bool is_entry = target && target == target->function->first;
        return is_entry && target->function != item->function ? nullptr : target;
    }
    const struct routine *next = ((const struct routine *)item->function->data)->next;
    return item->next ? item->next : next ? next->function->first : nullptr;
}

struct trace {
    struct item *last; // nullptr if the code is not straight
    regset uses, defs;
};

static struct trace trace_helper(struct item *item)
{
    struct trace trace = {};
    for (unsigned length = 0; item && length < HELPER_LENGTH_LIMIT; length++) {
        struct operands operands = operands_of(item->word);
        bool jumps = is_plain_jump(item) || item->word == make_jr(rv_rs1(item->word));
        if (item->kind != ITEM_INSTRUCTION || (!jumps && operands.effect > EFFECT_ORDERED)) {
            break;
        }
        trace.uses |= registers_read(item->word, operands) & ~trace.defs;
        trace.defs |= registers_written(item->word, operands);
        struct item *next = helper_next(item);
        if (!next && jumps) {
            trace.last = item;
        }
        item = next;
    }
    return trace;
}

static void adopt_helper(struct step *step, struct item *first, const struct trace *trace)
{
    step->helper = first;
    step->uses |= trace->uses & ~step->defs;
    step->defs |= trace->defs;
    for (const struct item *item = first; item; item = helper_next(item)) {
        ((struct routine *)item->function->data)->flags |= ROUTINE_HELPER | ROUTINE_FIXED;
    }
}

static struct routine *enter(struct analysis *analysis, struct item *target)
{
    if (!target) {
        return &analysis->unknown;
    }
    struct routine *callee = target->function->data;
    if (target != target->function->first) {
        blur(callee);
    }
    return callee;
}

// A jump to a shared epilogue is followed; one to a whole function is a tail call.
static void decode_tail(struct analysis *analysis, struct step *step, struct item *target)
{
    struct trace trace = trace_helper(target);
    bool pops = trace.last && trace.defs & REG(RV_SP) && trace.defs & REG(RV_RA);
    if (pops && trace.last->word == make_jr(RV_RA)) {
        adopt_helper(step, target, &trace);
        step->flow = FLOW_RETURN;
        return;
    }
    if (pops && is_plain_jump(trace.last)) {
        adopt_helper(step, target, &trace);
        target = destination(trace.last);
    }
    step->flow = FLOW_TAIL;
    step->callee = enter(analysis, target);
}

// A call that links in another register than ra.
static void decode_millicode(struct analysis *analysis, struct routine *routine, struct step *step,
                             struct item *target)
{
    unsigned link = rv_rd(step->item->word);
    struct trace trace = trace_helper(target);
    if (trace.last && trace.last->word == make_jr(link) && !(trace.defs & REG(link))) {
        adopt_helper(step, target, &trace);
        return;
    }
    blur(routine);
    step->flow = FLOW_CALL;
    step->callee = enter(analysis, target);
    step->callee->flags |= ROUTINE_FIXED;
}

static void decode_jal(struct analysis *analysis, struct routine *routine, struct step *step)
{
    struct item *target = destination(step->item);
    unsigned link = rv_rd(step->item->word);
    if (link == RV_RA) {
        step->flow = FLOW_CALL;
        step->callee = enter(analysis, target);
    } else if (link != RV_ZERO) {
        decode_millicode(analysis, routine, step, target);
    } else if (target && target->function == routine->function) {
        step->flow = FLOW_JUMP;
        step->target = target->mark;
    } else {
        decode_tail(analysis, step, target);
    }
}

static void decode_jalr(struct analysis *analysis, struct routine *routine, struct step *step)
{
    const struct item *item = step->item;
    if (rv_rd(item->word) != RV_ZERO) {
        step->flow = FLOW_CALL;
        step->callee = &analysis->unknown;
    } else {
        step->flow = rv_rs1(item->word) == RV_RA ? FLOW_RETURN : FLOW_SWITCH;
    }
    // With an offset or among pinned code, it is a computed jump.
    bool pinned = routine->function->flags & FUNCTION_OPAQUE && step->flow == FLOW_SWITCH;
    if (rv_rd(item->word) > RV_RA || rv_imm_i(item->word) || item->ref || pinned) {
        blur(routine);
    }
}

static void decode_branch(struct analysis *analysis, struct routine *routine, struct step *step)
{
    struct item *target = destination(step->item);
    if (target && target->function == routine->function) {
        step->flow = FLOW_BRANCH;
        step->target = target->mark;
        return;
    }
    blur(routine);
    step->flow = FLOW_TAIL;
    step->callee = enter(analysis, target);
}

static void decode_instruction(struct analysis *analysis, struct routine *routine,
                               struct step *step)
{
    const struct item *item = step->item;
    uint32_t word = item->word;
    step->operands = operands_of(word);
    step->uses = registers_read(word, step->operands);
    step->defs = registers_written(word, step->operands);
    // RV32E has no a7, and passes the number of a system call in t0.
    step->uses |= word == RV_ECALL && analysis->program->embedded ? REG(RV_T0) : 0;
    bool reads_pc = rv_opcode(word) == RV_AUIPC && !item->ref;
    if (step->operands.effect >= EFFECT_DELICATE || item->flags & ITEM_PINNED || reads_pc) {
        routine->flags |= ROUTINE_FIXED;
    }
    if (word == RV_UNIMP || word == 0) {
        *step = (struct step){.item = step->item, .operands = {0, EFFECT_BARRIER}};
    } else if (!rv_is_wide(word)) { // such as cm.popret
        blur(routine);
        routine->flags |= ROUTINE_ODD;
        step->defs = ALL_REGS;
    } else if (word == RV_MRET || word == RV_SRET || word == URET || word == MNRET) {
        step->flow = FLOW_RESUME;
    } else if (rv_opcode(word) == RV_BRANCH) {
        decode_branch(analysis, routine, step);
    } else if (rv_opcode(word) == RV_JAL) {
        decode_jal(analysis, routine, step);
    } else if (rv_opcode(word) == RV_JALR) {
        decode_jalr(analysis, routine, step);
    }
    if (item->ref && item->ref->kind == REF_JUMP && step->flow != FLOW_JUMP) {
        step->defs |= REG(item->ref->scratch);
    }
}

// Data that execution runs into is an instruction that we cannot read, or arguments of a call.
static void decode_data(struct routine *routine, struct step *step)
{
    step->operands.effect = EFFECT_BARRIER;
    if (step->item->kind == ITEM_PADDING || step->item->word == 0) {
        return;
    }
    step->flow = FLOW_STOP;
    if (step > routine->steps && (step[-1].flow <= FLOW_BRANCH || step[-1].flow == FLOW_CALL)) {
        step->uses = ALL_REGS;
        step->defs = CALLER_SAVED_REGS;
        blur(routine);
    }
}

static void mark_labels(struct routine *routine)
{
    bool switches = false;
    routine->steps[0].label = true;
    for (uint32_t i = 0; i < routine->count; i++) {
        const struct step *step = &routine->steps[i];
        switches |= step->flow == FLOW_SWITCH;
        if (step->flow == FLOW_BRANCH || step->flow == FLOW_JUMP) {
            routine->steps[step->target].label = true;
        }
        if (i == 0 || step->item->kind != ITEM_INSTRUCTION) {
            continue;
        }
        if (step->item->flags & ITEM_TAKEN) {
            g_array_append_val(routine->cases, i);
            routine->steps[i].label = true;
        }
        if (step->item->flags & ITEM_NAMED) {
            blur(routine);
        }
    }
    if (routine->cases->len && !switches) {
        blur(routine);
        routine->flags |= ROUTINE_TAKEN;
    }
}

static bool is_self_contained(const struct function *function)
{
    for (const struct item *item = function->first; item; item = item->next) {
        const struct ref *ref = item->kind == ITEM_INSTRUCTION ? item->ref : nullptr;
        const struct item *target = ref ? place_item(ref->target) : nullptr;
        if (ref && (ref->kind <= REF_JUMP || ref->kind == REF_PC_HIGH) &&
            (!target || target->function != function)) {
            return false;
        }
    }
    return true;
}

void decode_routine(struct analysis *analysis, struct routine *routine)
{
    routine->count = 0;
    for (struct item *item = routine->function->first; item; item = item->next) {
        item->mark = routine->count++;
    }
    g_free(routine->steps);
    routine->steps = g_new0(struct step, routine->count + 1);
    g_array_set_size(routine->cases, 0);
    struct step *step = routine->steps;
    for (struct item *item = routine->function->first; item; item = item->next, step++) {
        step->item = item;
        if (item->kind == ITEM_INSTRUCTION) {
            decode_instruction(analysis, routine, step);
        } else {
            routine->flags |= ROUTINE_FIXED;
            decode_data(routine, step);
        }
    }
    step->flow = FLOW_STOP;
    step->operands.effect = EFFECT_BARRIER;
    mark_labels(routine);
    if (routine->flags & ROUTINE_TAKEN && is_self_contained(routine->function)) {
        routine->flags |= ROUTINE_PORTABLE;
    }
}
