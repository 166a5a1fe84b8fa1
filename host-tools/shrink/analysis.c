// Builds the call graph, and carries facts along it until none changes.
#include "shrink/analysis.h"

static bool has_instructions(const struct function *function)
{
    for (const struct item *item = function->first; item; item = item->next) {
        if (item->kind == ITEM_INSTRUCTION) {
            return true;
        }
    }
    return false;
}

static bool is_empty(const struct function *function)
{
    for (const struct item *item = function->first; item; item = item->next) {
        if (item->kind != ITEM_PADDING && (item->kind != ITEM_DATA || item->word)) {
            return false;
        }
    }
    return true;
}

static struct routine *routine_new(struct analysis *analysis, struct function *function)
{
    struct routine *routine = g_new0(struct routine, 1);
    routine->function = function;
    routine->cases = g_array_new(false, false, sizeof(uint32_t));
    routine->callers = g_ptr_array_new();
    routine->needed = analysis->program->whole ? 0 : ALL_REGS;
    if (function->flags & (FUNCTION_OPAQUE | FUNCTION_HANDLER) || function->area->spared) {
        routine->flags |= ROUTINE_FIXED;
    }
    if (function->first->flags & ITEM_TAKEN) {
        routine->flags |= ROUTINE_TAKEN;
    }
    if (function->name && g_str_has_prefix(function->name, "_Unwind_")) {
        analysis->unwinds = true;
    }
    g_ptr_array_add(analysis->routines, routine);
    return routine;
}

static void add_routines(struct analysis *analysis, const struct area *area)
{
    struct routine *next = nullptr;
    for (unsigned i = area->functions->len; i-- > 0;) {
        struct function *function = area_function(area, i);
        function->data = nullptr;
        if (area->has_code && has_instructions(function)) {
            struct routine *routine = routine_new(analysis, function);
            routine->next = next;
            next = function->data = routine;
        } else if (!is_empty(function)) {
            next = nullptr;
        }
    }
}

static void add_caller(struct routine *callee, struct routine *caller)
{
    GPtrArray *callers = callee->callers;
    if (!callers->len || g_ptr_array_index(callers, callers->len - 1) != caller) {
        g_ptr_array_add(callers, caller);
    }
}

static void link_callers(struct analysis *analysis)
{
    for (unsigned r = 0; r < analysis->routines->len; r++) {
        struct routine *routine = analysis_routine(analysis, r);
        for (uint32_t i = 0; i < routine->count; i++) {
            const struct step *step = &routine->steps[i];
            if (step->callee || step->flow == FLOW_SWITCH) {
                add_caller(step->callee ? step->callee : &analysis->unknown, routine);
            }
        }
        enum flow last = routine->steps[routine->count - 1].flow;
        if (last <= FLOW_BRANCH || last == FLOW_CALL) {
            add_caller(routine->next ? routine->next : &analysis->unknown, routine);
        }
    }
}

// Depth first and without recursion, since a chain of calls may be very long.
static void sort_callees_first(struct analysis *analysis)
{
    struct visit {
        struct routine *routine;
        uint32_t step;
    };
    g_autoptr(GArray) stack = g_array_new(false, false, sizeof(struct visit));
    GPtrArray *sorted = g_ptr_array_new();
    for (unsigned r = 0; r < analysis->routines->len; r++) {
        struct routine *found = analysis_routine(analysis, r);
        do {
            if (found && found->function && !found->queued) {
                found->queued = true;
                g_array_append_vals(stack, &(struct visit){found, 0}, 1);
            }
            struct visit *top =
                stack->len ? &g_array_index(stack, struct visit, stack->len - 1) : nullptr;
            found = nullptr;
            if (top && top->step < top->routine->count) {
                found = top->routine->steps[top->step++].callee;
            } else if (top) {
                g_ptr_array_add(sorted, top->routine);
                g_array_set_size(stack, stack->len - 1);
            }
        } while (stack->len);
    }
    g_ptr_array_unref(analysis->routines);
    analysis->routines = sorted;
}

static void queue_callers(const struct routine *routine)
{
    for (unsigned i = 0; i < routine->callers->len; i++) {
        ((struct routine *)g_ptr_array_index(routine->callers, i))->queued = true;
    }
}

// Visits every routine, and then those that a visit has queued, sweeping up and down the graph.
static void settle(struct analysis *analysis, void (*visit)(struct analysis *, struct routine *))
{
    unsigned count = analysis->routines->len;
    for (unsigned r = 0; r < count; r++) {
        analysis_routine(analysis, r)->queued = true;
    }
    for (bool again = true, upward = true; again; upward = !upward) {
        again = false;
        for (unsigned r = 0; r < count; r++) {
            struct routine *routine = analysis_routine(analysis, upward ? r : count - 1 - r);
            if (routine->queued) {
                routine->queued = false;
                visit(analysis, routine);
                again = true;
            }
        }
    }
}

