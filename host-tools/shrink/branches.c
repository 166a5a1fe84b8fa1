// Removes jumps: those to a jump or a return, those that a branch skips, and those to a block that
// could follow at once. No path gets longer.
#include "shrink/passes.h"

static uint32_t inverted(uint32_t branch)
{
    return branch ^ rv_encode(0, RV_BEQ ^ RV_BNE, 0, 0, 0, 0);
}

static void aim(struct program *program, struct item *item, uint32_t word, struct item *target)
{
    item_set(item, word, ref_new(program, item->ref->kind, target));
}

// Whether a jump or branch would be no longer if it led there.
static bool reaches(const struct step *step, const struct item *target)
{
    uint32_t reach = step->flow == FLOW_BRANCH
                         ? (step->item->size == 2 ? SHORT_BRANCH_REACH : SAFE_BRANCH_REACH)
                         : (step->item->size == 2 ? SHORT_JUMP_REACH : SAFE_JUMP_SPAN);
    return jump_span(step->item, target) <= reach;
}

static bool thread(struct program *program, const struct routine *routine, const struct step *step)
{
    const struct step *to = &routine->steps[step->target];
    if (to->item->kind == ITEM_GONE || to == step) {
        return false;
    }
    if (step->flow == FLOW_JUMP && to->item->word == make_jr(RV_RA)) {
        item_set(step->item, to->item->word, nullptr);
        return true;
    }
    struct item *onward =
        to->flow == FLOW_JUMP && to->item->ref ? place_item(to->item->ref->target) : nullptr;
    if (onward && onward != to->item && reaches(step, onward)) {
        aim(program, step->item, step->item->word, onward);
        return true;
    }
    return false;
}

static bool skip(struct program *program, const struct routine *routine, struct step *step)
{
    uint32_t index = step - routine->steps;
    if (step->target == index + 1) {
        item_remove(step->item, nullptr);
        return true;
    }
    struct step *jump = step + 1;
    if (step->flow != FLOW_BRANCH || step->target != index + 2 || jump->flow != FLOW_JUMP ||
        jump->label) {
        return false;
    }
    struct item *target = place_item(jump->item->ref->target);
    if (jump_span(step->item, target) > SAFE_BRANCH_REACH) {
        return false;
    }
    aim(program, step->item, inverted(step->item->word), target);
    item_remove(jump->item, nullptr);
    return true;
}

// Moves a chain of blocks that nothing falls into to the place of a jump that leads to it.
static bool pull_chains(const struct routine *routine)
{
    // By step: the first of its chain, with chains that were joined sharing one.
    g_autofree uint32_t *chains = g_new(uint32_t, routine->count + 1);
    g_autofree uint32_t *ends = g_new0(uint32_t, routine->count + 1);
    for (uint32_t i = 0; i <= routine->count; i++) {
        chains[i] = i > 0 && !ends_chain(&routine->steps[i - 1]) ? chains[i - 1] : i;
        ends[chains[i]] = i;
    }
    bool changed = false;
    for (uint32_t i = 0; i < routine->count; i++) {
        const struct step *step = &routine->steps[i];
        uint32_t head = step->target;
        if (step->flow != FLOW_JUMP || !step->reached || head == 0 || chains[head] != head ||
            chains[i] == head || ends[head] == routine->count || !ends[head] || !ends[chains[i]] ||
            jump_span(routine->steps[head].item, routine->steps[ends[head]].item) >
                SHORT_BRANCH_REACH ||
            jump_span(routine->function->first, routine->function->last) > SAFE_BRANCH_REACH) {
            continue;
        }
        items_move_after(routine->steps[head].item, routine->steps[ends[head]].item, step->item);
        item_remove(step->item, nullptr);
        ends[head] = ends[chains[i]] = 0; // both wait for the next round
        changed = true;
    }
    return changed;
}

bool straighten_branches(struct analysis *analysis, struct routine *routine)
{
    bool changed = false;
    for (struct step *step = routine->steps; step->item; step++) {
        if ((step->flow == FLOW_JUMP || step->flow == FLOW_BRANCH) &&
            step->item->kind != ITEM_GONE) {
            changed |=
                skip(analysis->program, routine, step) || thread(analysis->program, routine, step);
        }
    }
    if (changed) {
        routine_refresh(analysis, routine);
    }
    return (may_move_blocks(routine) && pull_chains(routine)) || changed;
}
