#include "debug/dwarf/lines.h"

#include "debug/dwarf/rows.h"
#include "debug/remap/moves.h"

static void place(struct row_writer *writer, struct row row, uint32_t address)
{
    row.address = address;
    row_write(writer, row);
}

// The same line, said again where it is no new place for a breakpoint.
static struct row repeated(struct row row)
{
    row.basic_block = row.prologue_end = row.epilogue_begin = false;
    return row;
}

// The first row at or after an address.
static const struct row *search(const struct row *first, const struct row *end, uint32_t address)
{
    while (first < end) {
        const struct row *middle = first + (end - first) / 2;
        if (middle->address < address) {
            first = middle + 1;
        } else {
            end = middle;
        }
    }
    return first;
}

// A statement whose code is all gone can still take a breakpoint: on the call that now stands for
// it, or else on the next instruction. Returns whether it went to the next.
static bool place_lost_statement(struct row_writer *writer, struct row row, const struct move *next)
{
    if (!(next[-1].flags & SPAN_CHANGED) || next[-1].new_start != writer->last.address) {
        place(writer, row, next->new_start);
        return true;
    }
    struct row own = repeated(writer->last);
    own.is_stmt = true;
    place(writer, row, own.address);
    row_write(writer, own);
    return false;
}

static void write_piece(struct row_writer *writer, const struct piece *piece, const GArray *rows)
{
    const struct row *first = (const struct row *)rows->data, *end = first + rows->len - 1;
    const struct row *row = search(first, end, piece->old_start), *later = row;
    if (row->address > piece->old_start) {
        struct row continued = repeated(row[-1]);
        continued.is_stmt = continued.is_stmt && piece->first->flags & SPAN_STARTS_FUNCTION;
        place(writer, continued, piece->new_start);
    }
    // Of the rows at one address GDB takes the last statement, which must not be a lost one.
    bool shadowed = false;
    for (const struct move *move = piece->first; row < end && row->address < piece->old_end;
         row++) {
        if (move->old_end <= row->address) {
            move = moves_search(move, piece->last, row->address);
            shadowed = false;
        }
        while (later->address <= row->address) {
            later++;
        }
        if (later->address > move->old_start) {
            struct row own = *row;
            own.is_stmt |= shadowed;
            shadowed &= !row->is_stmt;
            place(writer, own, move_address(move, row->address));
        } else if (row->is_stmt && !(move->flags & SPAN_STARTS_FUNCTION)) {
            shadowed = place_lost_statement(writer, *row, move);
        }
    }
}

static void write_sequence(struct row_writer *writer, const GArray *rows, GArray *pieces)
{
    struct point start = {writer->section, g_array_index(rows, struct row, 0).address};
    moves_find(writer->out->job, start, g_array_index(rows, struct row, rows->len - 1).address,
               pieces);
    for (unsigned i = 0; i < pieces->len; i++) {
        const struct piece *piece = piece_at(pieces, i);
        write_piece(writer, piece, rows);
        if (i + 1 == pieces->len || piece[1].new_start != piece->new_end) {
            rows_end_sequence(writer, piece->new_end);
        }
    }
}

struct lines lines_update(struct job *job)
{
    struct lines lines = {dwarf_section(job->before, "line"), g_hash_table_new(nullptr, nullptr)};
    g_auto(source_t) source = source_open(job, lines.section);
    g_auto(writer_t) out = writer_open(job, lines.section);
    g_autoptr(GArray) rows = g_array_new(false, false, sizeof(struct row));
    g_autoptr(GArray) pieces = pieces_new();
    struct cursor cursor = source_cursor(&source, 0);
    while (cursor_has_more(&cursor) && !job->failed) {
        uint32_t start = cursor.at;
        struct cursor unit = take_unit(&cursor);
        struct line_format format;
        if (!line_format_read(&format, &unit)) {
            source_reject(&source, start, "its header is not that of 32-bit DWARF 2 to 5");
            break;
        }
        uint32_t new_start = begin_unit(&out);
        g_hash_table_insert(lines.offsets, GUINT_TO_POINTER(start),
                            GUINT_TO_POINTER(new_start + 1));
        put_copy(&out, &source, start + 4, unit.at);
        while (cursor_has_more(&unit) && !job->failed) {
            struct row_writer writer = {
                &out, &format, rows_read(&source, &format, &unit, rows), false, {}};
            if (writer.section) {
                write_sequence(&writer, rows, pieces);
            }
        }
        source_check(&source, &unit, start);
        end_unit(&out, new_start);
    }
    writer_commit_anew(&out);
    return lines;
}

void put_line_table(struct writer *out, const struct lines *lines, const struct source *source,
                    uint32_t offset)
{
    struct cursor cursor = source_cursor(source, offset);
    void *found = g_hash_table_lookup(lines->offsets, GUINT_TO_POINTER(take(&cursor, 4)));
    if (!found) {
        source_reject(source, offset, "it refers to no line table");
    }
    put_point(out, (struct point){lines->section, GPOINTER_TO_UINT(found) - 1});
}
