#include "elf/bare.h"

#define ALIGNMENT_SLACK 16U
#define MOST_LABELS 256
#define MOST_TERMS 32 // of a sum of sizes

bool boundary_at(const struct survey *survey, uint32_t address, struct spot *spot)
{
    const struct extent *extent = extent_before(survey, address);
    if (!extent)
        return false;
    *spot = extent_spot(survey, extent, address);
    if (extent->start == address && extent->size > 0)
        return true;
    uint32_t past = address - extent->reach;
    if (address < extent->reach || past >= MIN(1U << roundness(address), ALIGNMENT_SLACK))
        return false;
    while (extent->start + extent->size != extent->reach)
        extent--;
    *spot = extent_spot(survey, extent, address);
    spot->anchor = extent->reach;
    return true;
}

bool landmark_at(const struct survey *survey, uint32_t address, struct spot *spot)
{
    if (boundary_at(survey, address, spot))
        return true;
    const struct extent *extent = extent_at(survey, address);
    if (!extent || extent->is_load || !extent->has_code)
        return false;
    *spot = spot_at(extent->section, address);
    return *marks_at(survey->codes[extent->section], address) & ANY_NAME;
}

static bool is_label_or_boundary(const struct survey *survey, struct spot spot)
{
    const struct code *code = survey_code(survey, spot.section);
    return !code || spot.anchor == code->start || spot.anchor == code->end ||
           *marks_at(code, spot.anchor) & MARK_LABEL;
}

static bool span_of_bytes(const struct survey *survey, uint32_t start, uint32_t size,
                          struct difference *span)
{
    if (size == 0 || start + size < start || !landmark_at(survey, start, &span->start) ||
        !landmark_at(survey, start + size, &span->end) ||
        span->end.address - span->end.anchor >= 4 || !is_label_or_boundary(survey, span->end))
        return false;
    const struct extent *first = extent_of(survey, span->start.section);
    const struct extent *last = extent_before(survey, span->end.anchor - 1);
    // The end belongs to what lies before it, whatever starts there.
    const struct extent *holder = extent_at(survey, span->end.anchor - 1);
    if (holder) {
        last = holder;
        span->end.section = extent_spot(survey, holder, 0).section;
    }
    bool changes = false;
    for (const struct extent *extent = first; last && extent <= last; extent++)
        changes |= extent->has_code;
    return last && first <= last && changes && spot_moves(survey, span->end);
}

// As in SIZEOF(.text) + SIZEOF(.data).
static bool span_of_sum(const struct survey *survey, uint32_t start, uint32_t size,
                        struct difference *span)
{
    const struct extent *first = extent_at(survey, start), *last = first;
    if (!first || first->start != start || !first->has_code || size < LEAST_TELLING)
        return false;
    const struct extent *end = extent_number(survey, survey->extents->len);
    uint32_t sum = first->size;
    while (sum < size && last + 1 < end && last[1].follows && last - first < MOST_TERMS) {
        last++;
        sum += last->size;
    }
    *span = (struct difference){extent_spot(survey, first, start),
                                extent_spot(survey, last, last->start + last->size), 0};
    span->end.address = start + size;
    return sum == size;
}

bool span_from(const struct survey *survey, uint32_t start, uint32_t size, struct difference *span)
{
    for (span->shift = 0; span->shift <= 2; span->shift += 2)
        if (size >> (31 - span->shift) == 0 &&
            span_of_bytes(survey, start, size << span->shift, span))
            return true;
    return span_of_sum(survey, start, size, span);
}

bool prove_copy_distance(struct survey *survey, uint32_t value, struct spot *spot)
{
    // A round number is more likely a device's address or a limit.
    if (value < LOW_ADDRESS || roundness(value) >= 12)
        return false;
    for (unsigned i = 0; i < survey->extents->len; i++) {
        const struct extent *load = extent_number(survey, i);
        struct spot from = extent_spot(survey, load, load->start);
        struct spot to = spot_at(load->section, extent_of(survey, load->section)->start);
        if (value == to.address - from.address || value == from.address - to.address) {
            *spot = size_spot(survey, value == to.address - from.address
                                          ? (struct difference){from, to, 0}
                                          : (struct difference){to, from, 0});
            return true;
        }
    }
    return false;
}

GArray *span_starts(const struct survey *survey)
{
    GArray *starts = g_array_new(false, false, sizeof(uint32_t));
    for (unsigned i = 0; i < survey->extents->len; i++) {
        const struct extent *extent = extent_number(survey, i);
        if (extent->size > 0 && (extent->has_code || extent->stays))
            g_array_append_val(starts, extent->start);
    }
    guint most = starts->len + MOST_LABELS;
    for (uint32_t i = 1; i < survey->image->symbols->len && starts->len < most; i++) {
        const struct symbol *symbol = image_symbol(survey->image, i);
        const struct code *code = survey_code(survey, symbol->section);
        if (symbol->type == STT_NOTYPE && symbol->bind == STB_GLOBAL &&
            code_spans(code, symbol->value) && symbol->value != code->start)
            g_array_append_val(starts, symbol->value);
    }
    return starts;
}

void keep_span(struct survey *survey, struct difference span, const char *reason,
               const char *symbol)
{
    struct extent *first = extent_of(survey, span.start.section);
    struct extent *last = extent_of(survey, span.end.section);
    struct code *code = survey_code(survey, span.start.section);
    bool whole = span.start.anchor == first->start && span.end.anchor == last->start + last->size;
    if (whole) {
        for (struct extent *extent = first; extent <= last; extent++)
            extent->keeps_size = true;
        struct finding finding = {
            {span.end.section, span.end.anchor, span.end.anchor}, reason, symbol, true};
        g_array_append_val(survey->findings, finding);
    } else if (code && first == last) {
        freeze(survey, code, span.start.anchor, span.end.anchor,
               "a number with no relocation may be its size");
        keep_stride(survey, code, span.start.anchor, span.end.anchor);
    } else {
        keep_address(survey, span.start, reason, symbol);
        keep_address(survey, span.end, reason, symbol);
    }
}

struct spot size_spot(struct survey *survey, struct difference span)
{
    g_array_append_val(survey->differences, span);
    struct range join = {span.start.section, span.start.anchor, span.end.anchor};
    if (span.start.section == span.end.section && survey_code(survey, join.section) &&
        join.start != survey->codes[join.section]->start)
        g_array_append_val(survey->joins, join);
    return spot_at(size_section(survey, survey->differences->len - 1),
                   (span.end.address - span.start.address) >> span.shift);
}
