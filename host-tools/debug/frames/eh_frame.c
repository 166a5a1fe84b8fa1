#include "debug/frames/eh_frame.h"

#include "debug/frames/replay.h"
#include "debug/remap/labels.h"

#include <dwarf.h>

// The table being written. An executable's keeps each record where it was.
struct rewrite {
    const struct frame_table *table;
    const struct source *source;
    struct writer out;
    bool linked;
    uint32_t factor; // for advances, or 0 for each CIE's own
};

bool unwound_piece(struct job *job, struct point start, uint32_t size, struct piece *whole)
{
    g_autoptr(GArray) pieces = pieces_new();
    moves_find(job, start, start.address + size, pieces);
    if (!pieces->len) {
        return false;
    }
    *whole = *piece_at(pieces, 0);
    g_hash_table_add(job->described, (void *)whole->first);
    for (unsigned i = 0; i < pieces->len; i++) {
        const struct piece *piece = piece_at(pieces, i);
        if ((i && piece->new_start != whole->new_end) || piece->first->flags & SPAN_NEW_FRAME) {
            return give_up(job, "the code at 0x%x in %s no longer has the shape that they describe",
                           start.address, job->before->sections[start.section].name);
        }
        whole->new_end = piece->new_end;
        whole->old_end = MAX(whole->old_end, piece->old_end);
        whole->first = MIN(whole->first, piece->first);
        whole->last = MAX(whole->last, piece->last);
    }
    return true;
}

static void put_pointer(struct rewrite *rewrite, struct point target, unsigned encoding)
{
    struct writer *out = &rewrite->out;
    bool relative = encoding_is_relative(encoding);
    if (!rewrite->linked) {
        put_relocation(out, relative ? R_RISCV_32_PCREL : R_RISCV_32, label_for(out->job, target));
        put(out, 0, 4);
        return;
    }
    uint32_t place = splice_address(rewrite->source, rewrite->table->at) + writer_size(out);
    put(out, target.address - (relative ? place : 0), 4);
}

static void copy_bytes(struct rewrite *rewrite, uint32_t start, uint32_t end)
{
    put_bytes(&rewrite->out, rewrite->source->bytes + start, end - start);
}

// A personality routine or an LSDA.
static void copy_pointer(struct rewrite *rewrite, const struct record *record)
{
    const struct source *source = rewrite->source;
    struct job *job = source->job;
    const struct relocation *relocation = source_relocation(source, record->pointer);
    struct point old = encoded_point(source, record->pointer, record->pointer_encoding);
    if (!rewrite->linked && relocation &&
        (!relocation->addend || !job->map->sections[old.section].spans)) {
        bool relative = encoding_is_relative(record->pointer_encoding);
        put_relocation(&rewrite->out, relative ? R_RISCV_32_PCREL : R_RISCV_32, *relocation);
        put(&rewrite->out, 0, 4);
    } else if (old.section) {
        put_pointer(rewrite, moves_label(job, old), record->pointer_encoding);
    } else {
        // It is null, or lies outside the file.
        struct cursor cursor = source_cursor(source, record->pointer);
        uint32_t value = take(&cursor, 4);
        if (value && rewrite->linked && encoding_is_relative(record->pointer_encoding)) {
            value += source->section->header.sh_addr + record->pointer -
                     splice_address(source, record->pointer);
        }
        put(&rewrite->out, value, 4);
    }
}

static void copy_fields(struct rewrite *rewrite, const struct record *record, uint32_t start,
                        uint32_t end)
{
    if (record->pointer) {
        copy_bytes(rewrite, start, record->pointer);
        copy_pointer(rewrite, record);
        start = record->pointer + 4;
    }
    copy_bytes(rewrite, start, end);
}

static uint32_t factor_for(const struct rewrite *rewrite, const struct record *record)
{
    return rewrite->factor ? rewrite->factor : record->code_factor;
}

static bool write_fde(struct rewrite *rewrite, const struct record *fde, uint32_t cie)
{
    struct writer *out = &rewrite->out;
    struct piece whole;
    if (!unwound_piece(out->job, fde->start, fde->size, &whole)) {
        if (rewrite->linked) {
            // Unwinders pass over an FDE whose address is 0.
            copy_bytes(rewrite, fde->at, fde->at + FDE_START);
            put(out, 0, 4);
            put(out, 0, 4);
            copy_bytes(rewrite, fde->at + FDE_START + 8,
                       fde->pointer ? fde->pointer : fde->instructions);
        }
        return true;
    }
    struct point start = {fde->start.section, whole.new_start};
    uint32_t record = begin_unit(out);
    put(out, record + 4 - cie, 4);
    put_pointer(rewrite, start, fde->code_encoding);
    put_distance(out, start, whole.new_end);
    copy_fields(rewrite, fde, fde->at + FDE_START + 8, fde->instructions);
    if (rewrite->linked && whole.first == whole.last &&
        whole.new_end - whole.new_start == fde->size && !rewrite->factor) {
        // Such as the tables of another program, which this one holds as data.
        copy_bytes(rewrite, fde->instructions, fde->end);
    } else if (!replay(out, rewrite->source, fde, &whole, factor_for(rewrite, fde))) {
        return false;
    }
    if (rewrite->linked) {
        patch(out, record, fde->end - fde->at - 4);
    } else {
        end_record(out, record);
    }
    return true;
}

// Pads up to an old offset. False if it is already past that.
static bool catch_up(struct rewrite *rewrite, uint32_t offset)
{
    while (writer_size(&rewrite->out) < offset - rewrite->table->at) {
        put(&rewrite->out, DW_CFA_nop, 1);
    }
    return writer_size(&rewrite->out) == offset - rewrite->table->at;
}

static bool write_records(struct rewrite *rewrite)
{
    const GArray *records = rewrite->table->records;
    for (unsigned i = 0; i < records->len; i++) {
        struct record *record = record_at(records, i);
        if (rewrite->linked && !catch_up(rewrite, record->at)) {
            return false;
        }
        record->new_at = writer_size(&rewrite->out);
        if (record->is_cie) {
            copy_bytes(rewrite, record->at, record->code_factor_at);
            put(&rewrite->out, factor_for(rewrite, record), 1);
            copy_fields(rewrite, record, record->code_factor_at + 1, record->end);
        } else if (!write_fde(rewrite, record, record_at(records, record->cie)->new_at)) {
            return false;
        }
        if (rewrite->linked && !catch_up(rewrite, record->end)) {
            return false;
        }
    }
    return true;
}

void eh_frame_update(struct splices *splices, const struct frame_table *table)
{
    struct job *job = splices->job;
    struct rewrite rewrite = {table, table->source, writer_open(job, table->source->index),
                              job->before->executable, 1};
    if (!rewrite.linked) {
        write_records(&rewrite);
        copy_bytes(&rewrite, table->end, table->source->size);
        writer_commit_anew(&rewrite.out);
        writer_close(&rewrite.out);
        return;
    }
    // Longer code may need longer advances, for which there is no room; then they count words.
    static const uint32_t factors[] = {0, 4, 2, 1};
    for (unsigned i = 0; i < G_N_ELEMENTS(factors); i++) {
        rewrite.factor = factors[i];
        writer_truncate(&rewrite.out, 0);
        if (write_records(&rewrite)) {
            splice(splices, table->source, table->at, rewrite.out);
            return;
        }
    }
    source_reject(table->source, table->at, "there is no room to describe the longer code");
    writer_close(&rewrite.out);
}
