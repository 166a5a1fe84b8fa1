/* The address map's inner workings, inline because layout spends most of its time here.
 *
 * A block's tally holds the wide instructions before the end of its first word, and above that
 * those in its two middle words. Every word thus touches a known count, and a look-up counts the
 * bits of just one. Tallies are brought up to date only as far as a look-up needs, which keeps a
 * chain of changes linear. */
#ifndef RVC_MAP_H
#define RVC_MAP_H

#include "isa.h"
#include "rvc.h"

#define BLOCK_LENGTH 128U
#define TALLY_BITS 25

void rvc_map_tally_through(struct rvc_map *map, uint32_t last_block);

RV_INLINE uint32_t count_ones(uint32_t bits)
{
    bits -= bits >> 1 & 0x55555555U;
    bits = (bits & 0x33333333U) + (bits >> 2 & 0x33333333U);
    return ((bits + (bits >> 4)) & 0x0f0f0f0fU) * 0x01010101U >> 24;
}

/* Only while nothing is tallied, as when the map is new. */
RV_INLINE void map_mark(struct rvc_map_block *blocks, uint32_t index)
{
    blocks[index / BLOCK_LENGTH].wide[index / 32 % 4] |= 1U << index % 32;
}

/* The instruction's block must be tallied. */
RV_INLINE uint32_t map_halves_before(const struct rvc_map_block *blocks, uint32_t index)
{
    const struct rvc_map_block *block = &blocks[index / BLOCK_LENGTH];
    uint32_t word = block->wide[index / 32 % 4];
    uint32_t halves = index + rv_bits(block->tally, TALLY_BITS - 1, 0);

    if (index & 64)
        halves += block->tally >> TALLY_BITS;
    if (index & 32)
        return halves + count_ones(word << 1 << (~index % 32));
    return halves - count_ones(word >> index % 32);
}

RV_INLINE void map_tally_for(struct rvc_map *map, uint32_t index)
{
    if (map->tallied <= index / BLOCK_LENGTH)
        rvc_map_tally_through(map, index / BLOCK_LENGTH);
}

#endif
