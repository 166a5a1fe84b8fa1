#include "debug/dwarf/expression.h"
#include "debug/dwarf/list_items.h"
#include "debug/remap/moves.h"

#include <dwarf.h>

void lists_open(struct lists *lists, const struct entries *entries, const char *name,
                bool locations, bool modern)
{
    struct job *job = entries->addresses.job;
    uint32_t section = dwarf_section(job->before, name + strlen(".debug_"));
    *lists = (struct lists){
        .name = name,
        .locations = locations,
        .modern = modern,
        .source = source_open(job, section),
        .addresses = &entries->addresses,
        .out = writer_open(job, section),
        .done = g_hash_table_new_full(nullptr, nullptr, nullptr, g_free),
        .items = g_array_new(false, false, sizeof(struct list_item)),
        .pieces = pieces_new(),
    };
}

void lists_close(struct lists *lists)
{
    writer_commit_anew(&lists->out);
    writer_close(&lists->out);
    source_close(&lists->source);
    g_hash_table_unref(lists->done);
    g_array_unref(lists->items);
    g_array_unref(lists->pieces);
}

// Where the next list goes. The first of a unit gets a header, with room for `count` offsets.
static struct point begin(struct lists *lists, uint32_t count)
{
    struct writer *out = &lists->out;
    if (!out->section) {
        out->section = image_add_section(out->job->after, lists->name, SHT_PROGBITS);
    }
    if (lists->modern && !lists->in_unit) {
        lists->in_unit = true;
        lists->unit_start = begin_unit(out);
        put(out, 5, 2); // version
        put(out, 4, 2); // address size, and no segment
        put(out, count, 4);
    }
    return (struct point){out->section, writer_size(out)};
}

void lists_end_unit(struct lists *lists)
{
    if (lists->in_unit) {
        end_unit(&lists->out, lists->unit_start);
    }
    lists->in_unit = false;
}

// Items that touch become one, if they say the same.
static void append(GArray *items, struct list_item item)
{
    struct list_item *last =
        items->len ? &g_array_index(items, struct list_item, items->len - 1) : nullptr;
    if (last && last->start.section == item.start.section && last->end == item.start.address &&
        last->expression.at == item.expression.at) {
        last->end = item.end;
    } else {
        g_array_append_val(items, item);
    }
}

// A call to shared code stands for instructions on either side of it that are gone. A location that
// held for only some of them is not known while the shared code runs.
static void trim(struct list_item *item, const struct list_item *old, const struct piece *piece)
{
    const struct move *first = piece->first, *last = piece->last;
    if (last->flags & SPAN_CHANGED && old->end < last->gap_end && last->old_end < last->gap_end) {
        item->end = MIN(item->end, last->new_start + 1);
    }
    if (first->flags & SPAN_CHANGED && old->start.address > first->gap_start &&
        first->old_start > first->gap_start) {
        item->start.address = MAX(item->start.address, first->new_start + first->new_size - 1);
    }
}

static void move_item(struct lists *lists, const struct unit *unit, const struct list_item *old,
                      GArray *items)
{
    struct job *job = lists->out.job;
    struct list_item item = *old;
    if (old->start.address == old->end) {
        // GCC gives an empty range for where an argument is on entry, and GDB reads it.
        const struct move *move = moves_at(job, old->start);
        if (lists->locations && move &&
            expression_holds(&lists->source, old->expression, move->flags)) {
            item.end = item.start.address = move_address(move, old->end);
            // As a pair of zeros it would end the list.
            if (lists->modern || (item.end && item.end != unit->new_base.address)) {
                append(items, item);
            }
        }
        return;
    }
    moves_find(job, old->start, old->end, lists->pieces);
    for (unsigned i = 0; i < lists->pieces->len; i++) {
        const struct piece *piece = piece_at(lists->pieces, i);
        item.start.address = piece->new_start;
        item.end = piece->new_end;
        if (lists->locations) {
            trim(&item, old, piece);
        }
        if (spend(job, item.expression.end - item.expression.at) && item.start.address < item.end &&
            expression_holds(&lists->source, item.expression, piece->first->flags)) {
            append(items, item);
        }
    }
}

struct new_list lists_update(struct lists *lists, const struct unit *unit, uint32_t offset,
                             uint32_t views)
{
    struct new_list *new = g_hash_table_lookup(lists->done, GUINT_TO_POINTER(offset));
    if (new) {
        return *new;
    }
    g_autoptr(GArray) items = g_array_new(false, false, sizeof(struct list_item));
    list_read(lists, unit, offset, views);
    if (lists->out.job->failed) {
        return (struct new_list){};
    }
    for (unsigned i = 0; i < lists->items->len; i++) {
        move_item(lists, unit, &g_array_index(lists->items, struct list_item, i), items);
    }
    new = g_new(struct new_list, 1);
    g_hash_table_insert(lists->done, GUINT_TO_POINTER(offset), new);
    new->views = begin(lists, 0);
    for (unsigned i = 0; i < items->len && views != NO_VIEWS; i++) {
        put_uleb(&lists->out, g_array_index(items, struct list_item, i).views[0]);
        put_uleb(&lists->out, g_array_index(items, struct list_item, i).views[1]);
    }
    new->list = begin(lists, 0);
    list_write(lists, unit, items);
    return *new;
}

static uint32_t indexed_list(struct lists *lists, uint32_t index)
{
    struct cursor cursor = source_cursor(&lists->source, lists->old_table + 4 * index);
    uint32_t offset = lists->old_table + take(&cursor, 4);
    source_check(&lists->source, &cursor, lists->old_table);
    return offset;
}

struct point lists_index(struct lists *lists, const struct unit *unit, uint32_t table)
{
    struct cursor cursor = source_cursor(&lists->source, table - 4);
    uint32_t count = take(&cursor, 4);
    skip(&cursor, MIN(count, UINT32_MAX / 4) * 4);
    if (!source_check(&lists->source, &cursor, table) || !spend(lists->out.job, 4 * count)) {
        return (struct point){};
    }
    lists_end_unit(lists);
    struct point new = begin(lists, count);
    lists->old_table = table;
    for (uint32_t i = 0; i < count; i++) {
        put(&lists->out, 0, 4);
    }
    for (uint32_t i = 0; i < count; i++) {
        struct point list = lists_update(lists, unit, indexed_list(lists, i), NO_VIEWS).list;
        patch(&lists->out, new.address + 4 * i, list.address - new.address);
    }
    return new;
}

struct point lists_add(struct lists *lists, const struct unit *unit, uint32_t section,
                       const GArray *pieces)
{
    g_array_set_size(lists->items, 0);
    for (unsigned i = 0; i < pieces->len; i++) {
        const struct piece *piece = piece_at(pieces, i);
        append(lists->items,
               (struct list_item){.start = {section, piece->new_start}, .end = piece->new_end});
    }
    struct point list = begin(lists, 0);
    list_write(lists, unit, lists->items);
    return list;
}

struct point lists_first(struct lists *lists, const struct unit *unit,
                         const struct attribute *attribute)
{
    bool indexed = attribute->form == DW_FORM_rnglistx;
    list_read(lists, unit, indexed ? indexed_list(lists, attribute->value) : attribute->value,
              NO_VIEWS);
    return lists->items->len ? g_array_index(lists->items, struct list_item, 0).start
                             : (struct point){};
}
