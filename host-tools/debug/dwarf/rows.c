#include "debug/dwarf/rows.h"

#include "debug/remap/labels.h"

#include <dwarf.h>

#define LAST_OPCODE 255

bool line_format_read(struct line_format *format, struct cursor *unit)
{
    unsigned version = take(unit, 2);
    if (version < 2 || version > 5 || (version == 5 && take(unit, 2) != 4)) {
        return false; // the last is the address size, and a segment size of 0
    }
    struct cursor header = take_unit(unit);
    format->instruction_length = take(&header, 1);
    skip(&header, version >= 4); // operations in an instruction, for VLIW
    format->default_is_stmt = take(&header, 1);
    format->line_base = (int8_t)take(&header, 1);
    format->line_range = take(&header, 1);
    format->opcode_base = take(&header, 1);
    format->operand_counts = header.data + header.at;
    return format->instruction_length && format->line_range &&
           format->opcode_base > DW_LNS_fixed_advance_pc &&
           skip(&header, format->opcode_base - 1) && !header.failed;
}

static struct row first_row(const struct line_format *format)
{
    return (struct row){.file = 1, .line = 1, .is_stmt = format->default_is_stmt};
}

static void append_row(GArray *rows, struct row *row)
{
    g_array_append_val(rows, *row);
    row->basic_block = row->prologue_end = row->epilogue_begin = false;
    row->discriminator = 0;
}

static uint32_t special_advance(const struct line_format *format, unsigned opcode)
{
    return (opcode - format->opcode_base) / format->line_range * format->instruction_length;
}

static void run_standard(const struct line_format *format, unsigned opcode, struct cursor *unit,
                         struct row *row)
{
    switch (opcode) {
    case DW_LNS_advance_pc:
        row->address += take_uleb(unit) * format->instruction_length;
        break;
    case DW_LNS_advance_line:
        row->line += (uint32_t)take_sleb(unit);
        break;
    case DW_LNS_set_file:
        row->file = take_uleb(unit);
        break;
    case DW_LNS_set_column:
        row->column = take_uleb(unit);
        break;
    case DW_LNS_negate_stmt:
        row->is_stmt = !row->is_stmt;
        break;
    case DW_LNS_set_basic_block:
        row->basic_block = true;
        break;
    case DW_LNS_const_add_pc:
        row->address += special_advance(format, LAST_OPCODE);
        break;
    case DW_LNS_fixed_advance_pc:
        row->address += take(unit, 2);
        break;
    case DW_LNS_set_prologue_end:
        row->prologue_end = true;
        break;
    case DW_LNS_set_epilogue_begin:
        row->epilogue_begin = true;
        break;
    case DW_LNS_set_isa:
        row->isa = take_uleb(unit);
        break;
    default:
        for (unsigned count = format->operand_counts[opcode - 1]; count; count--) {
            take_uleb(unit);
        }
    }
}

static bool rows_ascend(const GArray *rows)
{
    const struct row *row = (const struct row *)rows->data;
    for (unsigned i = 1; i < rows->len; i++) {
        if (row[i].address < row[i - 1].address) {
            return false;
        }
    }
    return true;
}

uint32_t rows_read(const struct source *source, const struct line_format *format,
                   struct cursor *unit, GArray *rows)
{
    uint32_t start = unit->at, section = 0;
    bool sound = true;
    struct row row = first_row(format);
    g_array_set_size(rows, 0);
    while (cursor_has_more(unit)) {
        unsigned opcode = take(unit, 1);
        if (opcode >= format->opcode_base) {
            row.address += special_advance(format, opcode);
            row.line += format->line_base + (opcode - format->opcode_base) % format->line_range;
            append_row(rows, &row);
        } else if (opcode == DW_LNS_copy) {
            append_row(rows, &row);
        } else if (opcode) {
            run_standard(format, opcode, unit, &row);
        } else {
            struct cursor operation = take_part(unit, take_uleb(unit));
            opcode = take(&operation, 1);
            if (opcode == DW_LNE_end_sequence) {
                append_row(rows, &row);
                sound = sound && rows_ascend(rows);
                // What starts at 0 and makes no sense was discarded.
                if (!sound && section && g_array_index(rows, struct row, 0).address) {
                    source_reject(source, start,
                                  "a sequence goes backwards, or spans two sections");
                }
                return sound ? section : 0;
            }
            if (opcode == DW_LNE_set_address) {
                struct point point = take_point(source, &operation);
                section = rows->len ? section : point.section;
                sound = sound &&
                        (point.section == section ||
                         section_spans(&source->job->before->sections[section], point.address));
                row.address = point.address;
            } else if (opcode == DW_LNE_set_discriminator) {
                row.discriminator = take_uleb(&operation);
            } else if (opcode == DW_LNE_define_file) {
                return source_reject(source, start, "DW_LNE_define_file is not supported");
            }
        }
    }
    return rows->len ? source_reject(source, start, "a sequence has no end") : 0;
}

