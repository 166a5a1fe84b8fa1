// Orders the chains of a routine so that its branches and jumps reach with their short forms.
#include "shrink/arrange.h"
#include "shrink/passes.h"

struct chains {
    uint32_t count;
    uint32_t *of_step;
    uint32_t *heads; // the first step of each, and one more
    GArray *links;
};

static int32_t offset_in_chain(const struct routine *routine, const struct chains *chains,
                               uint32_t step)
{
    const struct item *head = routine->steps[chains->heads[chains->of_step[step]]].item;
    return (int32_t)(routine->steps[step].item->address - head->address);
}

// Returns whether the step would gain from a shorter distance.
static bool link_step(const struct program *program, const struct routine *routine,
                      struct chains *chains, uint32_t index)
{
    constexpr int32_t NEVER_WORTH_IT = 1 << 16;
    const struct step *step = &routine->steps[index];
    if ((step->flow != FLOW_BRANCH && step->flow != FLOW_JUMP) ||
        chains->of_step[index] == chains->of_step[step->target]) {
        return false;
    }
    struct link link = {chains->of_step[index],
                        chains->of_step[step->target],
                        offset_in_chain(routine, chains, index),
                        offset_in_chain(routine, chains, step->target),
                        step->flow == FLOW_JUMP ? SHORT_JUMP_REACH : SHORT_BRANCH_REACH,
                        2};
    unsigned least = item_least_size(program, step->item);
    if (least == 2) {
        g_array_append_val(chains->links, link);
    }
    // A branch that falls out of reach would need a jump as well.
    if (step->flow == FLOW_BRANCH &&
        jump_span(routine->function->first, routine->function->last) > SAFE_BRANCH_REACH) {
        link.reach = SAFE_BRANCH_REACH;
        link.gain = step->item->size > 4 ? 4 : NEVER_WORTH_IT;
        g_array_append_val(chains->links, link);
    }
    return step->item->size > least;
}

bool place_blocks(struct analysis *analysis, struct routine *routine)
{
    if (!may_move_blocks(routine)) {
        return false;
    }
    g_autofree uint32_t *of_step = g_new(uint32_t, routine->count + 1);
    g_autofree uint32_t *heads = g_new0(uint32_t, routine->count + 2);
    g_autofree uint32_t *sizes = g_new0(uint32_t, routine->count + 1);
    g_autoptr(GArray) links = g_array_new(false, false, sizeof(struct link));
    struct chains chains = {0, of_step, heads, links};
    // The step past the end is in the last chain, which so stays last if it runs off the end.
    for (uint32_t i = 0; i <= routine->count; i++) {
        if (i == 0 || ends_chain(&routine->steps[i - 1])) {
            heads[chains.count++] = i;
        }
        of_step[i] = chains.count - 1;
        sizes[of_step[i]] += i < routine->count ? routine->steps[i].item->size : 0;
    }
    bool hopeful = false;
    for (uint32_t i = 0; i < routine->count; i++) {
        hopeful |= link_step(analysis->program, routine, &chains, i);
    }
    g_autofree uint32_t *order = g_new(uint32_t, chains.count);
    if (!hopeful || arrange(sizes, chains.count, links, order) == 0) {
        return false;
    }
    struct item *after = routine->steps[heads[1] - 1].item;
    for (uint32_t i = 1; i + 1 < chains.count; i++) {
        struct item *first = routine->steps[heads[order[i]]].item;
        struct item *last = routine->steps[heads[order[i] + 1] - 1].item;
        if (after->next != first) {
            items_move_after(first, last, after);
        }
        after = last;
    }
    return true;
}
