// Carries the machine along a routine's control flow until every label agrees with its sources.
#include "shrink/values.h"

struct label {
    struct machine machine;
    uint32_t source; // the only step that has led here so far, or MANY_SOURCES
    bool dirty;
};

#define MANY_SOURCES UINT32_MAX

struct solver {
    struct routine *routine;
    struct label **labels; // by step; nullptr until reached
};

static bool merge(struct machine *into, const struct machine *from, uint32_t index)
{
    bool changed = false;
    for (unsigned reg = 1; reg < 32; reg++) {
        struct value merged = new_value(MERGED, index, 0, reg);
        if (!value_equal(into->regs[reg], from->regs[reg]) &&
            !value_equal(into->regs[reg], merged)) {
            into->regs[reg] = merged;
            changed = true;
        }
    }
    FOR_EACH_REG(reg, into->saved)
    {
        if (into->slots[reg] != from->slots[reg]) {
            into->slots[reg] = 0;
            into->saved &= ~REG(reg);
            changed = true;
        }
    }
    return changed;
}

static void arrive(struct solver *solver, uint32_t source, uint32_t index,
                   const struct machine *machine)
{
    struct label *label = solver->labels[index];
    if (!label) {
        label = solver->labels[index] = g_new(struct label, 1);
    } else if (label->source != source || source == MANY_SOURCES) {
        label->source = MANY_SOURCES;
        label->dirty |= merge(&label->machine, machine, index);
        return;
    }
    *label = (struct label){*machine, source, true};
}

// Where a branch finds a register equal to a constant, it holds that constant.
static void assume_outcome(struct machine *machine, uint32_t branch, bool taken)
{
    if (rv_funct3(branch) != (taken ? RV_BEQ : RV_BNE)) {
        return;
    }
    unsigned reg = machine->regs[rv_rs1(branch)].base ? rv_rs1(branch) : rv_rs2(branch);
    struct value other = machine->regs[reg == rv_rs1(branch) ? rv_rs2(branch) : rv_rs1(branch)];
    uint64_t base = machine->regs[reg].base;
    if (!other.base && (base >= MERGED || (base < 32 && REG(base) & ARGUMENT_REGS))) {
        machine->regs[reg] = other;
    }
}

static void leave(struct solver *solver, uint32_t index, const struct machine *machine)
{
    const struct step *steps = solver->routine->steps;
    struct successors next = successors_of(solver->routine, index);
    for (uint32_t n = 0; n < next.count; n++) {
        uint32_t to = successor(&next, n);
        if (!steps[to].label) {
            continue;
        }
        struct machine there = *machine;
        if (steps[index].flow == FLOW_BRANCH && steps[index].target != index + 1) {
            assume_outcome(&there, steps[index].item->word, to != index + 1);
        }
        arrive(solver, index, to, &there);
    }
}

// Runs from a label to the next one. With a visitor, the labels are final and stay as they are.
static void run_block(struct solver *solver, uint32_t index, value_visitor *visit, void *context)
{
    struct routine *routine = solver->routine;
    struct machine machine = solver->labels[index]->machine;
    struct frame_events ignored = {};
    for (;; index++) {
        const struct step *step = &routine->steps[index];
        if (visit) {
            // An edit may hide what the step computes, so the old instruction is run.
            struct machine before = machine;
            machine_step(&machine, routine, index, &ignored);
            visit(routine, index, &before, context);
        } else {
            machine_step(&machine, routine, index, &ignored);
            leave(solver, index, &machine);
        }
        if (step->flow == FLOW_BRANCH) {
            assume_outcome(&machine, step->item->word, false);
        }
        if (!step_falls_through(step) || step[1].label) {
            return;
        }
    }
}

void follow_values(struct routine *routine, value_visitor *visit, void *context)
{
    struct solver solver = {routine, g_new0(struct label *, routine->count + 1)};
    struct machine entry = {};
    for (unsigned reg = 1; reg < 32; reg++) {
        entry.regs[reg].base = reg;
    }
    arrive(&solver, MANY_SOURCES, 0, &entry);
    for (bool again = true; again;) {
        again = false;
        for (uint32_t i = 0; i < routine->count; i++) {
            if (solver.labels[i] && solver.labels[i]->dirty) {
                solver.labels[i]->dirty = false;
                run_block(&solver, i, nullptr, nullptr);
                again = true;
            }
        }
    }
    for (uint32_t i = 0; i < routine->count; i++) {
        if (solver.labels[i]) {
            run_block(&solver, i, visit, context);
            g_free(solver.labels[i]);
        }
    }
    g_free((void *)solver.labels);
}
