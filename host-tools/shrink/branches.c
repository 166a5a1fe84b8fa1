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
    struct item *onward = to->flow == FLOW_JUMP ? item_target(to->item) : nullptr;
    if (onward && onward != to->item && step_reaches(step, onward)) {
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

struct chains {
    const struct routine *routine;
    uint32_t *heads; // by step: the first of its chain
    uint32_t *ends;  // by head: the last; 0 once the chain has been touched
};

// Whether the steps from `first` to the end of their chain may move.
static bool is_loose(const struct chains *chains, uint32_t first)
{
    const struct routine *routine = chains->routine;
    uint32_t end = chains->ends[chains->heads[first]];
    return first && end && end < routine->count &&
           jump_span(routine->steps[first].item, routine->steps[end].item) <= SHORT_BRANCH_REACH;
}

static void move_after(struct chains *chains, uint32_t first, uint32_t after)
{
    const struct step *steps = chains->routine->steps;
    items_move_after(steps[first].item, steps[chains->ends[chains->heads[first]]].item,
                     steps[after].item);
}

// Puts what a jump leads to in its place. If a branch falls into that, it is inverted to fall into
// its own target instead.
static bool replace_jump(struct program *program, struct chains *chains, uint32_t jump)
{
    const struct step *steps = chains->routine->steps;
    uint32_t goal = steps[jump].target;
    uint32_t own = chains->heads[jump];
    uint32_t theirs = chains->heads[goal];
    if (own == theirs || !chains->ends[own] || !chains->ends[theirs]) {
        return false;
    }
    const struct step *branch = goal == theirs ? nullptr : &steps[goal - 1];
    uint32_t other = branch ? branch->target : theirs;
    if (branch && (branch->flow != FLOW_BRANCH || chains->heads[other] != other ||
                   other == theirs || !is_loose(chains, other))) {
        return false;
    }
    if (other != own) {
        if (!is_loose(chains, goal) || (branch && !step_reaches(branch, steps[jump].item))) {
            return false;
        }
        move_after(chains, goal, jump);
    }
    if (branch) {
        move_after(chains, other, goal - 1);
        aim(program, branch->item, inverted(branch->item->word), steps[goal].item);
    }
    item_remove(steps[jump].item, nullptr);
    chains->ends[own] = chains->ends[theirs] = chains->ends[other] = 0;
    return true;
}

static bool join_chains(struct program *program, const struct routine *routine)
{
    if (!may_move_blocks(routine) ||
        jump_span(routine->function->first, routine->function->last) > SAFE_BRANCH_REACH) {
        return false;
    }
    g_autofree uint32_t *heads = g_new(uint32_t, routine->count + 1);
    g_autofree uint32_t *ends = g_new0(uint32_t, routine->count + 1);
    for (uint32_t i = 0; i <= routine->count; i++) {
        heads[i] = i > 0 && !ends_chain(&routine->steps[i - 1]) ? heads[i - 1] : i;
        ends[heads[i]] = i;
    }
    struct chains chains = {routine, heads, ends};
    bool changed = false;
    for (uint32_t i = 0; i < routine->count; i++) {
        const struct step *step = &routine->steps[i];
        changed |= step->flow == FLOW_JUMP && step->reached && replace_jump(program, &chains, i);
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
    return join_chains(analysis->program, routine) || changed;
}
