#include "debug/dwarf/list_items.h"

#include "debug/dwarf/expression.h"
#include "debug/remap/labels.h"

#include <dwarf.h>

// Before DWARF 5, a pair that starts with this sets the base address.
#define BASE_SELECTION UINT32_MAX

enum item_kind {
    ITEM_END,
    ITEM_BASE,
    ITEM_RANGE,
};

static enum item_kind take_pair(struct lists *lists, struct cursor *cursor, struct point base,
                                struct list_item *item)
{
    const struct source *source = &lists->source;
    uint32_t at = cursor->at, start = take(cursor, 4), end = take(cursor, 4);
    if (start == BASE_SELECTION) {
        item->start = source_point(source, at + 4);
        return ITEM_BASE;
    }
    const struct relocation *relocation = source_relocation(source, at);
    if (cursor->failed || (!start && !end && (!relocation || source->job->before->executable))) {
        return ITEM_END;
    }
    bool absolute = relocation && relocation->type == R_RISCV_32;
    item->start = absolute ? source_point(source, at) : source_point_from(source, base, start);
    item->end = item->start.address + (end - start);
    return ITEM_RANGE;
}

static struct point take_indexed(struct lists *lists, const struct unit *unit,
                                 struct cursor *cursor)
{
    return source_point(lists->addresses, unit_address_offset(unit, take_uleb(cursor)));
}

// Range lists have the codes of location lists, less one: DW_LLE_default_location.
static unsigned code_shift(const struct lists *lists, unsigned code)
{
    return !lists->locations && code >= DW_LLE_default_location;
}

static enum item_kind take_coded(struct lists *lists, const struct unit *unit,
                                 struct cursor *cursor, struct point base, struct list_item *item)
{
    unsigned code = take(cursor, 1);
    switch (code + code_shift(lists, code)) {
    case DW_LLE_end_of_list:
        return ITEM_END;
    case DW_LLE_base_addressx:
        item->start = take_indexed(lists, unit, cursor);
        return ITEM_BASE;
    case DW_LLE_base_address:
        item->start = take_point(&lists->source, cursor);
        return ITEM_BASE;
    case DW_LLE_startx_endx:
        item->start = take_indexed(lists, unit, cursor);
        item->end = take_indexed(lists, unit, cursor).address;
        break;
    case DW_LLE_startx_length:
        item->start = take_indexed(lists, unit, cursor);
        item->end = item->start.address + take_uleb(cursor);
        break;
    case DW_LLE_offset_pair:
        item->start = source_point_from(&lists->source, base, take_uleb(cursor));
        item->end = base.address + take_uleb(cursor);
        break;
    case DW_LLE_start_end:
        item->start = take_point(&lists->source, cursor);
        item->end = take(cursor, 4);
        break;
    case DW_LLE_start_length:
        item->start = take_point(&lists->source, cursor);
        item->end = item->start.address + take_uleb(cursor);
        break;
    default:
        cursor_fail(cursor);
        return ITEM_END;
    }
    return ITEM_RANGE;
}

void list_read(struct lists *lists, const struct unit *unit, uint32_t offset, uint32_t views)
{
    struct cursor cursor = source_cursor(&lists->source, offset);
    struct cursor numbers = source_cursor(&lists->source, views);
    struct point base = unit->base;
    g_array_set_size(lists->items, 0);
    while (spend(lists->source.job, 8)) {
        struct list_item item = {};
        enum item_kind kind = lists->modern ? take_coded(lists, unit, &cursor, base, &item)
                                            : take_pair(lists, &cursor, base, &item);
        if (kind == ITEM_END) {
            break;
        }
        if (kind == ITEM_BASE) {
            base = item.start;
            continue;
        }
        if (lists->locations) {
            item.expression =
                take_part(&cursor, lists->modern ? take_uleb(&cursor) : take(&cursor, 2));
            item.views[0] = take_uleb(&numbers);
            item.views[1] = take_uleb(&numbers);
        }
        g_array_append_val(lists->items, item);
    }
    source_check(&lists->source, &cursor, offset);
}

static void put_location(struct lists *lists, const struct list_item *item)
{
    uint32_t size = item->expression.end - item->expression.at;
    if (!lists->locations) {
        return;
    }
    if (lists->modern) {
        put_uleb(&lists->out, size);
    } else {
        put(&lists->out, size, 2);
    }
    put_expression(&lists->out, &lists->source, item->expression);
}

// Whole addresses, since a ULEB128 cannot be relocated in a way that every linker knows.
static void put_coded(struct lists *lists, const struct list_item *item,
                      const struct list_item *end)
{
    struct writer *out = &lists->out;
    for (; item < end; item++) {
        bool fixed = !may_shrink(out->job, item->start.section, item->start.address, item->end);
        unsigned code = fixed ? DW_LLE_start_length : DW_LLE_start_end;
        put(out, code - code_shift(lists, code), 1);
        put_point(out, item->start);
        if (fixed) {
            put_uleb(out, item->end - item->start.address);
        } else {
            put_point(out, (struct point){item->start.section, item->end});
        }
        put_location(lists, item);
    }
    put(out, DW_LLE_end_of_list, 1);
}

// They count from the unit's base if they can: addr2line 2.40 does not see another being selected.
static void put_pairs(struct lists *lists, const struct unit *unit, const struct list_item *item,
                      const struct list_item *end)
{
    struct writer *out = &lists->out;
    struct point base = unit->new_base;
    for (const struct list_item *each = item; each < end; each++) {
        if (each->start.section != base.section || each->start.address < base.address) {
            base = (struct point){};
        }
    }
    if (item < end && unit->base.section && !base.section) {
        put(out, BASE_SELECTION, 4);
        put(out, 0, 4);
    }
    for (; item < end; item++) {
        if (base.section) {
            put_distance(out, base, item->start.address);
            put_distance(out, base, item->end);
        } else {
            put_point(out, item->start);
            put_point(out, (struct point){item->start.section, item->end});
        }
        put_location(lists, item);
    }
    put(out, 0, 4);
    put(out, 0, 4);
}

void list_write(struct lists *lists, const struct unit *unit, const GArray *items)
{
    const struct list_item *first = (const struct list_item *)items->data;
    const struct list_item *end = items->len ? first + items->len : first;
    if (lists->modern) {
        put_coded(lists, first, end);
    } else {
        put_pairs(lists, unit, first, end);
    }
}
