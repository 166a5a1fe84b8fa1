#include "shrink/zones.h"

static uint32_t function_size(const struct function *function)
{
    return function_end(function) - function->first->address;
}

static void append_zone(struct zone *zone, GPtrArray *order)
{
    for (unsigned i = 0; i < zone->functions->len; i++) {
        g_ptr_array_add(order, zone_function(zone, i));
        GPtrArray *guests = g_hash_table_lookup(zone->guests, zone_function(zone, i));
        if (guests) {
            g_ptr_array_extend(order, guests, nullptr, nullptr);
        }
    }
    g_ptr_array_set_size(zone->functions, 0);
    g_hash_table_remove_all(zone->guests);
}

static void visit_area(struct zone *zone, struct area *area, zone_pass *visit)
{
    g_autoptr(GPtrArray) before = g_ptr_array_new();
    g_autoptr(GPtrArray) after = g_ptr_array_new();
    g_ptr_array_extend(before, area->functions, nullptr, nullptr);
    const struct function *previous = nullptr;
    uint32_t size = 0;
    for (unsigned i = 0; i < before->len; i++) {
        struct function *function = g_ptr_array_index(before, i);
        if (function->flags & FUNCTION_REMOVED) {
            g_ptr_array_add(after, function);
            continue;
        }
        size += function_size(function);
        bool is_full = size > ZONE_SIZE_LIMIT && previous && !is_joined(previous);
        if (previous && (function->flags & FUNCTION_FENCE || is_full)) {
            // A longer one is a single block that cannot be split.
            if (size - function_size(function) <= ZONE_SIZE_LIMIT + ZONE_SIZE_LIMIT / 8) {
                visit(zone);
            }
            append_zone(zone, after);
            size = function_size(function);
        }
        g_ptr_array_add(zone->functions, function);
        previous = function;
    }
    append_zone(zone, after); // the fence at the area's end
    g_ptr_array_set_size(area->functions, 0);
    g_ptr_array_extend(area->functions, after, nullptr, nullptr);
}

void for_each_zone(struct analysis *analysis, zone_pass *visit)
{
    g_autoptr(GPtrArray) functions = g_ptr_array_new();
    g_autoptr(GHashTable) guests =
        g_hash_table_new_full(nullptr, nullptr, nullptr, (GDestroyNotify)g_ptr_array_unref);
    struct zone zone = {analysis, functions, guests};
    for (unsigned a = 0; a < analysis->program->areas->len; a++) {
        struct area *area = program_area(analysis->program, a);
        if (area->has_code && !area->spared) {
            visit_area(&zone, area, visit);
        }
    }
}

struct function *zone_add(struct zone *zone, struct function *host, const char *kind, uint32_t word,
                          struct ref *ref)
{
    unsigned position = host->area->functions->len - 1;
    g_autofree char *name = g_strdup_printf("__halfword_%s_%u", kind, position);
    struct function *function =
        function_add(zone->analysis->program, host->area, position, name, word, ref);
    function->first->address = function_end(host);
    GPtrArray *guests = g_hash_table_lookup(zone->guests, host);
    if (!guests) {
        guests = g_ptr_array_new();
        g_hash_table_insert(zone->guests, host, guests);
    }
    g_ptr_array_add(guests, function);
    return function;
}

// The addresses between which nothing may be put, for the sake of one function.
static void find_ties(const struct function *function, uint32_t *low, uint32_t *high)
{
    *low = *high = function->first->address;
    const struct routine *routine = function->data;
    // The address of the next function may serve as the end of one that is copied.
    bool is_measured = routine && routine->flags & ROUTINE_PORTABLE && routine->next &&
                       routine->next->flags & ROUTINE_TAKEN;
    // One that seems to end in a call with no way back might run on into a function that has none.
    bool may_run_on = routine && routine->steps[routine->count].reached && routine->next &&
                      !(routine->next->flags & ROUTINE_RETURNS);
    if (is_measured || may_run_on || (routine && routine->flags & ROUTINE_RUNS_ON)) {
        *high = routine->next ? routine->next->function->first->address : *low + 1;
    }
    for (const struct item *item = function->first; routine && item; item = item->next) {
        const struct item *target = item_target(item);
        bool cannot_grow = target && (item->ref->kind == REF_BRANCH ||
                                      (item->flags & ITEM_PINNED && item->size == 2));
        if (cannot_grow && target->function->area == function->area) {
            *low = MIN(*low, target->function->first->address);
            *high = MAX(*high, target->function->first->address);
        }
    }
}

static void join_area(const struct area *area)
{
    g_autoptr(GPtrArray) open = g_ptr_array_new(); // those before this one, not joined so far
    uint32_t reach = 0;
    for (unsigned i = 0; i < area->functions->len; i++) {
        struct function *function = area_function(area, i);
        if (function->flags & FUNCTION_REMOVED) {
            continue;
        }
        uint32_t low = 0;
        uint32_t high = 0;
        find_ties(function, &low, &high);
        reach = MAX(reach, high);
        while (open->len && low < function->first->address) {
            struct function *earlier = g_ptr_array_index(open, open->len - 1);
            if (earlier->first->address < low) {
                break;
            }
            earlier->flags |= FUNCTION_JOINED;
            g_ptr_array_set_size(open, (int)open->len - 1);
        }
        // Data, and code that nobody has described, may count on what lies next to it.
        bool is_unknown = i + 1 < area->functions->len &&
                          function->flags & area_function(area, i + 1)->flags & FUNCTION_OPAQUE;
        if (reach > function->first->address || is_unknown) {
            function->flags |= FUNCTION_JOINED;
        } else {
            g_ptr_array_add(open, function);
        }
    }
}

void join_functions(const struct analysis *analysis)
{
    for (unsigned a = 0; a < analysis->program->areas->len; a++) {
        join_area(program_area(analysis->program, a));
    }
}
