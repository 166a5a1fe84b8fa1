#include "debug/remap/places.h"

static int compare(const void *a, const void *b, void *image)
{
    const struct section *sections = ((const struct image *)image)->sections;
    uint32_t left = sections[*(const uint32_t *)a].header.sh_addr;
    uint32_t right = sections[*(const uint32_t *)b].header.sh_addr;
    return (left > right) - (left < right);
}

struct places places_open(const struct image *image)
{
    struct places places = {g_array_new(false, false, sizeof(uint32_t)),
                            g_array_new(false, false, sizeof(uint32_t)), image};
    for (uint32_t i = 1; image->executable && i < image->section_count; i++) {
        if (image->sections[i].header.sh_flags & SHF_ALLOC && section_room(&image->sections[i])) {
            g_array_append_val(places.sections, i);
        }
    }
    g_array_sort_with_data(places.sections, compare, (void *)image);
    for (unsigned i = 0; i < places.sections->len; i++) {
        const struct section *section =
            &image->sections[g_array_index(places.sections, uint32_t, i)];
        g_array_append_val(places.starts, section->header.sh_addr);
    }
    return places;
}

void places_close(struct places *places)
{
    g_array_unref(places->starts);
    g_array_unref(places->sections);
}

// The nearest section that starts at or before an address, or the one before that; or 0.
static uint32_t nearest(const struct places *places, uint32_t address, unsigned passed_over)
{
    uint32_t count = count_below(places->starts, (uint64_t)address + 1);
    return count > passed_over ? g_array_index(places->sections, uint32_t, count - 1 - passed_over)
                               : 0;
}

struct point places_find(const struct places *places, uint32_t address)
{
    uint32_t section = nearest(places, address, 0);
    return (struct point){section_spans(&places->image->sections[section], address) ? section : 0,
                          address};
}

bool places_ambiguous(const struct places *places, uint32_t address)
{
    uint32_t other = nearest(places, address, 1);
    const Elf32_Shdr *header = &places->image->sections[other].header;
    return other && header->sh_flags & SHF_EXECINSTR && address - header->sh_addr < header->sh_size;
}

uint32_t count_below(const GArray *numbers, uint64_t limit)
{
    uint32_t low = 0, high = numbers->len;
    while (low < high) {
        uint32_t middle = low + (high - low) / 2;
        if (g_array_index(numbers, uint32_t, middle) < limit) {
            low = middle + 1;
        } else {
            high = middle;
        }
    }
    return low;
}
