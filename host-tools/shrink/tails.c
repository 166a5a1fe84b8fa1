// Where two paths to one label end alike, one of them jumps into the other's copy.
#include "shrink/passes.h"
#include "shrink/sinking.h"

constexpr unsigned MOST_PATHS = 48; // that are compared with each other

struct match {
    run_mask run;      // of the path that gives up its copy
    struct step *copy; // where it is to jump
    float gain;
};

// `end` is the other path's jump, or the label itself for the path that falls into it.
static struct match match_tail(const struct step *jump, struct step *end, const struct step *first)
{
    struct match match = {.run = 1};
    for (struct step *step = end; step > first && step[-1].item && step[-1].flow == FLOW_NEXT;) {
        step--;
        run_mask before = match.run;
        FOR_EACH_DISTANCE(distance, sinkable_steps(jump, match.run, false))
        {
            if (match.run == before && !step_shapes_frame(step) &&
                same_instruction((jump - distance)->item, step->item)) {
                match.run |= 1ULL << distance;
            }
        }
        if (match.run == before) {
            break;
        }
        match.copy = step;
        match.gain += step->item->size;
    }
    if (match.copy && jump->item->size == 2 &&
        jump_span(jump->item, match.copy->item) > SHORT_JUMP_REACH) {
        match.gain -= 2;
    }
    return match;
}

static bool merge_at(struct analysis *analysis, struct routine *routine, struct step *label,
                     GPtrArray *jumps)
{
    bool changed = false;
    for (unsigned i = 0; i < jumps->len; i++) {
        struct step *jump = g_ptr_array_index(jumps, i);
        struct match best = match_tail(jump, label, routine->steps);
        for (unsigned k = i + 1; analysis->may_add_steps && k < MIN(jumps->len, i + MOST_PATHS);
             k++) {
            struct match match = match_tail(jump, g_ptr_array_index(jumps, k), routine->steps);
            match.gain -= instruction_price(jump->heat);
            best = match.gain > best.gain ? match : best;
        }
        if (!best.copy || best.gain <= 0) {
            continue;
        }
        FOR_EACH_DISTANCE(distance, best.run & ~1ULL)
        {
            item_remove((jump - distance)->item, nullptr);
            (jump - distance)->item = nullptr;
        }
        item_set(jump->item, jump->item->word,
                 ref_new(analysis->program, REF_JUMP, best.copy->item));
        best.copy->label = true;
        changed = true;
    }
    return changed;
}

bool merge_tails(struct analysis *analysis, struct routine *routine)
{
    if (!may_move_blocks(routine)) {
        return false;
    }
    struct predecessors before = predecessors_new(routine);
    g_autoptr(GPtrArray) jumps = g_ptr_array_new();
    bool changed = false;
    for (uint32_t i = 0; i < routine->count; i++) {
        g_ptr_array_set_size(jumps, 0);
        for (uint32_t e = before.start[i]; e < before.start[i + 1]; e++) {
            if (routine->steps[before.from[e]].flow == FLOW_JUMP) {
                g_ptr_array_add(jumps, &routine->steps[before.from[e]]);
            }
        }
        changed |= merge_at(analysis, routine, &routine->steps[i], jumps);
    }
    predecessors_free(&before);
    // One line's code now serves another, where other variables may be in the same registers.
    routine->function->flags |= changed ? FUNCTION_NEW_REGISTERS : 0;
    return changed;
}
