#include "debug/dwarf/info.h"

#include "debug/dwarf/addresses.h"
#include "debug/dwarf/expression.h"
#include "debug/dwarf/extent.h"
#include "debug/remap/moves.h"

#include <dwarf.h>

// libdw reads no longer ULEB128.
#define LONGEST_ULEB 10

struct info {
    struct job *job;
    const struct lines *lines;
    struct entries entries;
    struct lists lists[2][2]; // by whether they are DWARF 5, and whether they hold locations
    struct writer abbreviations;
    struct extent extent;
    struct addresses addresses;
    GArray *scopes; // uint32_t, by depth: the flags of the function around an entry

    // The section in hand.
    struct source source;
    struct writer out;
    uint32_t copied; // how much of it has been written
    struct unit unit;
};

static struct lists *lists_for(struct info *info, bool locations)
{
    return &info->lists[info->unit.version >= 5][locations];
}

static void plan_entry(struct info *info, const struct entry *entry)
{
    extent_read(&info->extent, &info->entries, &info->source, &info->unit, entry);
    if (info->extent.high) {
        extent_plan(&info->extent, &info->source, &info->unit, entry, &info->abbreviations);
    }
}

// Copies up to an attribute's field, which the caller then writes.
static struct writer *replace(struct info *info, const struct attribute *attribute)
{
    put_copy(&info->out, &info->source, info->copied, attribute->at);
    info->copied = attribute->end;
    return &info->out;
}

static uint32_t function_flags(struct info *info, const struct entry *entry)
{
    g_array_set_size(info->scopes, entry->depth + 1);
    uint32_t *flags = &g_array_index(info->scopes, uint32_t, entry->depth);
    *flags = entry->depth ? flags[-1] : 0;
    if (entry->abbreviation->tag == DW_TAG_subprogram) {
        const struct attribute *ranges = entry_find(entry, DW_AT_ranges);
        struct point start = info->extent.high ? info->extent.old_start
                             : ranges ? lists_first(lists_for(info, false), &info->unit, ranges)
                                      : (struct point){};
        const struct move *move = moves_at(info->job, start);
        *flags = move ? move->flags : 0;
    }
    return *flags;
}

static bool is_location(uint32_t name)
{
    return name == DW_AT_location || name == DW_AT_frame_base || name == DW_AT_string_length ||
           name == DW_AT_return_addr || name == DW_AT_static_link || name == DW_AT_use_location ||
           name == DW_AT_segment || name == DW_AT_vtable_elem_location;
}

static bool is_offset(const struct info *info, const struct attribute *attribute)
{
    return attribute &&
           attribute->form == (info->unit.version >= 4 ? DW_FORM_sec_offset : DW_FORM_data4);
}

static bool is_expression(const struct info *info, const struct attribute *attribute)
{
    uint32_t form = attribute->form;
    bool is_block = form == DW_FORM_block1 || form == DW_FORM_block2 || form == DW_FORM_block4 ||
                    form == DW_FORM_block;
    return form == DW_FORM_exprloc ||
           (is_block && info->unit.version < 4 && attribute->name != DW_AT_const_value &&
            attribute->name != DW_AT_discr_list);
}

// An empty expression means "optimized out". Where the field cannot hold one, it does nothing.
static void update_expression(struct info *info, const struct attribute *attribute, uint32_t flags)
{
    struct writer *out = replace(info, attribute);
    struct cursor expression = {info->source.bytes, attribute->value, attribute->end, false};
    // What counts from the frame base is judged by itself.
    bool holds = expression_holds(&info->source, expression,
                                  attribute->name == DW_AT_frame_base ? 0 : flags);
    uint32_t size = attribute->end - attribute->at;
    if (!holds && attribute->form == DW_FORM_exprloc && size <= LONGEST_ULEB) {
        put_uleb_in(out, 0, size);
        return;
    }
    put_bytes(out, info->source.raw + attribute->at, attribute->value - attribute->at);
    if (holds) {
        put_expression(out, &info->source, expression);
        return;
    }
    for (uint32_t at = attribute->value; at < attribute->end; at++) {
        put(out, DW_OP_nop, 1);
    }
}

static struct new_list update_location(struct info *info, const struct entry *entry,
                                       const struct attribute *list)
{
    const struct attribute *views = entry_find(entry, DW_AT_GNU_locviews);
    bool has_views = list->name == DW_AT_location && is_offset(info, views);
    spend(info->job, entry->count);
    return lists_update(lists_for(info, true), &info->unit, list->value,
                        has_views ? views->value : NO_VIEWS);
}

static void update_offset(struct info *info, const struct entry *entry,
                          const struct attribute *attribute)
{
    struct point new;
    if (attribute->name == DW_AT_ranges || attribute->name == DW_AT_start_scope) {
        new = lists_update(lists_for(info, false), &info->unit, attribute->value, NO_VIEWS).list;
    } else if (is_location(attribute->name)) {
        new = update_location(info, entry, attribute).list;
    } else if (attribute->name == DW_AT_GNU_locviews) {
        const struct attribute *list = entry_find(entry, DW_AT_location);
        new = is_offset(info, list) ? update_location(info, entry, list).views : (struct point){};
    } else {
        return;
    }
    put_point(replace(info, attribute), new);
}

