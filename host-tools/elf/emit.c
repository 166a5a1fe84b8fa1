// The new contents and addresses of sections and segments, and the map from old to new.
#include "elf/emit.h"

#include "elf/extents.h"
#include "program/layout.h"

uint32_t new_address(struct place place)
{
    const struct item *item = place_item(place);
    if (item && item->kind == ITEM_INSTRUCTION && place.offset < item->old_size)
        place.offset = MIN(place.offset, item->size);
    return place_address(place);
}

uint32_t function_size(const struct function *function)
{
    const struct item *last = function->last;
    return last ? last->address + item_size(last) - function->first->address : 0;
}

static uint32_t new_alignment(const struct lifted *lifted, const struct code *code)
{
    unsigned log = 0;
    for (uint32_t i = 0; code->alignments && i <= code->end - code->start; i++)
        log = MAX(log, code->alignments[i] == ALIGN_FIXED ? code->log : code->alignments[i]);
    // Without C every section of code is aligned to 4 bytes, whether it needs that or not.
    bool is_default = code->log == 2 && !lifted->survey.has_rvc && code->marks[0] & MARK_SIZED;
    return MAX(1U << MAX(log, is_default ? 0 : code->log), program_unit(lifted->program));
}

static void move_section(const struct lifted *lifted, struct section *section, uint32_t index)
{
    const struct survey *survey = &lifted->survey;
    const struct area *area = lifted->areas[index];
    const struct area *load = lifted->areas[load_section(survey, index)];
    section->load_address =
        load ? load->address : section->load_address + area->address - area->origin;
    section->header.sh_addr = area->address;
    section->header.sh_size = area->size;
    if (area->has_code)
        section->header.sh_addralign =
            lifted->program->whole
                ? MAX(section->header.sh_addralign, program_unit(lifted->program))
                : new_alignment(lifted, survey->codes[index]);
}

static bool segment_covers(const Elf32_Phdr *segment, uint32_t number,
                           const struct section *section)
{
    const Elf32_Shdr *header = &section->header;
    if (segment->p_type == PT_LOAD)
        return section->segment == number + 1;
    return header->sh_flags & SHF_ALLOC && header->sh_size > 0 &&
           header->sh_addr - segment->p_vaddr < segment->p_memsz &&
           (segment->p_type != PT_TLS || header->sh_flags & SHF_TLS);
}

// A segment's start follows its first section, and its ends follow its last ones.
static void move_segment(const struct image *before, struct image *after, uint32_t number)
{
    Elf32_Phdr *segment = &after->segments[number];
    uint32_t first = 0, last = 0, last_loaded = 0;
    for (uint32_t i = 1; i < before->section_count; i++) {
        const struct section *section = &before->sections[i];
        uint32_t address = section->header.sh_addr;
        if (!segment_covers(&before->segments[number], number, section) ||
            (first && section->header.sh_size == 0))
            continue;
        if (!first || address < before->sections[first].header.sh_addr ||
            before->sections[first].header.sh_size == 0)
            first = last = i;
        if (address >= before->sections[last].header.sh_addr)
            last = i;
        if (section_is_loaded(section) && address >= before->sections[last_loaded].header.sh_addr)
            last_loaded = i;
    }
    if (!first)
        return;
    uint32_t shift = after->sections[first].header.sh_addr - before->sections[first].header.sh_addr;
    uint32_t ends[] = {last, last_loaded};
    uint32_t *sizes[] = {&segment->p_memsz, &segment->p_filesz};
    for (unsigned i = 0; i < 2 && ends[i]; i++) {
        const Elf32_Shdr *old = &before->sections[ends[i]].header;
        const Elf32_Shdr *new = &after->sections[ends[i]].header;
        *sizes[i] += new->sh_addr + new->sh_size - old->sh_addr - old->sh_size - shift;
    }
    segment->p_vaddr += shift;
    segment->p_paddr += after->sections[first].load_address - before->sections[first].load_address;
}

// GNU ld gives a segment with no contents a load address in flash, and loaders fill it with zeros.
static void move_empty_load(const struct lifted *lifted, const Elf32_Phdr *old, Elf32_Phdr *new)
{
    const struct extent *extent = extent_before(&lifted->survey, old->p_paddr);
    if (old->p_filesz > 0 || old->p_paddr == old->p_vaddr || !extent)
        return;
    const struct area *area = lifted->areas[extent_spot(&lifted->survey, extent, 0).section];
    new->p_paddr = old->p_paddr + area->address - area->origin;
    if (old->p_paddr >= area->origin + area->old_size)
        new->p_paddr += area->size - area->old_size;
}

