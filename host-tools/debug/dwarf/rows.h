// The rows of a line table, and the byte code that stands for them.
#ifndef DEBUG_ROWS_H
#define DEBUG_ROWS_H

#include "debug/remap/writer.h"

struct row {
    uint32_t address;
    uint32_t file, line, column, isa, discriminator;
    bool is_stmt, basic_block, prologue_end, epilogue_begin;
};

// The fields of a table's header that its byte code depends on.
struct line_format {
    uint8_t instruction_length, line_range, opcode_base;
    int8_t line_base;
    bool default_is_stmt;
    const uint8_t *operand_counts;
};

// Leaves the cursor at the byte code. False if the header is not understood.
bool line_format_read(struct line_format *format, struct cursor *unit);

// Replaces the contents of `rows` with the next sequence. Its last row gives only the end address.
// Returns the section that they describe, or 0 if its code was discarded.
uint32_t rows_read(const struct source *source, const struct line_format *format,
                   struct cursor *unit, GArray *rows);

struct row_writer {
    struct writer *out;
    const struct line_format *format;
    uint32_t section;
    bool in_sequence;
    struct row last;
};

// Addresses never fall within a sequence.
void row_write(struct row_writer *writer, struct row row);
void rows_end_sequence(struct row_writer *writer, uint32_t address);

#endif
