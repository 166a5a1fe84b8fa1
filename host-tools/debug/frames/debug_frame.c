#include "debug/frames/debug_frame.h"

#include "debug/frames/derive.h"
#include "debug/frames/replay.h"

static bool write_derived(struct deriver *deriver, const struct source *source,
                          const struct record *fde, const GArray *pieces)
{
    const struct piece *first = piece_at(pieces, 0);
    for (unsigned i = 1; i < pieces->len; i++) {
        if (first[i].new_start != first[i - 1].new_end ||
            first[i].first->flags & SPAN_STARTS_FUNCTION) {
            return false;
        }
    }
    return (pieces->len > 1 || first->first->flags & MOVE_EDITED) &&
           first->first->flags & SPAN_STARTS_FUNCTION &&
           derive_function(deriver, source, fde, first->new_start, first[pieces->len - 1].new_end);
}

static void write_piece(struct writer *out, const struct source *source, const struct record *fde,
                        uint32_t cie, const struct piece *piece)
{
    struct point start = {fde->start.section, piece->new_start};
    uint32_t record = begin_unit(out);
    put_point(out, (struct point){out->section, cie});
    put_point(out, start);
    put_distance(out, start, piece->new_end);
    put_copy(out, source, fde->at + FDE_START + 8, fde->instructions);
    replay(out, source, fde, piece, 1);
    end_record(out, record);
}

// Advances count bytes from now on, as a linker that relaxes needs them to.
static uint32_t write_cie(struct writer *out, const struct source *source, const struct record *cie)
{
    uint32_t start = writer_size(out);
    put_copy(out, source, cie->at, cie->code_factor_at);
    put(out, 1, 1);
    put_copy(out, source, cie->code_factor_at + 1, cie->end);
    return start;
}

unsigned debug_frame_update(struct job *job, uint32_t section)
{
    g_auto(source_t) source = source_open(job, section < job->before->section_count ? section : 0);
    g_auto(writer_t) out = writer_open(job, section);
    g_auto(deriver_t) deriver = deriver_open(&out);
    g_autoptr(GArray) records = records_new();
    g_autoptr(GArray) pieces = pieces_new();
    if (source.size) {
        records_read_all(&source, records);
    }
    unsigned lost = 0;
    for (unsigned i = 0; i < records->len && !job->failed; i++) {
        struct record *record = record_at(records, i);
        if (record->is_cie) {
            record->new_at = write_cie(&out, &source, record);
            continue;
        }
        moves_find(job, record->start, record->start.address + record->size, pieces);
        if (!pieces->len) {
            continue;
        }
        g_hash_table_add(job->described, (void *)piece_at(pieces, 0)->first);
        if (write_derived(&deriver, &source, record, pieces)) {
            continue;
        }
        bool outdated = false;
        for (unsigned j = 0; j < pieces->len; j++) {
            if (piece_at(pieces, j)->first->flags & SPAN_NEW_FRAME) {
                outdated = true;
            } else {
                write_piece(&out, &source, record, record_at(records, record->cie)->new_at,
                            piece_at(pieces, j));
            }
        }
        lost += outdated;
    }
    lost += derive_rest(&deriver);
    writer_commit_anew(&out);
    return lost;
}