static void update_convention(struct analysis *analysis, struct routine *routine)
{
    unsigned flags = routine->flags;
    regset clobbers = routine->clobbers;
    regset trashes = routine->trashes;
    if (routine->steps[0].reached) {
        decode_routine(analysis, routine);
    }
    check_convention(analysis, routine);
    if (flags != routine->flags || clobbers != routine->clobbers || trashes != routine->trashes) {
        queue_callers(routine);
    }
    struct routine *unknown = &analysis->unknown;
    if (routine->flags & ROUTINE_TAKEN && routine->trashes & ~unknown->trashes) {
        unknown->trashes |= routine->trashes;
        unknown->clobbers |= routine->trashes;
        queue_callers(unknown);
    }
}

static void add_needed(struct analysis *analysis, struct routine *callee, regset needed)
{
    if (!(needed & ~callee->needed)) {
        return;
    }
    callee->needed |= needed;
    callee->queued = true;
    for (unsigned r = 0; callee == &analysis->unknown && r < analysis->routines->len; r++) {
        if (analysis_routine(analysis, r)->flags & ROUTINE_TAKEN) {
            add_needed(analysis, analysis_routine(analysis, r), needed);
        }
    }
}

static void add_reads(struct routine *routine, regset reads, regset spares)
{
    if (reads & ~routine->reads || spares & ~routine->spares) {
        routine->reads |= reads;
        routine->spares |= spares;
        queue_callers(routine);
    }
}

static void update_liveness(struct analysis *analysis, struct routine *routine)
{
    struct liveness entry = find_live_registers(routine);
    add_reads(routine, entry.read, entry.spared);
    bool is_handler = routine->flags & ROUTINE_RESUMES;
    if (routine->flags & ROUTINE_TAKEN && !is_handler && analysis->program->whole) {
        add_reads(&analysis->unknown, routine->reads, 0);
    }
    // A mere helper's jumps were followed as part of the steps that use it.
    bool is_called = !(routine->flags & ROUTINE_HELPER) || routine->flags & ROUTINE_TAKEN ||
                     routine->callers->len;
    for (uint32_t i = 0; is_called && i <= routine->count; i++) {
        const struct step *step = &routine->steps[i];
        if (step->callee) {
            regset live = step->flow == FLOW_SWITCH ? routine->needed : step->live_out;
            add_needed(analysis, step->callee, live & ~REG(RV_RA));
        }
    }
}

// An unwinder enters such a function at landing pads, and restores registers behind our back.
static void protect_unwound(struct analysis *analysis)
{
    for (unsigned r = 0; r < analysis->routines->len; r++) {
        struct routine *routine = analysis_routine(analysis, r);
        if (routine_keeps_shape(routine) && (analysis->unwinds || !analysis->program->whole)) {
            routine->flags |= ROUTINE_BLURRED | ROUTINE_FIXED;
        }
    }
}

struct analysis *analysis_new(struct program *program)
{
    struct analysis *analysis = g_new0(struct analysis, 1);
    analysis->program = program;
    analysis->routines = g_ptr_array_new();
    analysis->unknown = (struct routine){
        .callers = g_ptr_array_new(),
        .flags = ROUTINE_RETURNS | ROUTINE_FIXED,
        .clobbers = (program->whole ? CALLER_SAVED_REGS : ALL_REGS & ~POINTER_REGS) | REG(RV_RA),
        .spares = ALL_REGS,
        .reads = program->whole ? ARGUMENT_REGS : ALL_REGS};
    for (unsigned a = 0; a < program->areas->len; a++) {
        add_routines(analysis, program_area(program, a));
    }
    for (unsigned r = 0; r < analysis->routines->len; r++) {
        decode_routine(analysis, analysis_routine(analysis, r));
    }
    protect_unwound(analysis);
    link_callers(analysis);
    sort_callees_first(analysis);
    settle(analysis, update_convention);
    add_needed(analysis, &analysis->unknown, RESULT_REGS);
    for (unsigned r = 0; r < analysis->routines->len; r++) {
        struct routine *routine = analysis_routine(analysis, r);
        // Another image may be linked against this one's symbols, and use a result that it ignores.
        bool is_public = routine->function->first->flags & ITEM_NAMED ||
                         is_landmark(routine->function) || !routine->callers->len;
        routine->needed |= is_public ? RESULT_REGS : 0;
    }
    settle(analysis, update_liveness);
    reserve_registers(analysis);
    return analysis;
}

void routine_refresh(struct analysis *analysis, struct routine *routine)
{
    decode_routine(analysis, routine);
    check_convention(analysis, routine);
    find_live_registers(routine);
}

void analysis_free(struct analysis *analysis)
{
    for (unsigned r = 0; r < analysis->routines->len; r++) {
        struct routine *routine = analysis_routine(analysis, r);
        routine->function->data = nullptr;
        g_array_unref(routine->cases);
        g_ptr_array_unref(routine->callers);
        g_free(routine->steps);
        g_free(routine);
    }
    g_ptr_array_unref(analysis->unknown.callers);
    g_ptr_array_unref(analysis->routines);
    g_free(analysis);
}
