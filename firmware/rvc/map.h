/* The address map's inner workings, inline because layout spends most of its time here.
 *
 * A block's tally holds the wide instructions before the block, and above that those in the
 * block's first half. So a look-up counts the bits of at most two words. Tallies are brought up
 * to date only as far as a look-up needs, which keeps a chain of changes linear. */
#ifndef RVC_MAP_H
#define RVC_MAP_H

#include "isa.h"
#include "rvc.h"

#define BLOCK_LENGTH 128U
#define TALLY_BITS 25

void rvc_map_tally_through(struct rvc_map *map, uint32_t last_block);

/* The number of set bits in each nibble. */
RV_INLINE uint32_t nibble_counts(uint32_t bits)
{
    bits -= bits >> 1 & 0x55555555U;
    return (bits & 0x33333333U) + (bits >> 2 & 0x33333333U);
}

RV_INLINE uint32_t nibble_sum(uint32_t nibbles)
{
    return ((nibbles & 0x0f0f0f0fU) + (nibbles >> 4 & 0x0f0f0f0fU)) * 0x01010101U >> 24;
}

RV_INLINE void map_widen(struct rvc_map *map, uint32_t index)
{
    uint32_t block = index / BLOCK_LENGTH;
    map->blocks[block].wide[index / 32 % 4] |= 1U << index % 32;
    if (map->tallied > block)
        map->tallied = block;
}

/* The instruction's block must be tallied. */
RV_INLINE uint32_t map_tallied_address(const struct rvc_map *map, uint32_t index)
{
    const struct rvc_map_block *block = &map->blocks[index / BLOCK_LENGTH];
    const uint32_t *word = &block->wide[index / 32 % 4];
    uint32_t nibbles = nibble_counts(*word & ~(~0U << index % 32));
    uint32_t wide = rv_bits(block->tally, TALLY_BITS - 1, 0);

    if (index & 32)
        nibbles += nibble_counts(word[-1]);
    if (index & 64)
        wide += block->tally >> TALLY_BITS;
    return 2 * (index + wide + nibble_sum(nibbles));
}

RV_INLINE void map_tally_for(struct rvc_map *map, uint32_t index)
{
    if (map->tallied <= index / BLOCK_LENGTH)
        rvc_map_tally_through(map, index / BLOCK_LENGTH);
}

#endif
