// Puts a jump to a far function within short reach of a group of its callers.
#include "shrink/passes.h"

struct call {
    struct item *item;
    const struct item *target;
    uint32_t target_address;
    float gain;
};

static int by_target(const void *one, const void *other)
{
    const struct call *a = one;
    const struct call *b = other;
    uint64_t first = (uint64_t)a->target_address << 32 | a->item->address;
    uint64_t second = (uint64_t)b->target_address << 32 | b->item->address;
    return (first > second) - (first < second);
}

static void list_calls(const struct function *function, GArray *calls)
{
    for (struct item *item = function->first; item; item = item->next) {
        const struct item *target = item_target(item);
        if (target && item->ref->kind == REF_JUMP && !item->ref->target.offset && item->size == 4 &&
            rv_rd(item->word) <= RV_RA && target->function != function &&
            jump_span(item, target) <= SAFE_JUMP_SPAN) {
            struct call call = {item, target, target->address,
                                2 - instruction_price(item_heat(item))};
            g_array_append_vals(calls, &call, call.gain > 0);
        }
    }
}

// The last host that is in short reach of an address, or failing that the first of all.
static struct function *host_ahead(const GPtrArray *hosts, int64_t address)
{
    unsigned low = 0;
    for (unsigned high = hosts->len - 1; low < high;) {
        unsigned middle = high - (high - low) / 2;
        if ((int64_t)function_end(g_ptr_array_index(hosts, middle)) <= address + SHORT_JUMP_REACH) {
            low = middle;
        } else {
            high = middle - 1;
        }
    }
    return g_ptr_array_index(hosts, low);
}

struct cover {
    float gain; // the most that stubs can gain for the calls from this one on
    unsigned end;
    struct function *host; // of a stub for the calls from this one up to `end`, or nullptr
};

// Chooses the best set of stubs for the calls to one target, by dynamic programming.
static void serve_target(struct zone *zone, const GPtrArray *hosts, const struct call *calls,
                         unsigned count)
{
    g_autofree struct cover *covers = g_new0(struct cover, count + 1);
    for (unsigned i = count; i-- > 0;) {
        struct cover cover = {-4, i, host_ahead(hosts, calls[i].item->address)};
        while (cover.end < count && llabs(calls[cover.end].item->address -
                                          (int64_t)function_end(cover.host)) <= SHORT_JUMP_REACH) {
            cover.gain += calls[cover.end++].gain;
        }
        cover.gain += covers[cover.end].gain;
        covers[i] = cover.gain > covers[i + 1].gain
                        ? cover
                        : (struct cover){covers[i + 1].gain, i + 1, nullptr};
    }
    struct program *program = zone->analysis->program;
    for (unsigned i = 0; i < count; i = covers[i].end) {
        if (!covers[i].host) {
            continue;
        }
        struct ref *ref = ref_copy(program, calls[i].item->ref);
        ref->scratch = RV_ZERO;
        struct function *stub = zone_add(zone, covers[i].host, "stub", make_jal(RV_ZERO), ref);
        for (const struct call *call = calls + i; call < calls + covers[i].end; call++) {
            item_set(call->item, call->item->word, ref_new(program, REF_JUMP, stub->first));
        }
    }
}

void add_stubs(struct zone *zone)
{
    g_autoptr(GArray) calls = g_array_new(false, false, sizeof(struct call));
    g_autoptr(GPtrArray) hosts = g_ptr_array_new();
    for (unsigned i = 0; i < zone->functions->len; i++) {
        struct function *function = zone_function(zone, i);
        if (editable_routine(function) || function->flags & FUNCTION_ADDED) {
            list_calls(function, calls);
        }
        if (can_host(function)) {
            g_ptr_array_add(hosts, function);
        }
    }
    g_array_sort(calls, by_target);
    const struct call *call = (const struct call *)calls->data;
    for (unsigned start = 0, end = 0; hosts->len && start < calls->len; start = end) {
        while (end < calls->len && call[end].target == call[start].target) {
            end++;
        }
        serve_target(zone, hosts, call + start, end - start);
    }
}
