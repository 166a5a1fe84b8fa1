#include "shrink/text.h"

#include "shrink/passes.h"

constexpr uint32_t LONGEST_REGION = 12;

// How many steps the shortest region that starts with this branch has, or 0.
static uint32_t region_length(const struct routine *routine, const struct predecessors *before,
                              uint32_t first)
{
    uint32_t end = first + 1;
    for (uint32_t i = first; i < end; i++) {
        const struct step *step = &routine->steps[i];
        bool branches = step->flow == FLOW_BRANCH || step->flow == FLOW_JUMP;
        if (end - first > LONGEST_REGION || !step->reached ||
            (branches ? step->target <= i || step->uses & REG(RV_RA) : !is_plain_step(step))) {
            return 0;
        }
        end = branches ? MAX(end, step->target) : end;
    }
    for (uint32_t e = before->start[first + 1]; e < before->start[end]; e++) {
        if (before->from[e] < first || before->from[e] >= end) {
            return 0;
        }
    }
    return end - first > 1 ? end - first : 0;
}

static void close_region(struct step *steps, struct region region, bool has_other_ways)
{
    for (struct step *step = steps + 1; step < steps + region.count; step++) {
        steps->uses |= step->uses | step->defs; // it may also leave them as they are
        steps->defs |= step->defs;
        *step = (struct step){};
    }
    steps->flow = FLOW_NEXT;
    steps->operands.effect = EFFECT_ORDERED;
    steps->live_out = region.steps[region.count].live_in;
    steps[region.count].label = has_other_ways;
}

static void add_routine(GArray *steps, GArray *regions, const struct routine *routine)
{
    uint32_t base = steps->len;
    g_array_append_vals(steps, routine->steps, routine->count);
    g_array_set_size(regions, steps->len);
    struct predecessors before = predecessors_new(routine);
    for (uint32_t i = 0; i < routine->count; i++) {
        uint32_t count =
            routine->steps[i].flow == FLOW_BRANCH ? region_length(routine, &before, i) : 0;
        if (!count || i + count == routine->count) {
            continue;
        }
        bool has_other_ways = false;
        for (uint32_t e = before.start[i + count]; e < before.start[i + count + 1]; e++) {
            has_other_ways |= before.from[e] < i || before.from[e] >= i + count;
        }
        struct region region = {&routine->steps[i], i, count};
        g_array_index(regions, struct region, base + i) = region;
        close_region(&g_array_index(steps, struct step, base + i), region, has_other_ways);
        i += count - 1;
    }
    predecessors_free(&before);
}

void text_open_regions(struct text *text)
{
    for (uint32_t i = 0; i < text->count; i++) {
        struct region region = text->regions[i];
        if (!region.count) {
            continue;
        }
        bool label = text->steps[i].label;
        regset live = text->steps[i].live_out; // more may be, now that steps have sunk past it
        for (uint32_t n = 0; n < region.count; n++) {
            text->steps[i + n] = region.steps[n];
            text->steps[i + n].live_out |= live;
        }
        text->steps[i].label = label;
        text->steps[i + region.count].label = true;
        text->regions[i].count = 0;
    }
}

uint32_t text_size(const struct text *text, uint32_t index)
{
    uint32_t size = 0;
    for (uint32_t n = 0; n < text_length(text, index); n++) {
        size += text_item(text, index, n)->size;
    }
    return size;
}

struct text text_new(const struct zone *zone)
{
    GArray *steps = g_array_new(false, false, sizeof(struct step));
    GArray *regions = g_array_new(false, true, sizeof(struct region));
    struct text text = {.gaps = g_array_new(false, false, sizeof(struct gap))};
    for (unsigned i = 0; i < zone->functions->len; i++) {
        struct function *function = zone_function(zone, i);
        const struct routine *routine = editable_routine(function);
        if (routine) {
            add_routine(steps, regions, routine);
        }
        if (can_host(function)) {
            struct gap gap = {function, steps->len, function_end(function)};
            g_array_append_val(text.gaps, gap);
        }
    }
    text.count = steps->len;
    text.steps = (struct step *)g_array_free(steps, false);
    text.regions = (struct region *)g_array_free(regions, false);
    text.growth = g_new0(int32_t, text.count + 2);
    text.addresses = g_new(uint32_t, text.count);
    for (uint32_t i = 0; i < text.count; i++) {
        for (uint32_t n = 0; text.steps[i].item && n < text_length(&text, i); n++) {
            text.addresses[i + n] = text_item(&text, i, n)->address;
        }
    }
    return text;
}

void text_free(struct text *text)
{
    g_free(text->steps);
    g_free(text->addresses);
    g_free(text->growth);
    g_free(text->regions);
    g_array_unref(text->gaps);
}

void text_shift(struct text *text, uint32_t index, int32_t bytes)
{
    for (uint32_t node = index + 1; node <= text->count + 1; node += node & -node) {
        text->growth[node] += bytes;
    }
}

static int32_t shift_at(const struct text *text, uint32_t index)
{
    int32_t bytes = 0;
    for (uint32_t node = index + 1; node; node &= node - 1) {
        bytes += text->growth[node];
    }
    return bytes;
}

uint32_t text_address(const struct text *text, uint32_t index)
{
    return text->addresses[index] + shift_at(text, index);
}

uint32_t gap_address(const struct text *text, const struct gap *gap)
{
    return gap->address + shift_at(text, gap->index);
}

const struct gap *text_gap_ahead(const struct text *text, uint32_t address)
{
    const struct gap *gaps = (const struct gap *)text->gaps->data;
    uint32_t low = 0;
    for (uint32_t high = text->gaps->len - 1; low < high;) {
        uint32_t middle = high - (high - low) / 2;
        if ((int32_t)(gap_address(text, &gaps[middle]) - address) <= SHORT_JUMP_REACH) {
            low = middle;
        } else {
            high = middle - 1;
        }
    }
    return &gaps[low];
}
