// Two sets are followed backwards. `live` is what must not be overwritten. `read` is the part of
// it that the routine itself looks at: not what it merely saves or leaves alone for its callers.
#include "shrink/analysis.h"

struct sets {
    regset live, read;
};

static struct sets at_exit(const struct routine *routine)
{
    regset needed = routine->needed | (routine->flags & ROUTINE_ODD ? routine->clobbers : 0);
    return (struct sets){needed | CALLEE_SAVED_REGS, needed & routine->clobbers};
}

static struct sets after_step(const struct routine *routine, uint32_t index)
{
    const struct step *step = &routine->steps[index];
    struct sets sets = {};
    if (step->flow == FLOW_RESUME) {
        sets = (struct sets){ALL_REGS, ALL_REGS};
    } else if (step->flow == FLOW_RETURN || (step->callee && step->flow != FLOW_CALL)) {
        sets = at_exit(routine);
    }
    struct successors next = successors_of(routine, index);
    for (uint32_t n = 0; n < next.count; n++) {
        sets.live |= routine->steps[successor(&next, n)].live_in;
        sets.read |= routine->steps[successor(&next, n)].read_in;
    }
    return sets;
}

static struct sets before_step(const struct analysis *analysis, const struct step *step,
                               struct sets sets)
{
    if (step->callee) {
        // An unknown callee may have a convention of its own that spares the temporaries.
        regset killed = step->callee == &analysis->unknown ? 0 : step->callee->clobbers;
        regset reads = step->callee->reads | REG(RV_RA);
        sets = (struct sets){(sets.live & ~killed) | reads, (sets.read & ~killed) | reads};
    }
    return (struct sets){(sets.live & ~step->defs) | step->uses | step->guarded | POINTER_REGS,
                         (sets.read & ~step->defs) | (step->uses & ~step->saves)};
}

static regset find_blurred(struct routine *routine)
{
    struct sets sets = at_exit(routine);
    for (uint32_t i = 0; i <= routine->count; i++) {
        const struct step *step = &routine->steps[i];
        sets.read |= step->uses | (step->callee ? step->callee->reads : 0);
        sets.read |= step->flow == FLOW_RESUME ? ALL_REGS : 0;
    }
    for (uint32_t i = 0; i <= routine->count; i++) {
        routine->steps[i].live_in = routine->steps[i].live_out = sets.live | sets.read;
    }
    return sets.read;
}

regset find_live_registers(const struct analysis *analysis, struct routine *routine)
{
    if (routine->flags & ROUTINE_BLURRED) {
        return find_blurred(routine);
    }
    for (bool again = true; again;) {
        again = false;
        for (uint32_t i = routine->count + 1; i-- > 0;) {
            struct step *step = &routine->steps[i];
            struct sets after = after_step(routine, i);
            struct sets before = before_step(analysis, step, after);
            again |= step->label && (before.live != step->live_in || before.read != step->read_in);
            step->live_out = after.live;
            step->live_in = before.live;
            step->read_in = before.read;
        }
    }
    return routine->steps[0].read_in;
}
