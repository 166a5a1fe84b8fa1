#include "elf/extents.h"

#define WORD_LOG 2
#define STACK_LOG 4
#define FILL_LOG 6
#define ROUND_LOG 8
#define PAGE_LOG 12
#define SCRIPT_GAP 16U

static int by_start(const void *a, const void *b)
{
    const struct extent *first = a, *second = b;
    if (first->start != second->start)
        return first->start < second->start ? -1 : 1;
    return (first->size > second->size) - (first->size < second->size);
}

static void add_extents(struct survey *survey, uint32_t index)
{
    const struct section *section = &survey->image->sections[index];
    const Elf32_Shdr *header = &section->header;
    // A script's empty sections, and those that only set room aside, are not always allocated.
    if (!(header->sh_flags & SHF_ALLOC) && header->sh_addr == 0)
        return;
    struct extent extent = {
        .section = index,
        .start = header->sh_addr,
        .size = section_room(section),
        .has_code = survey->codes[index] != nullptr,
        .log = MAX(roundness(MAX(header->sh_addralign, 1)),
                   header->sh_size > 0 && !section_is_loaded(section) ? STACK_LOG : WORD_LOG),
    };
    g_array_append_val(survey->extents, extent);
    if (section_is_loaded(section) && section->load_address != header->sh_addr) {
        extent.start = section->load_address;
        extent.is_load = true;
        extent.log = MAX(MIN(extent.log, roundness(extent.start)), WORD_LOG);
        g_array_append_val(survey->extents, extent);
    }
}

static uint32_t copy_distance(const struct survey *survey, const struct extent *extent)
{
    const struct section *section = &survey->image->sections[extent->section];
    return section_is_loaded(section) ? section->load_address - section->header.sh_addr : 0;
}

// With no script, linkers start each segment a page further on.
static bool is_page_later(const struct survey *survey, const struct extent *extent, uint32_t gap)
{
    uint32_t segment = survey->image->sections[extent->section].segment;
    uint32_t page = segment ? survey->image->segments[segment - 1].p_align : 0;
    return page >= 1U << PAGE_LOG && gap - page < MAX(1U << extent->log, SCRIPT_GAP) &&
           survey->image->segments[segment - 1].p_vaddr == extent->start &&
           roundness(extent->start) < PAGE_LOG;
}

// A chain that starts right after the ELF headers, which are loaded too, is for an operating
// system. Nobody chose its addresses.
static bool follows_headers(const struct survey *survey, const struct extent *extent)
{
    const struct image *image = survey->image;
    while (extent->follows)
        extent--;
    const Elf32_Shdr *first = &image->sections[extent->section].header;
    uint32_t headers = sizeof(Elf32_Ehdr) + image->segment_count * sizeof(Elf32_Phdr);
    if (first->sh_offset - headers >= MAX(first->sh_addralign, SCRIPT_GAP))
        return false;
    for (uint32_t i = 0; i < image->segment_count; i++) {
        const Elf32_Phdr *segment = &image->segments[i];
        if (segment->p_type == PT_LOAD && segment->p_offset == 0 &&
            first->sh_addr - first->sh_offset - segment->p_vaddr <= 1U << PAGE_LOG)
            return true;
    }
    return false;
}

static bool adjoins(const struct survey *survey, struct extent *extent, const struct extent *before)
{
    if (extent->start < before->reach)
        return extent->size == 0 || !(extent->has_code || before->has_code);
    uint32_t gap = extent->start - before->reach;
    // A script may give .tbss the room that it does not take of itself.
    uint32_t set_aside = survey->image->sections[before->section].header.sh_size - before->size;
    gap -= gap >= set_aside ? set_aside : 0;
    unsigned log = roundness(extent->start);
    uint32_t alignment = survey->image->sections[extent->section].header.sh_addralign;
    if (gap == 0 || (gap < alignment && gap < 1U << log) || is_page_later(survey, extent, gap))
        return true;
    if (gap >= SCRIPT_GAP && gap < 3U << PAGE_LOG && follows_headers(survey, before)) {
        // Segments must not come to share a page.
        extent->after_slack = true;
        extent->log = MAX(extent->log, gap < 1U << PAGE_LOG ? MIN(log, PAGE_LOG) : 0);
        return true;
    }
    // lld pads a load address as much as the address that the section runs at, then aligns it.
    if (extent->is_load && gap / 2 < alignment && extent->start % alignment == 0)
        return true;
    if (gap >= 1U << log || gap >= (log < ROUND_LOG ? 4 * SCRIPT_GAP : SCRIPT_GAP))
        return false;
    extent->log = MAX(extent->log, log);
    return true;
}

// Start-up code for a few functions in RAM is written around their addresses. A program that is
// copied there whole moves like any other.
static bool ram_should_stay(const struct survey *survey)
{
    int64_t balance = 0;
    for (unsigned i = 0; i < survey->extents->len; i++) {
        const struct extent *extent = extent_number(survey, i);
        if (extent->has_code && !extent->is_load)
            balance += copy_distance(survey, extent) ? -(int64_t)extent->size : extent->size;
    }
    return balance >= 0 && !survey->expanding;
}

