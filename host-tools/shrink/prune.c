// Removes functions that nothing leads to, and steps that cannot run or whose result nobody reads.
#include "shrink/passes.h"

static bool is_dead(const struct step *step)
{
    if (!step->reached) {
        return true;
    }
    uint32_t word = step->item->word;
    bool reloads = rv_opcode(word) == RV_LOAD && rv_rs1(word) == RV_SP && step->defs &&
                   step->operands.effect == EFFECT_ORDERED && !step->restores;
    if (step->operands.effect != EFFECT_NONE && !reloads) {
        return false;
    }
    // The linker may relax a low part by the relocation on its high part.
    bool is_relocated = step->item->ref && step->item->ref->deferred;
    return !is_relocated &&
           (!(step->defs & step->live_out) || move_source(step->item) == rv_rd(word));
}

bool remove_dead_steps(struct analysis *, struct routine *routine)
{
    regset unsaved = routine_keeps_shape(routine) ? 0 : needless_saves(routine);
    bool changed = false;
    regset live = 0;
    // Backwards, so that a whole chain of dead steps in a block goes at once.
    for (struct step *step = routine->steps + routine->count; step-- > routine->steps;) {
        if (step->flow == FLOW_NEXT && step[1].item && !step[1].label) {
            step->live_out = live;
        }
        bool shapes_frame = (step->saves | step->restores) & unsaved;
        bool is_alone = !step->item->next && (step->reached || step->item->flags & ITEM_TAKEN);
        if ((!shapes_frame && !is_dead(step)) || is_alone) {
            bool is_plain = step->flow == FLOW_NEXT && !step->helper;
            live = is_plain
                       ? (step->live_out & ~step->defs) | step->uses | step->guarded | POINTER_REGS
                       : step->live_in;
            continue;
        }
        live = step->live_out;
        routine->function->flags |=
            (step->reached ? FUNCTION_NEW_REGISTERS : 0) | (shapes_frame ? FUNCTION_NEW_FRAME : 0);
        item_remove(step->item, nullptr);
        changed = true;
    }
    return changed;
}

static void reach(GHashTable *reached, GPtrArray *queue, struct item *item)
{
    if (item && g_hash_table_add(reached, item->function)) {
        g_ptr_array_add(queue, item->function);
    }
}

static bool is_root(const struct function *function, const struct function *previous)
{
    return !editable_routine(function) || is_landmark(function) || is_joined(function) ||
           function->first->flags & ITEM_TAKEN || (previous && is_joined(previous));
}

void prune_functions(struct analysis *analysis)
{
    struct program *program = analysis->program;
    g_autoptr(GHashTable) reached = g_hash_table_new(nullptr, nullptr);
    g_autoptr(GPtrArray) queue = g_ptr_array_new();
    reach(reached, queue, place_item(program->entry));
    for (unsigned a = 0; a < program->areas->len; a++) {
        const struct function *previous = nullptr;
        for (unsigned i = 0; i < program_area(program, a)->functions->len; i++) {
            const struct function *function = area_function(program_area(program, a), i);
            if (!(function->flags & FUNCTION_REMOVED)) {
                reach(reached, queue, is_root(function, previous) ? function->first : nullptr);
                previous = function;
            }
        }
    }
    for (unsigned i = 0; i < queue->len; i++) {
        const struct function *function = g_ptr_array_index(queue, i);
        for (const struct item *item = function->first; item; item = item->next) {
            reach(reached, queue, item_target(item));
        }
    }
    for (unsigned r = 0; r < analysis->routines->len; r++) {
        struct function *function = analysis_routine(analysis, r)->function;
        if (!g_hash_table_contains(reached, function)) {
            function_remove(function, nullptr);
        }
    }
}
