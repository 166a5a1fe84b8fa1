#include "image/map.h"

static const struct span *old_span(const struct section_map *map, uint32_t position)
{
    return &map->spans[map->by_old[position]];
}

uint32_t map_search(const struct section_map *map, uint32_t old_address)
{
    uint32_t low = 0, high = map->old_count;
    while (low < high) {
        uint32_t middle = low + (high - low) / 2;
        const struct span *span = old_span(map, middle);
        if ((uint64_t)span->old_address + span->old_size > old_address)
            high = middle;
        else
            low = middle + 1;
    }
    return low;
}

// Addresses outside a section keep their distance from its nearer end.
static uint32_t outside(const struct section_map *map, uint32_t old_address)
{
    uint32_t moved = old_address - map->old_address + map->new_address;
    return old_address < map->old_address ? moved : moved - map->old_size + map->new_size;
}

static uint32_t within(const struct span *span, uint32_t old_address)
{
    uint32_t offset = old_address - span->old_address;
    return span->new_address + (offset < span->new_size ? offset : span->new_size);
}

uint32_t map_start(const struct address_map *map, uint32_t section, uint32_t old_address)
{
    if (section >= map->section_count)
        return old_address;
    const struct section_map *own = &map->sections[section];
    if (!own->spans)
        return old_address - own->old_address + own->new_address;
    if (old_address - own->old_address >= own->old_size)
        return outside(own, old_address);
    uint32_t position = map_search(own, old_address);
    if (position == own->old_count)
        return own->new_address + own->new_size;
    const struct span *span = old_span(own, position);
    return old_address < span->old_address ? span->new_address : within(span, old_address);
}

uint32_t map_end(const struct address_map *map, uint32_t section, uint32_t old_address)
{
    if (section >= map->section_count || !map->sections[section].spans)
        return map_start(map, section, old_address);
    const struct section_map *own = &map->sections[section];
    if (old_address - own->old_address > own->old_size)
        return outside(own, old_address);
    uint32_t position = map_search(own, old_address);
    if (position < own->old_count && old_span(own, position)->old_address < old_address)
        return within(old_span(own, position), old_address);
    if (position == 0)
        return own->new_address;
    return old_span(own, position - 1)->new_address + old_span(own, position - 1)->new_size;
}
