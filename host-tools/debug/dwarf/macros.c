#include "debug/dwarf/macros.h"

#include <dwarf.h>

#define HAS_LINE_TABLE 2 // the one flag of a header that compilers set

static void skip_macros(struct cursor *cursor)
{
    for (unsigned code; (code = take(cursor, 1)) != 0;) {
        if (code != DW_MACRO_end_file && code != DW_MACRO_import && code != DW_MACRO_import_sup) {
            take_uleb(cursor); // a line
        }
        if (code == DW_MACRO_define || code == DW_MACRO_undef) {
            take_string(cursor);
        } else if (code == DW_MACRO_start_file || code == DW_MACRO_define_strx ||
                   code == DW_MACRO_undef_strx) {
            take_uleb(cursor);
        } else if (code > DW_MACRO_undef_strx) {
            cursor_fail(cursor);
        } else if (code != DW_MACRO_end_file) {
            skip(cursor, 4);
        }
    }
}

void macros_update(struct job *job, uint32_t section, const struct lines *lines)
{
    g_auto(source_t) source = source_open(job, section);
    g_auto(writer_t) out = writer_open(job, section);
    struct cursor cursor = source_cursor(&source, 0);
    uint32_t copied = 0;
    while (cursor_has_more(&cursor)) {
        uint32_t start = cursor.at;
        skip(&cursor, 2); // the version
        unsigned flags = take(&cursor, 1);
        if (flags & ~HAS_LINE_TABLE) {
            cursor_fail(&cursor);
        } else if (flags && skip(&cursor, 4)) {
            put_copy(&out, &source, copied, cursor.at - 4);
            put_line_table(&out, lines, &source, cursor.at - 4);
            copied = cursor.at;
        }
        skip_macros(&cursor);
        source_check(&source, &cursor, start);
    }
    put_copy(&out, &source, copied, source.size);
    writer_commit(&out);
}
