#include "link/frame.h"

#define ESCAPE_TOGGLE 0x20U

// zlib's CRC-32, kept inverted so that it starts at 0. Over a body and its own CRC, it gives this.
#define CRC_POLYNOMIAL 0xedb88320U
#define CRC_RESIDUE 0x2144df1cU

enum writer_state {
    IDLE,
    OPENING,
    INSIDE
};

// Bit by bit: a table would cost RAM, or hundreds of cycles a read in flash.
static uint32_t crc_add(uint32_t crc, uint8_t byte)
{
    crc = ~crc ^ byte;
#pragma GCC unroll 8
    for (int bit = 0; bit < 8; bit++)
        crc = crc >> 1 ^ (crc & 1) * CRC_POLYNOMIAL;
    return ~crc;
}

size_t frame_read(struct frame_reader *reader, uint8_t byte)
{
    if (byte == FRAME_FLAG) {
        size_t length = reader->length;
        bool whole =
            length > FRAME_CRC_SIZE && length <= sizeof reader->bytes && reader->crc == CRC_RESIDUE;
        reader->crc = reader->length = 0;
        reader->escaped = false;
        return whole ? length - FRAME_CRC_SIZE : 0;
    }
    if (byte == FRAME_ESCAPE) {
        reader->escaped = true;
        return 0;
    }
    if (reader->escaped)
        byte ^= ESCAPE_TOGGLE;
    reader->escaped = false;
    reader->crc = crc_add(reader->crc, byte);
    if (reader->length < sizeof reader->bytes)
        reader->bytes[reader->length] = byte;
    if (reader->length <= sizeof reader->bytes)
        reader->length++;
    return 0;
}

void frame_start(struct frame_writer *writer, size_t head_size, size_t ring_size)
{
    writer->head_size = (uint16_t)head_size;
    writer->body_size = (uint16_t)(head_size + ring_size);
    writer->crc = writer->position = writer->escaped = 0;
    writer->state = OPENING;
}

static uint8_t next_plain_byte(struct frame_writer *writer)
{
    unsigned position = writer->position++;
    if (position >= writer->body_size)
        return (uint8_t)(writer->crc >> 8 * (position - writer->body_size));
    uint8_t byte = position < writer->head_size
                       ? writer->head[position]
                       : writer->ring[writer->ring_at++ & writer->ring_mask];
    writer->crc = crc_add(writer->crc, byte);
    return byte;
}

int frame_write(struct frame_writer *writer)
{
    if (writer->state == IDLE)
        return -1;
    if (writer->escaped != 0) {
        uint8_t byte = writer->escaped;
        writer->escaped = 0;
        return byte;
    }
    if (writer->state == OPENING || writer->position == writer->body_size + FRAME_CRC_SIZE) {
        writer->state = writer->state == OPENING ? INSIDE : IDLE;
        return FRAME_FLAG;
    }
    // Line ends are escaped too, so that one on the wire means that a person is typing.
    uint8_t byte = next_plain_byte(writer);
    if (byte != FRAME_FLAG && byte != FRAME_ESCAPE && byte != '\r' && byte != '\n')
        return byte;
    writer->escaped = byte ^ ESCAPE_TOGGLE;
    return FRAME_ESCAPE;
}
