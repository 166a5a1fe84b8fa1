// Moves instructions from a branch's successors to before it: those that both sides begin with, and
// a short side as a whole if the other ignores its results, which saves the jump around it.
#include "shrink/passes.h"
#include "shrink/sinking.h"

constexpr unsigned LONGEST_SIDE = 4;
constexpr unsigned SEARCH_WINDOW = 4; // steps that a common one may pass

static bool may_rise(const struct step *step, const struct step *branch)
{
    return step->item && is_plain_step(step) && !(step->defs & branch->uses) &&
           !(step->item->ref && step->item->ref->deferred);
}

// The copy takes the branch's item, so that jumps arrive at it and it has the branch's line.
static void copy_before(struct program *program, struct step *branch, const struct item *item)
{
    struct item *place = branch->item;
    branch->item = item_insert_after(program, place, place->word, place->ref);
    branch->item->size = place->size;
    item_set(place, item->word, ref_copy(program, item->ref));
    place->function->flags |= FUNCTION_NEW_REGISTERS;
}

// The steps at the start of a side that could come first, as a mask of their distances.
static run_mask leading_steps(const struct step *side, const struct step *branch)
{
    run_mask found = 0;
    regset uses = 0;
    regset defs = 0;
    bool is_ordered = false;
    for (unsigned n = 0; n < SEARCH_WINDOW && side[n].flow == FLOW_NEXT; n++) {
        const struct step *step = &side[n];
        if ((n && step->label) || step->operands.effect > EFFECT_ORDERED) {
            break;
        }
        if (step->item->kind == ITEM_GONE) {
            continue;
        }
        bool orders = step->operands.effect == EFFECT_ORDERED || step->defs & REG(RV_SP);
        if (may_rise(step, branch) && !(step->defs & (uses | defs)) && !(step->uses & defs) &&
            !(orders && is_ordered)) {
            found |= 1U << n;
        }
        uses |= step->uses;
        defs |= step->defs;
        is_ordered |= orders;
    }
    return found;
}

static bool hoist_common_step(struct program *program, struct step *branch, struct step *taken)
{
    run_mask others = leading_steps(taken, branch);
    FOR_EACH_DISTANCE(n, others ? leading_steps(branch + 1, branch) : 0)
    {
        FOR_EACH_DISTANCE(k, others)
        {
            if (same_instruction(branch[1 + n].item, taken[k].item)) {
                copy_before(program, branch, taken[k].item);
                item_remove(branch[1 + n].item, nullptr);
                item_remove(taken[k].item, nullptr);
                return true;
            }
        }
    }
    return false;
}

// Where the branch could lead instead of to this side, with one jump less; or nullptr.
static const struct step *shortcut(const struct routine *routine, const struct step *branch,
                                   const struct step *side, const struct step *end)
{
    if (end->flow == FLOW_JUMP && !end->label) {
        bool saves_jump = side != branch + 1 || end + 1 == &routine->steps[branch->target];
        return saves_jump ? &routine->steps[end->target] : nullptr;
    }
    return side[-1].flow == FLOW_JUMP && &routine->steps[side[-1].target] == end ? end : nullptr;
}

static bool hoist_side(struct program *program, const struct routine *routine, struct step *branch,
                       struct step *side, const struct step *other)
{
    struct step *end = side;
    while (end < side + LONGEST_SIDE && (end == side || !end->label) && may_rise(end, branch) &&
           end->operands.effect == EFFECT_NONE && !(end->defs & other->live_in)) {
        end++;
    }
    const struct step *goal = end > side ? shortcut(routine, branch, side, end) : nullptr;
    float added = (float)(end - side) * MAX(branch->heat - side->heat, 0) - side->heat;
    if (!goal || instruction_price(added) >= 2 || !step_reaches(branch, goal->item)) {
        return false;
    }
    for (struct step *step = side; step < end; step++) {
        copy_before(program, branch, step->item);
        item_remove(step->item, nullptr);
    }
    return true;
}

bool hoist_steps(struct analysis *analysis, struct routine *routine)
{
    if (!may_move_blocks(routine)) {
        return false;
    }
    struct program *program = analysis->program;
    struct predecessors before = predecessors_new(routine);
    bool changed = false;
    for (struct step *branch = routine->steps; branch->item; branch++) {
        if (branch->flow != FLOW_BRANCH || !branch->reached || !branch[1].item) {
            continue;
        }
        struct step *taken = &routine->steps[branch->target];
        bool owns_next = !branch[1].label;
        bool owns_taken = branch->target && !(taken->item->flags & ITEM_TAKEN) &&
                          before.start[branch->target + 1] - before.start[branch->target] == 1;
        bool merged = false;
        while (owns_next && owns_taken && hoist_common_step(program, branch, taken)) {
            merged = true;
        }
        changed |= merged;
        if (!merged && analysis->may_add_steps) {
            changed |= (owns_taken && hoist_side(program, routine, branch, taken, branch + 1)) ||
                       (owns_next && hoist_side(program, routine, branch, branch + 1, taken));
        }
    }
    predecessors_free(&before);
    if (changed) {
        routine_refresh(analysis, routine);
        straighten_branches(analysis, routine);
    }
    return changed;
}
