// A zone is a run of functions within which code may move or be shared. It never spans two
// sections, or a linker script's symbol: the two sides may be copied apart, or not both be mapped.
#ifndef SHRINK_ZONES_H
#define SHRINK_ZONES_H

#include "shrink/analysis.h"

// A zone is at most about this long, so that a jal reaches across two with room to spare.
constexpr uint32_t ZONE_SIZE_LIMIT = 256 * 1024;
constexpr uint32_t SAFE_JUMP_SPAN = 2 * ZONE_SIZE_LIMIT - 64 * 1024;

struct zone {
    struct analysis *analysis;
    GPtrArray *functions; // in layout order; the first stays first, and the last may be joined
    GHashTable *guests;   // the functions that are to follow each of those
};

// The visitor may reorder and add to the zone's functions.
typedef void zone_pass(struct zone *zone);
void for_each_zone(struct analysis *analysis, zone_pass *visit);

static inline struct function *zone_function(const struct zone *zone, unsigned index)
{
    return g_ptr_array_index(zone->functions, index);
}

static inline uint32_t function_end(const struct function *function)
{
    return function->last->address + item_size(function->last);
}

// Whether the function runs on into the next, or must stay next to it.
static inline bool is_joined(const struct function *function)
{
    return function->flags & FUNCTION_JOINED;
}

// Sets FUNCTION_JOINED wherever the analysis shows the need.
void join_functions(const struct analysis *analysis);

// The function's routine, if passes may edit it and make it share code with others.
static inline struct routine *editable_routine(const struct function *function)
{
    struct routine *routine = function->data;
    return routine && !(routine->flags & (ROUTINE_FIXED | ROUTINE_PORTABLE)) ? routine : nullptr;
}

static inline bool can_host(const struct function *function)
{
    return !is_joined(function) && (function->data || function->flags & FUNCTION_ADDED);
}

// Makes a function of one instruction, which follows `host` once the visit has ended.
struct function *zone_add(struct zone *zone, struct function *host, const char *kind, uint32_t word,
                          struct ref *ref);

#endif