static void put_extended(struct writer *out, unsigned opcode, unsigned operand_size)
{
    put(out, 0, 1);
    put(out, 1 + operand_size, 1);
    put(out, opcode, 1);
}

static void set_address(struct row_writer *writer, uint32_t address)
{
    put_extended(writer->out, DW_LNE_set_address, 4);
    put_point(writer->out, (struct point){writer->section, address});
}

// Returns the part of the way, at most `spare` instructions, that it leaves to a special opcode.
static unsigned advance(struct row_writer *writer, uint32_t address, unsigned spare)
{
    struct writer *out = writer->out;
    struct point from = {writer->section, writer->last.address};
    uint32_t distance = address - from.address, unit = writer->format->instruction_length;
    if (distance % unit == 0 && !may_shrink(out->job, from.section, from.address, address)) {
        if (distance / unit <= spare) {
            return distance / unit;
        }
        put(out, DW_LNS_advance_pc, 1);
        put_uleb(out, distance / unit);
    } else if (distance <= UINT16_MAX) {
        put(out, DW_LNS_fixed_advance_pc, 1);
        put(out, relocate_distance(out, R_RISCV_ADD16, R_RISCV_SUB16, from, address), 2);
    } else {
        set_address(writer, address);
    }
    return 0;
}

static void put_flag(struct writer *out, unsigned opcode, bool wanted)
{
    if (wanted) {
        put(out, opcode, 1);
    }
}

static void put_change(struct writer *out, unsigned opcode, uint32_t from, uint32_t to)
{
    if (from != to) {
        put(out, opcode, 1);
        put_uleb(out, to);
    }
}

void row_write(struct row_writer *writer, struct row row)
{
    const struct line_format *format = writer->format;
    struct writer *out = writer->out;
    if (!writer->in_sequence) {
        writer->in_sequence = true;
        writer->last = first_row(format);
        writer->last.address = row.address;
        set_address(writer, row.address);
    }
    put_change(out, DW_LNS_set_file, writer->last.file, row.file);
    put_change(out, DW_LNS_set_column, writer->last.column, row.column);
    put_change(out, DW_LNS_set_isa, writer->last.isa, row.isa);
    put_flag(out, DW_LNS_negate_stmt, row.is_stmt != writer->last.is_stmt);
    put_flag(out, DW_LNS_set_basic_block, row.basic_block);
    put_flag(out, DW_LNS_set_prologue_end, row.prologue_end);
    put_flag(out, DW_LNS_set_epilogue_begin, row.epilogue_begin);
    if (row.discriminator) {
        put_extended(out, DW_LNE_set_discriminator, (g_bit_storage(row.discriminator) + 6) / 7);
        put_uleb(out, row.discriminator);
    }

    uint32_t lines = row.line - writer->last.line;
    uint32_t specials = MIN(format->line_range, LAST_OPCODE + 1 - format->opcode_base);
    if (lines - format->line_base >= specials) {
        put(out, DW_LNS_advance_line, 1);
        put_sleb(out, (int32_t)lines);
        lines = 0;
    }
    if (lines - format->line_base < specials) {
        unsigned opcode = format->opcode_base + (lines - format->line_base);
        unsigned left = advance(writer, row.address, (LAST_OPCODE - opcode) / format->line_range);
        put(out, opcode + left * format->line_range, 1);
    } else {
        advance(writer, row.address, 0);
        put(out, DW_LNS_copy, 1);
    }
    writer->last = row;
}

void rows_end_sequence(struct row_writer *writer, uint32_t address)
{
    if (writer->in_sequence) {
        advance(writer, address, 0);
        put_extended(writer->out, DW_LNE_end_sequence, 0);
        writer->in_sequence = false;
    }
}
