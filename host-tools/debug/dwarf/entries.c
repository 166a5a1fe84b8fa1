#include "debug/dwarf/entries.h"

#include <dwarf.h>

#define SPLIT_DWARF "it is split into .dwo files, which hold offsets into the old code"

static void free_abbreviation(void *abbreviation)
{
    g_array_unref(((struct abbreviation *)abbreviation)->attributes);
    g_free(abbreviation);
}

static void free_table(void *table)
{
    g_hash_table_unref(table);
}

struct entries entries_open(struct job *job)
{
    return (struct entries){
        .abbreviations = source_open(job, dwarf_section(job->before, "abbrev")),
        .addresses = source_open(job, dwarf_section(job->before, "addr")),
        .tables = g_hash_table_new_full(nullptr, nullptr, nullptr, free_table),
    };
}

void entries_close(struct entries *entries)
{
    source_close(&entries->abbreviations);
    source_close(&entries->addresses);
    g_hash_table_unref(entries->tables);
}

static struct abbreviation *take_abbreviation(struct cursor *cursor)
{
    struct abbreviation *abbreviation = g_new0(struct abbreviation, 1);
    abbreviation->tag = take_uleb(cursor);
    abbreviation->has_children = take(cursor, 1);
    abbreviation->attributes = g_array_new(false, false, sizeof(struct attribute));
    for (;;) {
        struct attribute attribute = {.declared_at = cursor->at};
        attribute.name = take_uleb(cursor);
        attribute.form = take_uleb(cursor);
        if (!attribute.name) {
            return abbreviation;
        }
        if (attribute.form == DW_FORM_implicit_const) {
            attribute.value = take_sleb(cursor);
        }
        g_array_append_val(abbreviation->attributes, attribute);
    }
}

static GHashTable *abbreviations_at(struct entries *entries, uint32_t offset)
{
    GHashTable *table = g_hash_table_lookup(entries->tables, GUINT_TO_POINTER(offset));
    if (table) {
        return table;
    }
    table = g_hash_table_new_full(nullptr, nullptr, nullptr, free_abbreviation);
    g_hash_table_insert(entries->tables, GUINT_TO_POINTER(offset), table);
    struct cursor cursor = source_cursor(&entries->abbreviations, offset);
    for (uint32_t code; (code = take_uleb(&cursor)) != 0;) {
        g_hash_table_insert(table, GUINT_TO_POINTER(code), take_abbreviation(&cursor));
    }
    if (source_check(&entries->abbreviations, &cursor, offset)) {
        spend(entries->abbreviations.job, 16 * MIN(cursor.at - offset, UINT32_MAX / 16));
    }
    return table;
}

bool unit_next(struct entries *entries, const struct source *info, struct cursor *cursor,
               struct unit *unit)
{
    if (!cursor_has_more(cursor) || info->job->failed) {
        return false;
    }
    uint32_t start = cursor->at, table;
    *unit = (struct unit){.cursor = take_unit(cursor)};
    struct cursor *header = &unit->cursor;
    unsigned type = is_dwarf_kind(info->section, "types") ? DW_UT_type : DW_UT_compile;
    unsigned address_size;
    unit->version = take(header, 2);
    if (unit->version >= 5) {
        type = take(header, 1);
        address_size = take(header, 1);
        table = take(header, 4);
    } else {
        table = take(header, 4);
        address_size = take(header, 1);
    }
    if (type == DW_UT_type) {
        skip(header, 12); // a signature and an offset
    } else if (type != DW_UT_compile && type != DW_UT_partial && !header->failed) {
        return give_up(info->job, SPLIT_DWARF);
    }
    if (header->failed || unit->version < 2 || unit->version > 5 || address_size != 4) {
        return source_reject(info, start, "its header is not that of 32-bit DWARF 2 to 5");
    }
    unit->abbreviations = abbreviations_at(entries, table);
    return !info->job->failed;
}

static uint32_t take_block(struct cursor *cursor, uint32_t size)
{
    return take_part(cursor, size).at;
}

