// Guesses how often each step runs, so that -Oz adds instructions where they cost least.
//
// Without a profile nobody knows which loop is the busy one. So each routine gets a share of the
// run time that grows only slowly with its estimated work, and its steps divide that share.
#include "shrink/passes.h"

#include <math.h>

constexpr double FLATTENING = 0.4; // a routine's share is its work to this power
constexpr double LOOP_TRIPS = 6;
constexpr double BRANCH_ODDS = 0.55;
constexpr double DEAD_END_ODDS = 0.02; // of a path that ends in abort() or the like
constexpr double MOST_CALLS = 1e12;
constexpr unsigned DEEPEST_LOOP = 4;

struct graph {
    struct routine *routine;
    struct predecessors before;
    uint32_t *order, count; // the reachable steps, each before all that follow it by forward edges
    struct node {
        uint32_t rank;
        uint32_t loop; // the last one that was found to hold it
        uint8_t depth;
        bool seen, goes_on;
        float odds;
    } *nodes;
};

static void sort_steps(struct graph *graph)
{
    struct visit {
        uint32_t step, edge;
    } *stack = g_new0(struct visit, graph->routine->count + 2);
    uint32_t *slot = graph->order + graph->routine->count + 1;
    graph->nodes[0].seen = true;
    for (uint32_t depth = 1; depth;) {
        struct visit *top = &stack[depth - 1];
        struct successors next = successors_of(graph->routine, top->step);
        if (top->edge == next.count) {
            *--slot = stack[--depth].step;
            graph->count++;
            continue;
        }
        uint32_t to = successor(&next, top->edge++);
        if (!graph->nodes[to].seen) {
            graph->nodes[to].seen = true;
            stack[depth++] = (struct visit){to, 0};
        }
    }
    memmove(graph->order, slot, graph->count * sizeof *slot);
    for (uint32_t i = 0; i < graph->count; i++) {
        graph->nodes[graph->order[i]].rank = i;
    }
    g_free(stack);
}

// Walks back from the edges that return to a step, and deepens all that it passes.
static void mark_loop(struct graph *graph, uint32_t head, uint32_t *stack)
{
    uint32_t rank = graph->nodes[head].rank;
    stack[0] = head;
    for (uint32_t depth = 1, walked = 0; depth; walked++) {
        uint32_t step = stack[--depth];
        if (step == head && walked) {
            continue;
        }
        for (uint32_t e = graph->before.start[step]; e < graph->before.start[step + 1]; e++) {
            struct node *from = &graph->nodes[graph->before.from[e]];
            if (from->seen && from->rank >= rank && from->loop != head + 1 &&
                from->depth < UINT8_MAX) {
                from->loop = head + 1;
                from->depth++;
                stack[depth++] = graph->before.from[e];
            }
        }
    }
}

static void find_dead_ends(struct graph *graph)
{
    for (uint32_t i = graph->count; i-- > 0;) {
        const struct step *step = &graph->routine->steps[graph->order[i]];
        struct successors next = successors_of(graph->routine, graph->order[i]);
        bool goes_on = step->flow == FLOW_RETURN || step->flow == FLOW_TAIL;
        for (uint32_t n = 0; n < next.count; n++) {
            const struct node *to = &graph->nodes[successor(&next, n)];
            goes_on |= to->goes_on || to->rank <= i;
        }
        graph->nodes[graph->order[i]].goes_on = goes_on;
    }
}

static double edge_odds(const struct node *from, const struct node *to, const struct node *other)
{
    if (to->goes_on != other->goes_on) {
        return to->goes_on ? 1 : DEAD_END_ODDS;
    }
    bool ends_loop = to->depth < from->depth || other->depth < from->depth;
    return ends_loop && to->depth >= other->depth ? 1 : BRANCH_ODDS;
}

