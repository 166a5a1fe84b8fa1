#include "debug/dwarf/extent.h"

#include "debug/remap/labels.h"
#include "debug/remap/moves.h"

#include <dwarf.h>

void extent_read(struct extent *extent, const struct entries *entries, const struct source *info,
                 const struct unit *unit, const struct entry *entry)
{
    const struct attribute *low = entry_find(entry, DW_AT_low_pc);
    const struct attribute *high = low ? entry_find(entry, DW_AT_high_pc) : nullptr;
    extent->low = high ? low : nullptr;
    extent->high = high;
    if (!high) {
        return;
    }
    struct point old = extent->old_start = attribute_point(entries, info, unit, low);
    moves_find(info->job, old, high->value + (high->form == DW_FORM_addr ? 0 : old.address),
               extent->pieces);
    pieces_join(extent->pieces);
    if (extent->pieces->len) {
        extent->start = (struct point){old.section, piece_at(extent->pieces, 0)->new_start};
        extent->end = piece_at(extent->pieces, 0)->new_end;
    } else {
        extent->start = old.section ? moves_label(info->job, old) : (struct point){};
        extent->end = extent->start.address;
    }
}

static bool is_word(const struct attribute *attribute)
{
    return attribute->form == DW_FORM_addr || attribute->form == DW_FORM_data4;
}

// GNU as writes a ULEB128.
static bool has_room(const struct attribute *high, uint32_t size)
{
    uint32_t bytes = high->end - high->at;
    return g_bit_storage(size) <= (high->form == DW_FORM_udata ? 7 : 8) * MIN(bytes, 5U);
}

static bool pair_will_do(const struct extent *extent, struct job *job)
{
    struct point start = extent->start;
    if (!extent->pieces->len) {
        return true;
    }
    // An address in .debug_addr may be shared, so it follows its own instruction.
    if (extent->pieces->len > 1 || (extent->low->form != DW_FORM_addr &&
                                    moves_label(job, extent->old_start).address != start.address)) {
        return false;
    }
    return is_word(extent->high) || (has_room(extent->high, extent->end - start.address) &&
                                     !may_shrink(job, start.section, start.address, extent->end));
}

static void redeclare(struct writer *abbreviations, const struct attribute *attribute,
                      unsigned name, unsigned form)
{
    uint8_t *declared = abbreviations->bytes->data + attribute->declared_at;
    if ((declared[0] | declared[1]) & 0x80) {
        give_up(abbreviations->job, "an abbreviation is padded");
    }
    declared[0] = name;
    declared[1] = form;
}

void extent_plan(const struct extent *extent, const struct source *info, const struct unit *unit,
                 const struct entry *entry, struct writer *abbreviations)
{
    const struct attribute *low = extent->low, *high = extent->high;
    bool is_number = high->form == DW_FORM_udata || high->form == DW_FORM_data1 ||
                     high->form == DW_FORM_data2 || high->form == DW_FORM_data8;
    if (!is_word(high) && !(is_number && low->form == DW_FORM_addr)) {
        source_reject(info, high->at, "DW_AT_high_pc has an unknown form");
    }
    if (info->job->failed || entry->abbreviation->gets_ranges || pair_will_do(extent, info->job)) {
        return;
    }
    entry->abbreviation->gets_ranges = true;
    redeclare(abbreviations, is_word(high) ? high : low, DW_AT_ranges,
              unit->version >= 4 ? DW_FORM_sec_offset : DW_FORM_data4);
    if (!is_word(high)) {
        // A column of 0 says nothing.
        redeclare(abbreviations, high, DW_AT_decl_column, high->form);
    }
}

struct point extent_base(const struct extent *extent, const struct entry *entry)
{
    return entry->abbreviation->gets_ranges && !is_word(extent->high) ? (struct point){}
                                                                      : extent->start;
}

void extent_write(const struct extent *extent, struct writer *out, struct lists *ranges,
                  const struct unit *unit, const struct entry *entry,
                  const struct attribute *attribute)
{
    const struct attribute *high = extent->high;
    bool gets_ranges = entry->abbreviation->gets_ranges;
    uint32_t size = gets_ranges ? 0 : extent->end - extent->start.address;
    if (gets_ranges && attribute == (is_word(high) ? high : extent->low)) {
        put_point(out, lists_add(ranges, unit, extent->start.section, extent->pieces));
    } else if (attribute->form == DW_FORM_addr) {
        put_point(out, attribute == high ? (struct point){extent->start.section, extent->end}
                                         : extent->start);
    } else if (attribute->form == DW_FORM_data4) {
        put_distance(out, extent->start, extent->end);
    } else if (attribute->form == DW_FORM_udata) {
        put_uleb_in(out, size, high->end - high->at);
    } else {
        for (uint32_t at = high->at; at < high->end; at++, size >>= 8) {
            put(out, size, 1);
        }
    }
}
