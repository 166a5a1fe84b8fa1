// Orders the functions of a zone so that calls reach with c.jal and c.j.
#include "shrink/arrange.h"
#include "shrink/passes.h"

// A run of joined functions.
struct piece {
    uint32_t first, count;
    uint32_t address;
};

// Moving either end of a very long jump could put it out of reach, or cost it an auipc.
static bool is_delicate(const struct item *item, const struct item *target)
{
    return jump_span(item, target) > SAFE_JUMP_SPAN && item->size <= 4;
}

static const struct item *jump_target(const struct item *item)
{
    bool jumps = item->kind == ITEM_INSTRUCTION && item->ref && item->ref->kind == REF_JUMP;
    return jumps ? place_item(item->ref->target) : nullptr;
}

void anchor_far_jumps(struct analysis *analysis)
{
    for (unsigned r = 0; r < analysis->routines->len; r++) {
        struct function *function = analysis_routine(analysis, r)->function;
        for (const struct item *item = function->first; item; item = item->next) {
            const struct item *target = jump_target(item);
            // An absolute target is as far as can be.
            if (target ? is_delicate(item, target)
                       : item->kind == ITEM_INSTRUCTION && item->ref &&
                             item->ref->kind == REF_JUMP && item->size <= 4) {
                function->flags |= FUNCTION_FENCE;
                (target ? target->function : function)->flags |= FUNCTION_FENCE;
            }
        }
    }
}

static void link_function(const struct function *function, GHashTable *numbers,
                          const struct piece *pieces, GArray *links)
{
    uint32_t from = GPOINTER_TO_UINT(g_hash_table_lookup(numbers, function)) - 1;
    for (const struct item *item = function->first; item; item = item->next) {
        const struct item *target = jump_target(item);
        uint32_t number =
            target ? GPOINTER_TO_UINT(g_hash_table_lookup(numbers, target->function)) : 0;
        uint32_t to = number - 1;
        if (number && to != from && rv_rd(item->word) <= RV_RA && !(item->flags & ITEM_PINNED)) {
            struct link link = {from,
                                to,
                                (int32_t)(item->address - pieces[from].address),
                                (int32_t)(target->address - pieces[to].address),
                                SHORT_JUMP_REACH,
                                2};
            g_array_append_val(links, link);
        }
    }
}

void order_functions(struct zone *zone)
{
    unsigned length = zone->functions->len;
    g_autofree struct piece *pieces = g_new0(struct piece, length + 1);
    g_autofree uint32_t *sizes = g_new0(uint32_t, length + 1);
    g_autoptr(GHashTable) numbers = g_hash_table_new(nullptr, nullptr); // 1 + each one's piece
    uint32_t count = 0;
    for (unsigned i = 0; i < length; i++) {
        struct function *function = zone_function(zone, i);
        if (i == 0 || !is_joined(zone_function(zone, i - 1))) {
            pieces[count++] = (struct piece){i, 0, function->first->address};
        }
        pieces[count - 1].count++;
        sizes[count - 1] = function_end(function) - pieces[count - 1].address;
        g_hash_table_insert(numbers, function, GUINT_TO_POINTER(count));
    }
    count += !is_joined(zone_function(zone, length - 1)); // an empty piece, to stay last
    g_autoptr(GArray) links = g_array_new(false, false, sizeof(struct link));
    for (unsigned i = 0; i < length; i++) {
        link_function(zone_function(zone, i), numbers, pieces, links);
    }
    g_autofree uint32_t *order = g_new(uint32_t, count);
    arrange(sizes, count, links, order);
    g_autoptr(GPtrArray) before = g_ptr_array_copy(zone->functions, nullptr, nullptr);
    g_ptr_array_set_size(zone->functions, 0);
    for (uint32_t i = 0; i < count; i++) {
        for (uint32_t n = 0; n < pieces[order[i]].count; n++) {
            g_ptr_array_add(zone->functions, g_ptr_array_index(before, pieces[order[i]].first + n));
        }
    }
}
