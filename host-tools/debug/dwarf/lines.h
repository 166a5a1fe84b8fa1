// .debug_line, and the references to it.
#ifndef DEBUG_LINES_H
#define DEBUG_LINES_H

#include "debug/remap/writer.h"

struct lines {
    uint32_t section;
    GHashTable *offsets; // old offset of a table to 1 + the new one; the caller frees it
};

struct lines lines_update(struct job *job);

// Writes the new offset of the table that four old bytes name.
void put_line_table(struct writer *out, const struct lines *lines, const struct source *source,
                    uint32_t offset);

#endif