static void update_address(struct info *info, const struct entry *entry,
                           const struct attribute *attribute)
{
    bool is_return =
        attribute->name == DW_AT_call_return_pc ||
        (attribute->name == DW_AT_low_pc && entry->abbreviation->tag == DW_TAG_GNU_call_site);
    uint32_t slot = unit_address_offset(&info->unit, attribute->value);
    if (attribute->form != DW_FORM_addr) {
        addresses_use(&info->addresses, slot, is_return);
    } else if (is_return) {
        put_return(replace(info, attribute), &info->source, attribute->at);
    } else {
        put_moved(replace(info, attribute), &info->source, attribute->at);
    }
}

// A unit's tables of offsets come before any of its other lists.
static struct point index_lists(struct info *info, const struct attribute *table, bool locations)
{
    return is_offset(info, table)
               ? lists_index(lists_for(info, locations), &info->unit, table->value)
               : (struct point){};
}

static void update_entry(struct info *info, const struct entry *entry)
{
    const struct attribute *tables[2] = {};
    struct point new_tables[2] = {};
    if (entry->depth == 0) {
        tables[0] = entry_find(entry, DW_AT_rnglists_base);
        tables[1] = entry_find(entry, DW_AT_loclists_base);
        new_tables[0] = index_lists(info, tables[0], false);
        new_tables[1] = index_lists(info, tables[1], true);
    }
    struct extent *extent = &info->extent;
    extent_read(extent, &info->entries, &info->source, &info->unit, entry);
    uint32_t flags = function_flags(info, entry);
    if (entry->depth == 0) {
        info->unit.new_base =
            extent->high ? extent_base(extent, entry) : moves_label(info->job, info->unit.base);
    }

    for (uint32_t i = 0; i < entry->count; i++) {
        const struct attribute *attribute = &entry->attributes[i];
        bool indexed = form_is_address_index(attribute->form);
        if ((attribute == extent->low || attribute == extent->high) && !indexed) {
            extent_write(extent, replace(info, attribute), lists_for(info, false), &info->unit,
                         entry, attribute);
        } else if (attribute->form == DW_FORM_addr || indexed) {
            update_address(info, entry, attribute);
        } else if (is_offset(info, attribute) &&
                   (attribute == tables[0] || attribute == tables[1])) {
            put_point(replace(info, attribute), new_tables[attribute == tables[1]]);
        } else if (is_offset(info, attribute) && attribute->name == DW_AT_stmt_list) {
            put_line_table(replace(info, attribute), info->lines, &info->source, attribute->at);
        } else if (is_offset(info, attribute)) {
            update_offset(info, entry, attribute);
        } else if (is_expression(info, attribute)) {
            update_expression(info, attribute, flags);
        }
    }
}

static void walk(struct info *info, void (*visit)(struct info *, const struct entry *))
{
    struct cursor cursor = source_cursor(&info->source, 0);
    while (unit_next(&info->entries, &info->source, &cursor, &info->unit)) {
        struct entry entry;
        while (entry_next(&info->entries, &info->source, &info->unit, &entry)) {
            visit(info, &entry);
        }
        lists_end_unit(lists_for(info, false));
        lists_end_unit(lists_for(info, true));
    }
}

// An object has a .debug_info of its own for each type unit.
static void update_sections(struct info *info)
{
    const struct image *image = info->job->before;
    g_autoptr(GArray) sources = g_array_new(false, false, sizeof(struct source));
    for (uint32_t i = 1; i < image->section_count; i++) {
        if (is_dwarf_kind(&image->sections[i], "info") ||
            is_dwarf_kind(&image->sections[i], "types")) {
            info->source = source_open(info->job, i);
            g_array_append_val(sources, info->source);
            walk(info, plan_entry);
        }
    }
    for (unsigned i = 0; i < sources->len; i++) {
        info->source = g_array_index(sources, struct source, i);
        info->out = writer_open(info->job, info->source.index);
        info->copied = 0;
        walk(info, update_entry);
        put_copy(&info->out, &info->source, info->copied, info->source.size);
        writer_commit(&info->out);
        writer_close(&info->out);
        source_close(&info->source);
    }
}

void info_update(struct job *job, const struct lines *lines)
{
    static const char *const names[2][2] = {{".debug_ranges", ".debug_loc"},
                                            {".debug_rnglists", ".debug_loclists"}};
    struct info info = {
        .job = job,
        .lines = lines,
        .entries = entries_open(job),
        .extent.pieces = pieces_new(),
        .scopes = g_array_new(false, true, sizeof(uint32_t)),
    };
    const struct source *abbreviations = &info.entries.abbreviations;
    info.abbreviations = writer_open(job, abbreviations->index);
    put_bytes(&info.abbreviations, abbreviations->raw, abbreviations->size);
    info.addresses = addresses_open(&info.entries.addresses);
    for (unsigned i = 0; i < 4; i++) {
        lists_open(&info.lists[i / 2][i % 2], &info.entries, names[i / 2][i % 2], i % 2, i / 2);
    }

    update_sections(&info);
    addresses_update(&info.addresses);
    writer_commit(&info.abbreviations);

    for (unsigned i = 0; i < 4; i++) {
        lists_close(&info.lists[i / 2][i % 2]);
    }
    writer_close(&info.abbreviations);
    entries_close(&info.entries);
    g_array_unref(info.extent.pieces);
    g_array_unref(info.scopes);
}
