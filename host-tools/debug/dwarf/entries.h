// Walks the units and entries of .debug_info.
#ifndef DEBUG_ENTRIES_H
#define DEBUG_ENTRIES_H

#include "debug/remap/source.h"

struct abbreviation {
    uint32_t tag;
    bool has_children;
    bool gets_ranges;   // its entries trade DW_AT_high_pc for DW_AT_ranges
    GArray *attributes; // struct attribute: name, form and declared_at
};

struct attribute {
    uint32_t name, form;
    uint32_t declared_at; // in .debug_abbrev
    uint32_t at, end;     // in .debug_info
    uint32_t value;       // a number or an index; for a block, where its contents start
};

struct entry {
    struct abbreviation *abbreviation;
    const struct attribute *attributes; // they last until the next entry is read
    uint32_t count;
    uint32_t depth; // 0 for the unit's own entry
};

struct unit {
    struct cursor cursor;
    unsigned version;
    GHashTable *abbreviations; // by code
    uint32_t depth;
    uint32_t address_base; // in .debug_addr
    struct point base;     // its DW_AT_low_pc
    struct point new_base; // for whoever writes the unit again
};

struct entries {
    struct source abbreviations, addresses;
    GHashTable *tables; // of abbreviations, by offset
};

struct entries entries_open(struct job *job);
void entries_close(struct entries *entries);

// Both are false at the end, and once the job has failed.
bool unit_next(struct entries *entries, const struct source *info, struct cursor *cursor,
               struct unit *unit);
bool entry_next(struct entries *entries, const struct source *info, struct unit *unit,
                struct entry *entry);

const struct attribute *entry_find(const struct entry *entry, uint32_t name);

bool form_is_address_index(uint32_t form);

// Where in .debug_addr one of a unit's addresses is.
static inline uint32_t unit_address_offset(const struct unit *unit, uint32_t index)
{
    return unit->address_base + 4 * index;
}

// The address that an attribute holds, itself or through .debug_addr.
struct point attribute_point(const struct entries *entries, const struct source *info,
                             const struct unit *unit, const struct attribute *attribute);

#endif
