#include "listing/listing.h"

#include "rvc/isa.h"

#include <endian.h>
#include <string.h>

// Small enough to stay in the processor's cache.
#define CHUNK_SIZE (256 * 1024)

// The digits of each byte, in the format being written.
struct digit_table {
    char of[256][8];
};

static void fill_table(struct digit_table *table, enum rvc_notation notation)
{
    for (uint32_t byte = 0; byte < 256; byte++) {
        char digits[RVC_LINE_MAX] = {0};
        rvc_write_line(digits, byte << 8, notation);
        memcpy(table->of[byte], digits, sizeof table->of[byte]);
    }
}

// Writes all four bytes' digits with no branch on the size, and keeps those that count.
static inline char *put_line(char *next, uint32_t instruction, const struct digit_table *table,
                             size_t digits_per_byte)
{
    size_t wide = (size_t)rv_is_wide(instruction);
    uint32_t from_top = instruction << (16 - 16 * wide);
#pragma GCC unroll 4
    for (size_t i = 0; i < 4; i++)
        memcpy(next + i * digits_per_byte, table->of[from_top >> (24 - 8 * i) & 0xff],
               digits_per_byte);
    next += (2 + 2 * wide) * digits_per_byte;
    *next = '\n';
    return next + 1;
}

static inline char *put_raw(char *next, uint32_t instruction)
{
    uint32_t bytes = htole32(instruction);
    memcpy(next, &bytes, sizeof bytes);
    return next + 2 + 2 * rv_is_wide(instruction);
}

bool listing_write(const struct listing *listing, enum listing_format format, const char *path,
                   struct error *error)
{
    struct digit_table table;
    fill_table(&table, format == FORMAT_HEX ? RVC_HEX : RVC_BITS);
    char chunk[CHUNK_SIZE + RVC_LINE_MAX + 1], *next = chunk;
    const uint32_t *result = listing->scan.job.result;
    struct output output;
    output_start(&output, path, false);
    for (uint32_t i = 0, count = listing->count; i < count; i++) {
        next = format == FORMAT_BITS  ? put_line(next, result[i], &table, 8)
               : format == FORMAT_HEX ? put_line(next, result[i], &table, 2)
                                      : put_raw(next, result[i]);
        if (next >= chunk + CHUNK_SIZE) {
            output_append(&output, chunk, (size_t)(next - chunk));
            next = chunk;
        }
    }
    output_append(&output, chunk, (size_t)(next - chunk));
    return output_finish(&output, error);
}
