#include "shrink/text.h"

#include "shrink/passes.h"

struct text text_new(const struct zone *zone)
{
    GArray *steps = g_array_new(false, false, sizeof(struct step));
    struct text text = {.gaps = g_array_new(false, false, sizeof(struct gap))};
    for (unsigned i = 0; i < zone->functions->len; i++) {
        struct function *function = zone_function(zone, i);
        const struct routine *routine = editable_routine(function);
        if (routine) {
            g_array_append_vals(steps, routine->steps, routine->count);
        }
        if (can_host(function)) {
            struct gap gap = {function, steps->len, function_end(function)};
            g_array_append_val(text.gaps, gap);
        }
    }
    text.count = steps->len;
    text.steps = (struct step *)g_array_free(steps, false);
    text.growth = g_new0(int32_t, text.count + 2);
    text.addresses = g_new(uint32_t, text.count);
    for (uint32_t i = 0; i < text.count; i++) {
        text.addresses[i] = text.steps[i].item->address;
    }
    return text;
}

void text_free(struct text *text)
{
    g_free(text->steps);
    g_free(text->addresses);
    g_free(text->growth);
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
