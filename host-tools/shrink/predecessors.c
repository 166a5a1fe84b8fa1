// The control flow of a routine, backwards.
#include "shrink/analysis.h"

struct predecessors predecessors_new(const struct routine *routine)
{
    uint32_t *start = g_new0(uint32_t, routine->count + 3);
    for (uint32_t i = 0; i < routine->count; i++) {
        struct successors next = successors_of(routine, i);
        for (uint32_t n = 0; n < next.count; n++) {
            start[successor(&next, n) + 2]++;
        }
    }
    for (uint32_t i = 2; i < routine->count + 3; i++) {
        start[i] += start[i - 1];
    }
    uint32_t *from = g_new(uint32_t, start[routine->count + 2] + 1);
    for (uint32_t i = 0; i < routine->count; i++) {
        struct successors next = successors_of(routine, i);
        for (uint32_t n = 0; n < next.count; n++) {
            from[start[successor(&next, n) + 1]++] = i;
        }
    }
    return (struct predecessors){start, from};
}

void predecessors_free(struct predecessors *predecessors)
{
    g_free(predecessors->start);
    g_free(predecessors->from);
}