static uint32_t take_value(struct cursor *cursor, uint32_t form)
{
    switch (form) {
    case DW_FORM_flag_present:
        return 0;
    case DW_FORM_data1:
    case DW_FORM_flag:
    case DW_FORM_ref1:
        return take(cursor, 1);
    case DW_FORM_data2:
    case DW_FORM_ref2:
        return take(cursor, 2);
    case DW_FORM_addr:
    case DW_FORM_data4:
    case DW_FORM_strp:
    case DW_FORM_line_strp:
    case DW_FORM_sec_offset:
    case DW_FORM_ref4:
    case DW_FORM_ref_addr:
    case DW_FORM_ref_sup4:
    case DW_FORM_strp_sup:
    case DW_FORM_GNU_ref_alt:
    case DW_FORM_GNU_strp_alt:
        return take(cursor, 4);
    case DW_FORM_strx1 ... DW_FORM_strx4:
        return take(cursor, form - DW_FORM_strx1 + 1);
    case DW_FORM_addrx1 ... DW_FORM_addrx4:
        return take(cursor, form - DW_FORM_addrx1 + 1);
    case DW_FORM_data8:
    case DW_FORM_ref8:
    case DW_FORM_ref_sig8:
    case DW_FORM_ref_sup8:
        struct cursor wide = take_part(cursor, 8);
        return take(&wide, 4);
    case DW_FORM_data16:
        return take_block(cursor, 16);
    case DW_FORM_sdata:
    case DW_FORM_udata:
    case DW_FORM_ref_udata:
    case DW_FORM_strx:
    case DW_FORM_addrx:
    case DW_FORM_loclistx:
    case DW_FORM_rnglistx:
    case DW_FORM_GNU_addr_index:
    case DW_FORM_GNU_str_index:
        return take_uleb(cursor);
    case DW_FORM_string:
        take_string(cursor);
        return 0;
    case DW_FORM_block1:
        return take_block(cursor, take(cursor, 1));
    case DW_FORM_block2:
        return take_block(cursor, take(cursor, 2));
    case DW_FORM_block4:
        return take_block(cursor, take(cursor, 4));
    case DW_FORM_block:
    case DW_FORM_exprloc:
        return take_block(cursor, take_uleb(cursor));
    default:
        cursor_fail(cursor);
        return 0;
    }
}

static void read_unit_entry(struct entries *entries, const struct source *info, struct unit *unit,
                            const struct entry *entry)
{
    const struct attribute *table = entry_find(entry, DW_AT_addr_base);
    const struct attribute *low = entry_find(entry, DW_AT_low_pc);
    if (entry_find(entry, DW_AT_GNU_dwo_name)) {
        give_up(info->job, SPLIT_DWARF);
    }
    unit->address_base = table ? table->value : 0;
    unit->base = low ? attribute_point(entries, info, unit, low) : (struct point){};
}

bool entry_next(struct entries *entries, const struct source *info, struct unit *unit,
                struct entry *entry)
{
    struct cursor *cursor = &unit->cursor;
    uint32_t start = cursor->at, code = 0;
    while (cursor_has_more(cursor) && (code = take_uleb(cursor)) == 0) {
        unit->depth -= unit->depth > 0;
    }
    if (!code) {
        return false;
    }
    struct abbreviation *abbreviation =
        g_hash_table_lookup(unit->abbreviations, GUINT_TO_POINTER(code));
    if (!abbreviation) {
        return source_reject(info, start, "an entry has no abbreviation");
    }
    struct attribute *attributes = (struct attribute *)abbreviation->attributes->data;
    *entry = (struct entry){abbreviation, attributes, abbreviation->attributes->len, unit->depth};
    for (uint32_t i = 0; i < entry->count; i++) {
        attributes[i].at = cursor->at;
        if (attributes[i].form != DW_FORM_implicit_const) {
            attributes[i].value = take_value(cursor, attributes[i].form);
        }
        attributes[i].end = cursor->at;
    }
    unit->depth += abbreviation->has_children;
    if (source_check(info, cursor, start) && entry->depth == 0) {
        read_unit_entry(entries, info, unit, entry);
    }
    return spend(info->job, entry->count);
}

const struct attribute *entry_find(const struct entry *entry, uint32_t name)
{
    for (uint32_t i = 0; i < entry->count; i++) {
        if (entry->attributes[i].name == name) {
            return &entry->attributes[i];
        }
    }
    return nullptr;
}

bool form_is_address_index(uint32_t form)
{
    return form == DW_FORM_addrx || (form >= DW_FORM_addrx1 && form <= DW_FORM_addrx4);
}

struct point attribute_point(const struct entries *entries, const struct source *info,
                             const struct unit *unit, const struct attribute *attribute)
{
    if (form_is_address_index(attribute->form)) {
        return source_point(&entries->addresses, unit_address_offset(unit, attribute->value));
    }
    return attribute->form == DW_FORM_addr ? source_point(info, attribute->at) : (struct point){};
}
