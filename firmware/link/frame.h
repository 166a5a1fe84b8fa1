// Frames on the wire: FLAG, a body and its CRC-32, FLAG. docs/protocol.md has the bytes.
#ifndef LINK_FRAME_H
#define LINK_FRAME_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

// Neither occurs in UTF-8, so typed text is never taken for a frame.
#define FRAME_FLAG 0xc0U
#define FRAME_ESCAPE 0xc1U

#define FRAME_BODY_MAX 252U
#define FRAME_CRC_SIZE 4U

struct frame_reader {
    uint8_t bytes[FRAME_BODY_MAX + FRAME_CRC_SIZE];
    uint32_t crc;
    uint16_t length; // one more than fits, once it has overflowed
    bool escaped;
};

// Takes one byte from the wire. Returns the size of the body, now in `bytes`, if it ends a whole
// frame, and otherwise 0. A zeroed reader is ready.
size_t frame_read(struct frame_reader *reader, uint8_t byte);

#define FRAME_HEAD_MAX 8U

// A body is a head, then a span of a ring, which is not copied.
struct frame_writer {
    uint8_t head[FRAME_HEAD_MAX];
    const uint8_t *ring;
    uint32_t crc;
    uint16_t ring_mask, ring_at;
    uint16_t head_size, body_size;
    uint16_t position; // in the body and CRC
    uint8_t escaped;   // the byte that is due after an escape, or 0
    uint8_t state;
};

// Fill in `head` first, and the ring's fields if `ring_size` is not 0.
void frame_start(struct frame_writer *writer, size_t head_size, size_t ring_size);

// The next byte for the wire, or -1 when the frame is over. A zeroed writer has none.
int frame_write(struct frame_writer *writer);

#endif
