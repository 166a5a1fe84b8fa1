// Follows three sets backwards. `live` is what must not be overwritten. `read` is the part of it
// that the routine itself looks at: not what it merely saves or leaves alone for its callers.
// `spared` is what some path to the exit leaves alone. A caller so learns only what concerns it.
#include "shrink/analysis.h"

static struct liveness at_exit(const struct routine *routine)
{
    regset needed = routine->needed | (routine->flags & ROUTINE_ODD ? routine->clobbers : 0);
    return (struct liveness){needed | CALLEE_SAVED_REGS, 0, ALL_REGS};
}

static struct liveness after_step(const struct routine *routine, const struct liveness *before,
                                  uint32_t index)
{
    const struct step *step = &routine->steps[index];
    struct liveness sets = {};
    if (step->flow == FLOW_RESUME) {
        sets = (struct liveness){ALL_REGS, ALL_REGS, ALL_REGS};
    } else if (step->flow == FLOW_RETURN || (step->callee && step->flow != FLOW_CALL)) {
        sets = at_exit(routine);
    }
    struct successors next = successors_of(routine, index);
    for (uint32_t n = 0; n < next.count; n++) {
        const struct liveness *to = &before[successor(&next, n)];
        sets =
            (struct liveness){sets.live | to->live, sets.read | to->read, sets.spared | to->spared};
    }
    return sets;
}

static struct liveness before_step(const struct step *step, struct liveness sets)
{
    if (step->callee) {
        regset spared = step->callee->spares;
        regset reads = step->callee->reads | REG(RV_RA);
        sets = (struct liveness){(sets.live & spared) | reads, (sets.read & spared) | reads,
                                 sets.spared & spared};
    }
    return (struct liveness){(sets.live & ~step->defs) | step->uses | step->guarded | POINTER_REGS,
                             (sets.read & ~step->defs) | (step->uses & ~step->saves),
                             sets.spared & ~step->defs};
}

static struct liveness find_blurred(struct routine *routine)
{
    struct liveness sets = at_exit(routine);
    for (uint32_t i = 0; i <= routine->count; i++) {
        const struct step *step = &routine->steps[i];
        sets.read |= step->uses | (step->callee ? step->callee->reads : 0);
        sets.read |= step->flow == FLOW_RESUME ? ALL_REGS : 0;
    }
    for (uint32_t i = 0; i <= routine->count; i++) {
        routine->steps[i].live_in = routine->steps[i].live_out = sets.live | sets.read;
    }
    return sets;
}

struct liveness find_live_registers(struct routine *routine)
{
    if (routine->flags & ROUTINE_BLURRED) {
        return find_blurred(routine);
    }
    g_autofree struct liveness *sets = g_new0(struct liveness, routine->count + 1);
    for (bool again = true; again;) {
        again = false;
        for (uint32_t i = routine->count + 1; i-- > 0;) {
            struct step *step = &routine->steps[i];
            struct liveness after = after_step(routine, sets, i);
            struct liveness before = before_step(step, after);
            again |= step->label && memcmp(&before, &sets[i], sizeof before) != 0;
            sets[i] = before;
            step->live_out = after.live;
            step->live_in = before.live;
        }
    }
    sets[0].spared |= routine->flags & ROUTINE_ODD ? ALL_REGS : CALLEE_SAVED_REGS | POINTER_REGS;
    return sets[0];
}
