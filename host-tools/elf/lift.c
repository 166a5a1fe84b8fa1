#include "elf/lift.h"

#include "debug/debug.h"
#include "elf/extents.h"

static uint32_t old_size(const struct item *item)
{
    return item->kind == ITEM_INSTRUCTION ? item->old_size
           : item->kind == ITEM_PADDING   ? 1
                                          : item->word;
}

struct place place_of(const struct lifted *lifted, struct spot spot)
{
    const struct area *area = lifted_area(lifted, spot.section);
    if (!area)
        return (struct place){nullptr, spot.address};
    struct item *item = area_item_at(area, spot.anchor);
    uint32_t size = item->kind == ITEM_GONE ? item->old_size : old_size(item);
    // A place within padding is the place after it.
    if (spot.anchor >= item->origin + size && item != &area->items[area->item_count - 1])
        return (struct place){item + 1, spot.address - spot.anchor};
    return (struct place){item, spot.address - item->origin};
}

static struct area *add_area(struct lifted *lifted, uint32_t slot, const char *name, uint32_t start,
                             uint32_t size)
{
    struct area *area = lifted->areas[slot] = area_add(lifted->program, name, start, size);
    area->index = slot;
    return area;
}

static void fill_plain_area(struct program *program, struct area *area)
{
    struct function *function = program_alloc(program, sizeof *function);
    struct item *items = area->items = program_alloc(program, 2 * sizeof *items);
    uint32_t end = area->origin + area->old_size;
    area->item_count = 2;
    items[0] = (struct item){.next = &items[1], .word = area->old_size, .origin = area->origin};
    items[1] = (struct item){.prev = &items[0], .origin = end};
    for (unsigned i = 0; i < 2; i++) {
        items[i].function = function;
        items[i].kind = ITEM_DATA;
        items[i].address = items[i].origin;
    }
    *function = (struct function){.first = &items[0],
                                  .last = &items[1],
                                  .area = area,
                                  .origin = area->origin,
                                  .old_size = area->old_size,
                                  .flags = FUNCTION_OPAQUE | FUNCTION_FENCE};
    g_ptr_array_add(area->functions, function);
}

static bool add_areas(struct lifted *lifted, struct error *error)
{
    const struct survey *survey = &lifted->survey;
    const struct image *image = survey->image;
    for (uint32_t slot = 1; slot < size_section(survey, 0); slot++) {
        uint32_t index = slot % image->section_count;
        const struct section *section = &image->sections[index];
        const struct extent *extent = extent_of(survey, slot);
        const struct code *code = survey_code(survey, slot);
        if (!extent && !code)
            continue;
        struct area *area = add_area(lifted, slot, section->name, extent ? extent->start : 0,
                                     section->header.sh_size);
        area->bytes = slot == index ? section->data : nullptr;
        area->has_code = code != nullptr;
        area->relaxable = code && code->relaxable;
        area->stays = extent && (extent->stays || extent->log == ALIGN_FIXED);
        area->copied = slot == index && extent_of(survey, load_section(survey, index));
        if (!code)
            fill_plain_area(lifted->program, area);
        else if (!lift_items(lifted, code, error))
            return false;
    }
    for (unsigned i = 0; i < survey->differences->len; i++) {
        const struct difference *span = &g_array_index(survey->differences, struct difference, i);
        fill_plain_area(lifted->program,
                        add_area(lifted, size_section(survey, i), "a size",
                                 (span->end.address - span->start.address) >> span->shift, 0));
    }
    return true;
}