static void spread_odds(struct graph *graph)
{
    graph->nodes[0].odds = 1;
    for (uint32_t i = 0; i < graph->count; i++) {
        struct node *from = &graph->nodes[graph->order[i]];
        struct successors next = successors_of(graph->routine, graph->order[i]);
        from->odds = MIN(from->odds, 1);
        for (uint32_t n = 0; n < next.count; n++) {
            struct node *to = &graph->nodes[successor(&next, n)];
            double odds = next.count == 2
                              ? edge_odds(from, to, &graph->nodes[successor(&next, 1 - n)])
                              : 1 / sqrt(next.count);
            to->odds += to->rank > i ? from->odds * odds : 0;
        }
    }
}

// Sets each step's heat to its runs for one call.
static void weigh_steps(struct routine *routine)
{
    struct graph graph = {routine, predecessors_new(routine), g_new(uint32_t, routine->count + 1),
                          0, g_new0(struct node, routine->count + 1)};
    g_autofree uint32_t *stack = g_new(uint32_t, routine->count + 2);
    sort_steps(&graph);
    for (uint32_t i = 0; i < graph.count; i++) {
        mark_loop(&graph, graph.order[i], stack);
    }
    find_dead_ends(&graph);
    spread_odds(&graph);
    for (uint32_t i = 0; i < routine->count; i++) {
        const struct node *node = &graph.nodes[i];
        double trips = node->depth ? pow(LOOP_TRIPS, MIN(node->depth, DEEPEST_LOOP)) : 1;
        routine->steps[i].heat = (float)(node->odds * trips);
    }
    predecessors_free(&graph.before);
    g_free(graph.order);
    g_free(graph.nodes);
}

static void count_calls(struct analysis *analysis, double through_pointers)
{
    for (unsigned r = 0; r < analysis->routines->len; r++) {
        struct routine *routine = analysis_routine(analysis, r);
        routine->calls = routine->flags & ROUTINE_TAKEN ? through_pointers : !routine->callers->len;
    }
    analysis->unknown.calls = 0;
    for (unsigned r = analysis->routines->len; r-- > 0;) {
        struct routine *routine = analysis_routine(analysis, r);
        for (const struct step *step = routine->steps; step->item; step++) {
            if (step->callee == routine) {
                routine->calls *= LOOP_TRIPS * LOOP_TRIPS;
                break;
            }
        }
        routine->calls = CLAMP(routine->calls, DEAD_END_ODDS, MOST_CALLS);
        for (const struct step *step = routine->steps; step->item; step++) {
            if (step->callee && step->callee != routine) {
                step->callee->calls += routine->calls * step->heat;
            }
        }
    }
}

static double routine_work(const struct routine *routine)
{
    double work = 0;
    for (const struct step *step = routine->steps; step->item; step++) {
        work += step->heat;
    }
    return work;
}

void estimate_heat(struct analysis *analysis)
{
    double steps = 0;
    double taken = 1;
    for (unsigned r = 0; r < analysis->routines->len; r++) {
        struct routine *routine = analysis_routine(analysis, r);
        weigh_steps(routine);
        steps += routine->count;
        taken += !!(routine->flags & ROUTINE_TAKEN);
    }
    count_calls(analysis, 1);
    count_calls(analysis, 1 + analysis->unknown.calls / taken);
    double shares = 0;
    for (unsigned r = 0; r < analysis->routines->len; r++) {
        const struct routine *routine = analysis_routine(analysis, r);
        shares += pow(routine->calls * routine_work(routine), FLATTENING);
    }
    for (unsigned r = 0; r < analysis->routines->len; r++) {
        struct routine *routine = analysis_routine(analysis, r);
        double work = routine_work(routine);
        double scale = pow(routine->calls * work, FLATTENING) / shares * steps / work;
        for (struct step *step = routine->steps; step->item; step++) {
            step->heat *= (float)scale;
        }
    }
}

void seal_routines(struct analysis *analysis)
{
    for (unsigned r = 0; r < analysis->routines->len; r++) {
        for (const struct step *step = analysis_routine(analysis, r)->steps; step->item; step++) {
            item_set_heat(step->item, step->heat);
        }
    }
}
