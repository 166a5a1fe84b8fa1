// The code that an entry describes with DW_AT_low_pc and DW_AT_high_pc.
//
// Entries keep their size, so that nothing which refers to one has to change. When a pair cannot
// describe the new code, one of its fields becomes DW_AT_ranges, in all entries of that
// abbreviation.
#ifndef DEBUG_EXTENT_H
#define DEBUG_EXTENT_H

#include "debug/dwarf/lists.h"

struct extent {
    const struct attribute *low, *high; // NULL unless the entry has both
    struct point old_start;
    struct point start; // what DW_AT_low_pc is to hold
    uint32_t end;
    GArray *pieces;
};

void extent_read(struct extent *extent, const struct entries *entries, const struct source *info,
                 const struct unit *unit, const struct entry *entry);

// If the pair will not do, marks the entry's abbreviation and rewrites it in `abbreviations`.
void extent_plan(const struct extent *extent, const struct source *info, const struct unit *unit,
                 const struct entry *entry, struct writer *abbreviations);

// What DW_AT_low_pc will hold, if it stays.
struct point extent_base(const struct extent *extent, const struct entry *entry);

// Writes the field of one of the two attributes.
void extent_write(const struct extent *extent, struct writer *out, struct lists *ranges,
                  const struct unit *unit, const struct entry *entry,
                  const struct attribute *attribute);

#endif