static void name_functions(const struct lifted *lifted)
{
    const struct image *image = lifted->survey.image;
    for (uint32_t i = 1; i < image->symbols->len; i++) {
        const struct symbol *symbol = image_symbol(image, i);
        const struct code *code = survey_code(&lifted->survey, symbol->section);
        if (!code_spans(code, symbol->value) || symbol->type == STT_SECTION ||
            is_temporary(symbol) || is_mapping_symbol(symbol))
            continue;
        struct function *function =
            area_item_at(lifted->areas[code->index], symbol->value)->function;
        if (function->origin != symbol->value)
            continue;
        if (!function->name || (symbol->type == STT_FUNC && symbol->bind == STB_GLOBAL) ||
            (symbol->type == STT_FUNC && function->flags & FUNCTION_FENCE))
            function->name = symbol->name;
        if (symbol->size > 0 && symbol->size != function->old_size)
            function->flags |= FUNCTION_OPAQUE;
    }
}

// Sets a flag on each function that has a byte in the range.
static void flag_range(const struct lifted *lifted, struct range range, unsigned flag)
{
    const struct area *area = lifted_area(lifted, range.section);
    if (!area || !area->has_code || range.start >= range.end)
        return;
    const struct item *end = &area->items[area->item_count - 1];
    for (const struct item *item = area_item_at(area, range.start);
         item < end && item->origin < range.end; item = item->function->last + 1)
        item->function->flags |= flag;
}

static void add_pointer(const struct lifted *lifted, struct spot at, struct spot target)
{
    struct pointer pointer = {place_of(lifted, at), place_of(lifted, target)};
    if (pointer.target.item && (pointer.at.item || !lifted->program->whole))
        g_array_append_val(lifted->program->pointers, pointer);
}

static void add_pointers(const struct lifted *lifted)
{
    const struct survey *survey = &lifted->survey;
    for (uint32_t i = 1; i < survey->image->section_count; i++) {
        const struct section *section = &survey->image->sections[i];
        for (uint32_t j = 0; survey->links[i] && j < section->relocation_count; j++) {
            const struct link *link = &survey->links[i][j];
            const struct code *code = survey_code(survey, link->target.section);
            bool is_base =
                relocation_field(section->relocations[j].type).action == FIELD_SUBTRACT &&
                !(code_spans(code, link->target.anchor) &&
                  *marks_at(code, link->target.anchor) & MARK_START);
            if (link->kind == LINK_DATA && !is_base)
                add_pointer(lifted, spot_at(i, section->relocations[j].address), link->target);
        }
    }
    for (unsigned i = 0; i < survey->patches->len; i++) {
        const struct patch *patch = &g_array_index(survey->patches, struct patch, i);
        add_pointer(lifted, spot_at(patch->section, patch->address), patch->value);
    }
}

bool lift(struct lifted *lifted, struct error *error)
{
    struct survey *survey = &lifted->survey;
    struct program *program = lifted->program;
    const struct image *image = survey->image;
    lifted->area_slots = size_section(survey, survey->differences->len);
    lifted->areas =
        (struct area **)program_alloc(program, lifted->area_slots * sizeof(struct area *));
    if (!add_areas(lifted, error))
        return false;
    for (uint32_t i = 1; i < image->section_count; i++)
        if (survey->codes[i])
            lift_refs(lifted, survey->codes[i]);
    name_functions(lifted);
    add_pointers(lifted);
    for (unsigned i = 0; i < survey->joins->len; i++)
        flag_range(lifted, g_array_index(survey->joins, struct range, i), FUNCTION_JOINED);
    for (unsigned i = 0; i < survey->covered->len; i++) {
        const struct debug_extent *own = &g_array_index(survey->covered, struct debug_extent, i);
        flag_range(lifted, (struct range){own->section, own->address, own->address + own->size},
                   FUNCTION_UNWOUND);
    }
    program->embedded = image->header.e_flags & EF_RISCV_RVE;
    program->gp = place_of(lifted, survey->gp);
    if (image->executable) {
        uint32_t entry = image->header.e_entry;
        program->entry =
            place_of(lifted, spot_at(section_at(survey, SECTION_ABSOLUTE, entry), entry));
        if (program->entry.item)
            program->entry.item->flags |= ITEM_NAMED;
    }
    return true;
}
