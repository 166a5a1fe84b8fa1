#include "map.h"

void rvc_map_init(struct rvc_map *map, struct rvc_map_block *blocks, uint32_t count)
{
    uint32_t i;

    map->blocks = blocks;
    map->count = count;
    map->tallied = 0;
    for (i = 0; i < RVC_MAP_BLOCKS(count); i++)
        blocks[i].wide[0] = blocks[i].wide[1] = blocks[i].wide[2] = blocks[i].wide[3] = 0;
}

void rvc_map_widen(struct rvc_map *map, uint32_t index)
{
    map_mark(map->blocks, index);
    if (map->tallied > index / BLOCK_LENGTH)
        map->tallied = index / BLOCK_LENGTH;
}

void rvc_map_tally_through(struct rvc_map *map, uint32_t last_block)
{
    for (; map->tallied <= last_block; map->tallied++) {
        struct rvc_map_block *block = &map->blocks[map->tallied];
        uint32_t before = count_ones(block->wide[0]);

        if (map->tallied > 0)
            before += rv_bits(block[-1].tally, TALLY_BITS - 1, 0) +
                      (block[-1].tally >> TALLY_BITS) + count_ones(block[-1].wide[3]);
        block->tally =
            (count_ones(block->wide[1]) + count_ones(block->wide[2])) << TALLY_BITS | before;
    }
}

uint32_t rvc_map_address(struct rvc_map *map, uint32_t index)
{
    map_tally_for(map, index);
    return 2 * map_halves_before(map->blocks, index);
}

uint32_t rvc_map_index(struct rvc_map *map, uint32_t address)
{
    uint32_t low = address / 4 < map->count ? address / 4 : map->count;
    uint32_t high = address / 2 < map->count ? address / 2 : map->count;

    while (low < high) {
        uint32_t middle = high - (high - low) / 2;
        if (rvc_map_address(map, middle) <= address)
            low = middle;
        else
            high = middle - 1;
    }
    return low;
}
