// The passes, and what they share. Each finds the program laid out, and its analysis up to date.
#ifndef SHRINK_PASSES_H
#define SHRINK_PASSES_H

#include "shrink/analysis.h"
#include "shrink/zones.h"

// How far the 16-bit jumps and branches reach, either way.
constexpr int32_t SHORT_JUMP_REACH = 2046;
constexpr int32_t SHORT_BRANCH_REACH = 254;
// A 32-bit branch reaches 4094 bytes. The rest is room for code that grows on the way.
constexpr int32_t SAFE_BRANCH_REACH = 3900;

// What running one more instruction at some heat must save, in bytes.
static inline float instruction_price(float heat)
{
    return 0.6F * heat;
}

// A pass over one routine says whether it changed anything. The routine is then refreshed, and
// loses what has become dead.
typedef bool routine_pass(struct analysis *analysis, struct routine *routine);
typedef void program_pass(struct analysis *analysis);

routine_pass remove_dead_steps, reuse_values, compare_with_zero, rename_registers,
    straighten_branches, place_blocks, merge_tails, hoist_steps, rebase_accesses;
program_pass prune_functions, anchor_far_jumps;
zone_pass fold_functions, share_frames, share_constants, order_functions, outline_sequences,
    add_stubs;

// Leaves each instruction's heat in its mark. The passes that follow keep that true by themselves,
// and use the analysis without refreshing it.
void seal_routines(struct analysis *analysis);

constexpr float HEAT_SCALE = 4096;

static inline float item_heat(const struct item *item)
{
    return (float)item->mark / HEAT_SCALE;
}

static inline void item_set_heat(struct item *item, float heat)
{
    item->mark = (uint32_t)(MIN(heat, 65536) * HEAT_SCALE);
}

// How many bytes a jump or branch spans, as of the last layout.
static inline uint32_t jump_span(const struct item *from, const struct item *to)
{
    return from->address > to->address ? from->address - to->address : to->address - from->address;
}

// Whether a 16-bit branch will reach, once the code between has shrunk by about as much as usual.
static inline bool branch_is_near(const struct item *from, const struct item *to)
{
    return jump_span(from, to) <= SHORT_BRANCH_REACH + SHORT_BRANCH_REACH / 8;
}

// Whether a jump or branch would be no longer if it led there.
static inline bool step_reaches(const struct step *step, const struct item *target)
{
    uint32_t reach = step->flow == FLOW_BRANCH
                         ? (step->item->size == 2 ? SHORT_BRANCH_REACH : SAFE_BRANCH_REACH)
                         : (step->item->size == 2 ? SHORT_JUMP_REACH : SAFE_JUMP_SPAN);
    return jump_span(step->item, target) <= reach;
}

// A chain is a run of steps that fall into each other. Chains may stand in any order.
static inline bool ends_chain(const struct step *step)
{
    return !step_falls_through(step);
}

static inline bool may_move_blocks(const struct routine *routine)
{
    return !routine_keeps_shape(routine);
}

// The step in the same block that computes `reg` for this one, if none between reads it.
const struct step *unread_source(const struct step *step, unsigned reg);

// The same, if none after reads it either.
static inline const struct step *sole_source(const struct step *step, unsigned reg)
{
    return step->live_out & ~step->defs & REG(reg) ? nullptr : unread_source(step, reg);
}

#endif
