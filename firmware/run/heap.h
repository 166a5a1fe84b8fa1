// A program's heap, which grows from the end of its image towards its stack. All that it hands
// out is zero. As in Venus, freeing leaves a block's bytes alone, and a bad free does no harm.
#ifndef RUN_HEAP_H
#define RUN_HEAP_H

#include "loader/guest.h"

struct heap {
    struct guest *guest; // its heap_end is the break
    uint32_t first;      // the chain of blocks; 0 until the first is made
    uint32_t end;        // room for the next header, after the last block
    uint32_t rover;      // where the next search starts
    uint32_t free_bytes;
    uint32_t live_blocks;
};

enum block_state {
    BLOCK_INVALID,
    BLOCK_LIVE,
    BLOCK_FREE,
    BLOCK_GAP // what sbrk gave out between two blocks
};

void heap_init(struct heap *heap, struct guest *guest);

// How far the break may still move.
uint32_t heap_room(const struct heap *heap);

// Whether the stack has at some time grown down to the break.
bool heap_met_stack(const struct heap *heap);

// Each returns 0 if there is no room. The checker is told that the new bytes are off limits.
uint32_t heap_grow(struct heap *heap, uint32_t size);
uint32_t heap_allocate(struct heap *heap, uint32_t size);

// Both take any address. Only a live block is freed.
enum block_state heap_block(const struct heap *heap, uint32_t address, uint32_t *size);
enum block_state heap_free(struct heap *heap, uint32_t address);

#endif
