// Range and location lists. They are written anew, as .debug_info asks for them.
#ifndef DEBUG_LISTS_H
#define DEBUG_LISTS_H

#include "debug/dwarf/entries.h"
#include "debug/remap/writer.h"

#define NO_VIEWS UINT32_MAX

// One of .debug_ranges, .debug_loc, .debug_rnglists and .debug_loclists.
struct lists {
    const char *name;
    bool locations;
    bool modern; // DWARF 5
    struct source source;
    const struct source *addresses;
    struct writer out;
    GHashTable *done; // old offset to struct new_list
    GArray *items, *pieces;
    bool in_unit;
    uint32_t unit_start;
    uint32_t old_table; // the unit's table of offsets
};

struct new_list {
    struct point views; // GCC's location view numbers, which come just before the list
    struct point list;
};

void lists_open(struct lists *lists, const struct entries *entries, const char *name,
                bool locations, bool modern);

// Commits them too, unless the job has failed.
void lists_close(struct lists *lists);

// Rewrites a unit's table of offsets, and the lists that it names. Returns the new table.
struct point lists_index(struct lists *lists, const struct unit *unit, uint32_t table);

struct new_list lists_update(struct lists *lists, const struct unit *unit, uint32_t offset,
                             uint32_t views);

// Makes a range list.
struct point lists_add(struct lists *lists, const struct unit *unit, uint32_t section,
                       const GArray *pieces);

// Where the first range of an old list starts.
struct point lists_first(struct lists *lists, const struct unit *unit,
                         const struct attribute *attribute);

void lists_end_unit(struct lists *lists);

#endif
