// A queue of bytes. Its size is a power of two, and its indices run free.
#ifndef LINK_RING_H
#define LINK_RING_H

#include <stdint.h>

struct ring {
    uint8_t *bytes;
    uint16_t size;
    uint16_t start, end;
};

static inline uint16_t ring_used(const struct ring *ring)
{
    return (uint16_t)(ring->end - ring->start);
}

static inline uint16_t ring_room(const struct ring *ring)
{
    return (uint16_t)(ring->size - ring_used(ring));
}

static inline void ring_put(struct ring *ring, uint8_t byte)
{
    ring->bytes[ring->end++ & (ring->size - 1)] = byte;
}

static inline uint8_t ring_take(struct ring *ring)
{
    return ring->bytes[ring->start++ & (ring->size - 1)];
}

#endif