static bool ends_in_fill(const struct survey *survey, const struct extent *extent)
{
    const struct section *section = &survey->image->sections[extent->section];
    if (!section->data || extent->size < SCRIPT_GAP)
        return false;
    const uint8_t *tail = section->data + extent->size - SCRIPT_GAP;
    if (memcmp(tail, tail + 4, SCRIPT_GAP - 4) != 0)
        return false;
    // A table may end in equal values too.
    uint32_t last = section->header.sh_addr + extent->size - SCRIPT_GAP / 2;
    for (uint32_t i = 1; i < survey->image->symbols->len; i++) {
        const struct symbol *symbol = image_symbol(survey->image, i);
        if (symbol->section == extent->section && last - symbol->value < symbol->size)
            return false;
    }
    return true;
}

static void link_extent(struct survey *survey, struct extent *extent, struct extent *before,
                        struct extent *solid)
{
    const struct section *section = &survey->image->sections[extent->section];
    extent->follows = adjoins(survey, extent, before);
    if (extent->is_load && solid && solid->is_load &&
        copy_distance(survey, extent) == copy_distance(survey, solid) &&
        (extent->follows || section->segment == survey->image->sections[solid->section].segment)) {
        extent->partner = solid;
        extent->follows = true;
    }
    if (survey->ram_stays && solid && !solid->is_load && copy_distance(survey, solid))
        extent->follows = false;
    extent->stays = !extent->follows || (before->stays && !before->has_code);
    if (extent->start < before->reach && !extent->follows)
        keep_address(survey, extent_spot(survey, before, before->start),
                     "another section shares its addresses", nullptr);
    // Fill up to a round address is a script's alignment, or all the room up to a fixed address.
    unsigned log = roundness(extent->start);
    if (log < FILL_LOG || extent->size == 0 || !solid || !extent->follows ||
        extent->start - (solid->start + solid->size) >= 1U << FILL_LOG ||
        !ends_in_fill(survey, solid))
        return;
    if (log < PAGE_LOG || section->header.sh_addralign >= 1U << PAGE_LOG || survey->expanding)
        extent->log = MAX(extent->log, log);
    else
        keep_address(survey, extent_spot(survey, extent, extent->start),
                     "the fill before it shows that it was placed there", nullptr);
}

void find_extents(struct survey *survey)
{
    for (uint32_t i = 1; i < survey->image->section_count; i++)
        add_extents(survey, i);
    g_array_sort(survey->extents, by_start);
    survey->extent_of = (struct extent **)program_alloc(
        survey->program, size_section(survey, 0) * sizeof(struct extent *));
    survey->ram_stays = ram_should_stay(survey);
    struct extent *solid = nullptr; // the last one that is not empty
    for (unsigned i = 0; i < survey->extents->len; i++) {
        struct extent *extent = extent_number(survey, i);
        survey->extent_of[extent_spot(survey, extent, 0).section] = extent;
        extent->reach = MAX(extent->start + extent->size, i > 0 ? extent[-1].reach : 0);
        extent->stays = true;
        if (i > 0)
            link_extent(survey, extent, extent - 1, solid);
        solid = extent->size > 0 ? extent : solid;
    }
}

void settle_extents(struct survey *survey)
{
    for (unsigned i = survey->extents->len; i-- > 0;) {
        struct extent *extent = extent_number(survey, i);
        const struct code *code = extent->is_load ? nullptr : survey->codes[extent->section];
        bool is_followed = i + 1 < survey->extents->len && extent[1].follows;
        bool has_slack = is_followed && extent[1].after_slack && extent[1].log != ALIGN_FIXED;
        unsigned next = is_followed && !has_slack ? extent[1].log : WORD_LOG;
        if (code && code->alignments)
            extent->log = MAX(extent->log, code->alignments[0]);
        if (!is_followed || !extent[1].partner)
            extent->grain = MAX(extent->grain, next);
        // Only code that runs in place can take up the slack between its start and what follows.
        if (!code || extent->keeps_size || copy_distance(survey, extent))
            extent->log = MAX(extent->log, next);
    }
    for (unsigned i = 0; i < survey->extents->len; i++) {
        const struct extent *extent = extent_number(survey, i);
        struct extent *running = survey->extent_of[extent->section];
        running->grain = MAX(running->grain, extent->grain);
        running->keeps_size |= extent->keeps_size;
    }
}

struct extent *extent_before(const struct survey *survey, uint32_t address)
{
    unsigned low = 0, high = survey->extents->len;
    while (low < high) {
        unsigned middle = low + (high - low) / 2;
        if (extent_number(survey, middle)->start <= address)
            low = middle + 1;
        else
            high = middle;
    }
    return low ? extent_number(survey, low - 1) : nullptr;
}

struct extent *extent_at(const struct survey *survey, uint32_t address)
{
    struct extent *extent = extent_before(survey, address);
    if (!extent || extent->reach <= address)
        return nullptr;
    while (address - extent->start >= extent->size)
        extent--;
    return extent;
}

bool spot_moves(const struct survey *survey, struct spot spot)
{
    const struct extent *extent = extent_of(survey, spot.section);
    return extent && (!extent->stays || (extent->has_code && spot.anchor > extent->start));
}
