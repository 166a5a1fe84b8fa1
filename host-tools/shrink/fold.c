// Keeps one of each set of identical functions, unless their addresses could be compared.
#include "shrink/passes.h"

// The step that an instruction refers to within its own function, or -1.
static int64_t inner_target(const struct item *item)
{
    const struct item *target = item_target(item);
    return target && target->function == item->function ? (int64_t)target->mark : -1;
}

static unsigned function_hash(const void *key)
{
    unsigned hash = 0;
    for (const struct item *item = ((const struct function *)key)->first; item; item = item->next) {
        hash = hash * 31 + (inner_target(item) < 0 ? instruction_hash(item) : inner_target(item));
    }
    return hash;
}

static gboolean same_function(const void *one, const void *other)
{
    const struct item *a = ((const struct function *)one)->first;
    const struct item *b = ((const struct function *)other)->first;
    for (; a && b && inner_target(a) == inner_target(b); a = a->next, b = b->next) {
        bool same = inner_target(a) < 0 ? same_instruction(a, b)
                                        : significant_bits(a) == significant_bits(b) &&
                                              a->ref->kind == b->ref->kind &&
                                              a->ref->target.offset == b->ref->target.offset;
        if (!same) {
            return false;
        }
    }
    return !a && !b;
}

static bool may_go(const struct zone *zone, unsigned index)
{
    const struct function *function = zone_function(zone, index);
    return index > 0 && !is_joined(zone_function(zone, index - 1)) &&
           !(function->first->flags & ITEM_TAKEN) && function->align.log <= 2 &&
           place_item(zone->analysis->program->entry) != function->first;
}

// Those that must stay come first, so that the others find them.
static bool fold_once(struct zone *zone)
{
    g_autoptr(GHashTable) kept = g_hash_table_new(function_hash, same_function);
    g_autoptr(GPtrArray) pairs = g_ptr_array_new();
    for (unsigned turn = 0; turn < 2 * zone->functions->len; turn++) {
        unsigned i = turn % zone->functions->len;
        struct function *function = zone_function(zone, i);
        const struct routine *routine = function->first ? editable_routine(function) : nullptr;
        if (!routine || routine->cases->len || is_joined(function) ||
            may_go(zone, i) != (turn != i)) {
            continue;
        }
        struct function *twin = g_hash_table_lookup(kept, function);
        if (!twin) {
            g_hash_table_add(kept, function);
        } else if (turn != i) {
            g_ptr_array_add(pairs, function);
            g_ptr_array_add(pairs, twin);
        }
    }
    for (unsigned i = 0; i < pairs->len; i += 2) {
        function_remove(g_ptr_array_index(pairs, i), g_ptr_array_index(pairs, i + 1));
    }
    return pairs->len > 0;
}

// Folding two functions may make their callers identical.
void fold_functions(struct zone *zone)
{
    constexpr unsigned MOST_ROUNDS = 4;
    for (unsigned round = 0; round < MOST_ROUNDS && fold_once(zone); round++) {
    }
}
