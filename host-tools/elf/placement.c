#include "elf/placement.h"

#include "elf/extents.h"
#include "program/layout.h"

static struct area *area_of(const struct lifted *lifted, const struct extent *extent)
{
    return lifted->areas[extent_spot(&lifted->survey, extent, 0).section];
}

static int64_t shift_of(const struct area *area)
{
    return (int32_t)(area->address - area->origin);
}

// What must not move is left where it is even if that overlaps; check_layout() then says so.
static int64_t round_up(int64_t shift, unsigned log)
{
    if (log == ALIGN_FIXED)
        return MAX(shift, 0);
    return (shift + (1LL << log) - 1) & -(1LL << log);
}

static int64_t shift_for(const struct lifted *lifted, const struct extent *extent, int64_t carried)
{
    if (extent->partner)
        return shift_of(area_of(lifted, extent->partner)) +
               shift_of(lifted->areas[extent->section]) -
               shift_of(lifted->areas[extent->partner->section]);
    if (!extent->follows || extent->log == ALIGN_FIXED)
        return 0;
    bool is_misaligned = lifted->survey.expanding && extent->has_code && !extent->is_load;
    return round_up(carried, extent->log) + (is_misaligned ? -extent->start % 4 : 0);
}

static void place_extents(const struct lifted *lifted)
{
    const struct survey *survey = &lifted->survey;
    int64_t carried = 0;
    for (unsigned i = 0; i < survey->extents->len; i++) {
        const struct extent *extent = extent_number(survey, i);
        struct area *area = area_of(lifted, extent);
        int64_t shift = shift_for(lifted, extent, carried);
        area->address = area->origin + (uint32_t)shift;
        if (extent->is_load) {
            area->size = lifted->areas[extent->section]->size;
        } else if (extent->has_code) {
            int64_t base = area->copied ? 0 : shift;
            int64_t change = (int64_t)area->least_size - area->old_size;
            change =
                extent->keeps_size ? MAX(change, 0) : round_up(base + change, extent->grain) - base;
            area->size = area->old_size + (uint32_t)change;
        }
        carried = shift + area->size - area->old_size;
    }
}

// Items still have the addresses of the last round.
static uint32_t present_address(const struct lifted *lifted, struct spot spot)
{
    struct place place = place_of(lifted, spot);
    const struct item *item = place_item(place);
    if (!item)
        return place.offset;
    const struct area *area = item->function->area;
    bool is_end = item == &area->items[area->item_count - 1];
    return area->address + (is_end ? area->size : item->address - area->laid_at) + place.offset;
}

static void place_areas(struct program *, void *context)
{
    const struct lifted *lifted = context;
    const struct survey *survey = &lifted->survey;
    // Twice, since what is loaded depends on where it runs, which may come later in the order.
    place_extents(lifted);
    place_extents(lifted);
    for (unsigned i = 0; i < survey->differences->len; i++) {
        const struct difference *span = &g_array_index(survey->differences, struct difference, i);
        lifted->areas[size_section(survey, i)]->address =
            (present_address(lifted, span->end) - present_address(lifted, span->start)) >>
            span->shift;
    }
}

void lay_out(struct lifted *lifted)
{
    program_lay_out(lifted->program, lifted->program->whole ? place_areas : nullptr, lifted);
}

static bool is_in_image(const struct survey *survey, const struct extent *extent)
{
    const struct section *section = &survey->image->sections[extent->section];
    return section_is_loaded(section) && section->load_address == extent->start;
}

void note_widened_gaps(const struct lifted *lifted)
{
    const struct survey *survey = &lifted->survey;
    const struct area *last = nullptr;
    bool is_fixed = false;
    for (unsigned i = 0; i < survey->extents->len; i++) {
        const struct extent *extent = extent_number(survey, i);
        const struct area *area = area_of(lifted, extent);
        is_fixed |= !extent->follows;
        if (!is_in_image(survey, extent))
            continue;
        struct finding finding = {
            {area->index, extent->start, extent->start}, GAP_SHOWS_PLACE, nullptr, true};
        if (is_fixed && last && last->address + last->size < last->origin + last->old_size)
            g_array_append_val(survey->findings, finding);
        last = area;
        is_fixed = false;
    }
}

static void hold_item(GArray *held, const struct item *item, uint32_t offset)
{
    if (item && item->origin != NO_ORIGIN) {
        struct spot spot = spot_at(item->function->area->index, item->origin);
        spot.address += offset;
        g_array_append_val(held, spot);
    }
}

void find_stretched(const struct lifted *lifted, GArray *held)
{
    const struct program *program = lifted->program;
    for (unsigned i = 0; i < program->areas->len; i++) {
        const struct area *area = program_area(program, i);
        for (const struct item *item = area->items; item < area->items + area->item_count; item++) {
            if (item->kind != ITEM_INSTRUCTION || !item->ref || item->flags & ITEM_CHANGED ||
                (item->size <= MAX(item->old_size, 4) && item_reaches(program, item)))
                continue;
            const struct item *target = place_item(item->ref->target);
            if (item->ref->kind == REF_GP)
                hold_item(held, place_item(program->gp), 0);
            else if (item->size == 8 && item->ref->kind == REF_JUMP && target &&
                     target->function->area == area)
                continue;
            else
                hold_item(held, item, 0);
            hold_item(held, target, item->ref->target.offset);
        }
    }
}

