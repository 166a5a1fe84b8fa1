#include "debug/dwarf/aranges.h"

#include "debug/remap/moves.h"
#include "debug/remap/writer.h"

void aranges_update(struct job *job, uint32_t section)
{
    g_auto(source_t) source = source_open(job, section);
    g_auto(writer_t) out = writer_open(job, section);
    g_autoptr(GArray) pieces = pieces_new();
    struct cursor cursor = source_cursor(&source, 0);
    while (cursor_has_more(&cursor) && !job->failed) {
        uint32_t start = cursor.at;
        struct cursor unit = take_unit(&cursor);
        skip(&unit, 6); // the version, and the unit in .debug_info
        if (take(&unit, 2) != 4 || !skip(&unit, 4)) {
            source_reject(&source, start, "its header is not that of 32-bit DWARF");
            return;
        }
        uint32_t new_start = begin_unit(&out);
        put_copy(&out, &source, start + 4, unit.at);
        while (cursor_has_more(&unit)) {
            struct point old = take_point(&source, &unit);
            moves_find(job, old, old.address + take(&unit, 4), pieces);
            pieces_join(pieces);
            for (unsigned i = 0; i < pieces->len; i++) {
                struct point new = {old.section, piece_at(pieces, i)->new_start};
                put_point(&out, new);
                put_distance(&out, new, piece_at(pieces, i)->new_end);
            }
        }
        put(&out, 0, 4);
        put(&out, 0, 4);
        end_unit(&out, new_start);
        source_check(&source, &unit, start);
    }
    writer_commit_anew(&out);
}