bool emit_sections(const struct lifted *lifted, struct image *after, struct engine *engine,
                   struct error *error)
{
    struct program *program = lifted->program;
    uint8_t **contents = (uint8_t **)program_alloc(program, program->areas->len * sizeof *contents);
    for (unsigned i = 0; i < program->areas->len; i++) {
        const struct area *area = program_area(program, i);
        if (area->index >= after->section_count)
            continue;
        move_section(lifted, &after->sections[area->index], area->index);
        if (area->has_code)
            after->sections[area->index].data = contents[i] = program_alloc(program, area->size);
    }
    for (uint32_t i = 0; i < after->segment_count; i++) {
        move_segment(lifted->survey.image, after, i);
        move_empty_load(lifted, &lifted->survey.image->segments[i], &after->segments[i]);
    }
    if (program->whole)
        after->header.e_entry = new_address(program->entry);
    return program_encode(program, engine, contents, error);
}

static uint32_t function_flags(const struct function *function)
{
    return (function->flags & FUNCTION_ADDED ? SPAN_NEW_FUNCTION : 0) |
           (function->flags & FUNCTION_NEW_REGISTERS ? SPAN_NEW_REGISTERS : 0) |
           (function->flags & FUNCTION_NEW_FRAME ? SPAN_NEW_FRAME : 0);
}

static struct span span_of(const struct item *item)
{
    struct span span = {item->origin, item->word, item->address, item_size(item),
                        function_flags(item->function) | (item->prev ? 0 : SPAN_STARTS_FUNCTION)};
    if (item->kind == ITEM_INSTRUCTION) {
        span.old_size = item->old_size;
        span.flags |= item->flags & ITEM_CHANGED && item->old_size ? SPAN_CHANGED : 0;
    } else if (item->kind == ITEM_PADDING) {
        span.old_size = item->align->old_size;
        span.flags |= SPAN_PADDING;
    }
    span.flags |= span.old_size ? 0 : SPAN_INSERTED;
    return span;
}

static int by_old_address(const void *a, const void *b, void *spans)
{
    uint32_t first = ((const struct span *)spans)[*(const uint32_t *)a].old_address;
    uint32_t second = ((const struct span *)spans)[*(const uint32_t *)b].old_address;
    return (first > second) - (first < second);
}

static void map_area(struct program *program, const struct area *area, struct section_map *map)
{
    size_t room = area->functions->len;
    for (unsigned i = 0; i < area->functions->len; i++)
        for (const struct item *item = area_function(area, i)->first; item; item = item->next)
            room++;
    struct span *spans = program_alloc(program, room * sizeof *spans);
    uint32_t *by_old = program_alloc(program, room * sizeof *by_old), count = 0;
    for (unsigned i = 0; i < area->functions->len; i++) {
        const struct function *function = area_function(area, i);
        const struct alignment *align = &function->align;
        if (function->first && (align->size || align->old_size))
            spans[count++] = (struct span){function->origin - align->old_size, align->old_size,
                                           function->first->address - align->size, align->size,
                                           SPAN_PADDING | (align->old_size ? 0 : SPAN_INSERTED)};
        for (const struct item *item = function->first; item; item = item->next) {
            spans[count] = span_of(item);
            count += spans[count].old_size || spans[count].new_size;
        }
    }
    bool in_order = true;
    for (uint32_t i = 0; i < count; i++) {
        if (spans[i].flags & SPAN_INSERTED)
            continue;
        in_order &= map->old_count == 0 ||
                    spans[by_old[map->old_count - 1]].old_address < spans[i].old_address;
        by_old[map->old_count++] = i;
    }
    if (!in_order)
        g_qsort_with_data(by_old, (int)map->old_count, sizeof *by_old, by_old_address, spans);
    map->spans = spans;
    map->span_count = count;
    map->by_old = by_old;
}

struct address_map emit_map(const struct lifted *lifted, const struct image *after)
{
    const struct image *before = lifted->survey.image;
    struct address_map map = {
        program_alloc(lifted->program, before->section_count * sizeof *map.sections),
        before->section_count};
    for (uint32_t i = 0; i < before->section_count; i++) {
        const Elf32_Shdr *old = &before->sections[i].header, *new = &after->sections[i].header;
        map.sections[i] = (struct section_map){.old_address = old->sh_addr,
                                               .old_size = old->sh_size,
                                               .new_address = new->sh_addr,
                                               .new_size = new->sh_size};
        if (lifted->survey.codes[i])
            map_area(lifted->program, lifted->areas[i], &map.sections[i]);
    }
    return map;
}