static bool is_overrun(const struct item *item)
{
    return item->kind == ITEM_PADDING && item->align->log == ALIGN_FIXED &&
           item->address + item->align->size != item->align->skew;
}

void find_grown(const struct lifted *lifted, GArray *grown)
{
    for (unsigned i = 0; i < lifted->program->areas->len; i++) {
        const struct area *area = program_area(lifted->program, i);
        bool has_grown = area->least_size > area->old_size;
        for (uint32_t j = 0; j < area->item_count; j++)
            has_grown |= is_overrun(&area->items[j]);
        if (has_grown && area->has_code && !area->spared)
            g_array_append_val(grown, area->index);
    }
}

static const struct finding *reason_to_stay(const struct survey *survey, const struct extent *from)
{
    for (unsigned i = 0; i < survey->findings->len; i++) {
        const struct finding *finding = &g_array_index(survey->findings, struct finding, i);
        const struct extent *extent = extent_of(survey, finding->range.section);
        if (finding->holds_address && extent && extent >= from &&
            finding->range.start >= from->start)
            return finding;
    }
    return nullptr;
}

static bool cannot_grow(const struct survey *survey, const struct extent *extent, const char *name,
                        struct error *error)
{
    const struct finding *why = extent ? reason_to_stay(survey, extent) : nullptr;
    if (!why)
        return fail(error,
                    "%s would grow past an address that was chosen in it; make room there "
                    "and link again, or expand the object files",
                    name);
    return fail(error,
                "%s cannot grow, since 0x%x has to stay (%s%s%s); expand the object files and "
                "link again",
                name, why->range.start, why->symbol ? why->symbol : "", why->symbol ? " " : "",
                why->reason);
}

static bool check_extents(const struct lifted *lifted, struct error *error)
{
    const struct survey *survey = &lifted->survey;
    const struct area *highest = nullptr;
    uint64_t reach = 0;
    for (unsigned i = 0; i < survey->extents->len; i++) {
        const struct extent *extent = extent_number(survey, i);
        const struct area *area = area_of(lifted, extent);
        if (extent->size == 0)
            continue;
        if (highest && extent[-1].reach <= extent->start && reach > area->address) {
            if (extent->follows && reason_to_stay(survey, extent))
                return cannot_grow(survey, extent, highest->name, error);
            return fail(error,
                        "%s would end at 0x%lx and overlap %s, which is %s at 0x%x; make room for "
                        "%lu more bytes in the linker script",
                        highest->name, reach, area->name, extent->is_load ? "loaded" : "fixed",
                        area->address, reach - area->address);
        }
        if (extent->has_code && !extent->is_load && extent->keeps_size &&
            area->size != area->old_size)
            return cannot_grow(survey, extent, area->name, error);
        if (area->has_code && area->address % program_unit(lifted->program) != 0)
            return fail(error, "%s is fixed at 0x%x, which is not a multiple of %u", area->name,
                        area->address, program_unit(lifted->program));
        if (!highest || area->origin + shift_of(area) + area->size > (int64_t)reach) {
            highest = area;
            reach = area->origin + shift_of(area) + area->size;
        }
    }
    return reach <= UINT32_MAX || fail(error, "%s would pass the end of memory", highest->name);
}

static bool check_limits(const struct lifted *lifted, struct error *error)
{
    const struct survey *survey = &lifted->survey;
    for (unsigned i = 0; i < survey->limits->len; i++) {
        const struct symbol *limit =
            image_symbol(survey->image, g_array_index(survey->limits, uint32_t, i));
        const struct area *area = area_of(lifted, extent_before(survey, limit->value));
        if (area->address + area->size > limit->value)
            return fail(error,
                        "%s would end at 0x%x and overlap what lies at %s (0x%x); make room in the "
                        "linker script",
                        area->name, area->address + area->size, limit->name, limit->value);
    }
    return true;
}

bool check_layout(const struct lifted *lifted, struct error *error)
{
    const struct survey *survey = &lifted->survey;
    for (unsigned i = 0; i < survey->strides->len; i++) {
        const struct stride *stride = &g_array_index(survey->strides, struct stride, i);
        struct range range = stride->range;
        uint32_t distance = place_address(place_of(lifted, spot_at(range.section, range.end))) -
                            place_address(place_of(lifted, spot_at(range.section, range.start)));
        if (round_up(distance, stride->log) != round_up(range.end - range.start, stride->log))
            return fail(error,
                        "%s: the code from 0x%x to 0x%x is found by its distance, which expanding "
                        "would change; assemble it under .option norvc",
                        lifted->areas[range.section]->name, range.start, range.end);
    }
    for (unsigned i = 0; i < lifted->program->areas->len; i++) {
        const struct area *area = program_area(lifted->program, i);
        const struct code *code = survey_code(survey, area->index);
        for (uint32_t j = 0; code && code->alignments && j < area->item_count; j++) {
            if (is_overrun(&area->items[j]))
                return cannot_grow(survey, extent_of(survey, area->index), area->name, error);
        }
    }
    return check_extents(lifted, error) && check_limits(lifted, error);
}
