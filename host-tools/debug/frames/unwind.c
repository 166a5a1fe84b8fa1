#include "debug/frames/unwind.h"

#include <dwarf.h>

// How both linkers begin an .eh_frame_hdr: the version and three encodings.
#define SEARCH_START (1 | (DW_EH_PE_pcrel | DW_EH_PE_sdata4) << 8)
#define WITH_TABLE \
    (SEARCH_START | DW_EH_PE_udata4 << 16 | (DW_EH_PE_datarel | DW_EH_PE_sdata4) << 24)
#define WITHOUT_TABLE (SEARCH_START | DW_EH_PE_omit << 16 | (uint32_t)DW_EH_PE_omit << 24)

static bool is_named_eh_frame(const struct section *section)
{
    return strcmp(section->name, ".eh_frame") == 0;
}

bool is_object_eh_frame(const struct image *image, const struct section *section)
{
    return !image->executable && is_named_eh_frame(section);
}

static const struct source *source_of(struct unwind *unwind, uint32_t section)
{
    if (!unwind->sources[section].job) {
        unwind->sources[section] = source_open(unwind->job, section);
    }
    return &unwind->sources[section];
}

bool call_site_next(const struct site_table *table, struct cursor *cursor, struct call_site *site)
{
    if (!cursor_has_more(cursor)) {
        return false;
    }
    uint32_t *values[] = {&site->start, &site->size, &site->landing};
    for (unsigned i = 0; i < G_N_ELEMENTS(values); i++) {
        site->fields[i] = cursor->at;
        *values[i] = table->is_uleb ? take_uleb(cursor) : take(cursor, 4);
    }
    site->fields[3] = cursor->at;
    take_uleb(cursor);
    return source_check(table->source, cursor, table->at);
}

static void find_sites(struct unwind *unwind, const struct source *frames, const struct record *fde)
{
    struct point lsda = encoded_point(frames, fde->pointer, fde->pointer_encoding);
    if (!lsda.section) {
        return;
    }
    const struct source *source = source_of(unwind, lsda.section);
    uint32_t offset = lsda.address - source->section->header.sh_addr;
    struct cursor cursor = source_cursor(source, offset);
    bool counts_from_function = take(&cursor, 1) == DW_EH_PE_omit;
    if (take(&cursor, 1) != DW_EH_PE_omit) {
        take_uleb(&cursor); // where the types are
    }
    unsigned encoding = take(&cursor, 1);
    struct cursor sites = take_part(&cursor, take_uleb(&cursor));
    if (!counts_from_function || fde->pointer_encoding & DW_EH_PE_indirect ||
        (encoding != DW_EH_PE_uleb128 && encoding != DW_EH_PE_udata4)) {
        source_reject(source, offset, "the exception table is of an unknown kind");
    }
    if (source_check(source, &cursor, offset) && cursor_has_more(&sites) &&
        spend(unwind->job, sites.end - sites.at)) {
        struct site_table table = {source,     sites.at, sites.end, encoding == DW_EH_PE_uleb128,
                                   fde->start, fde->size};
        g_array_append_val(unwind->sites, table);
    }
}

// Takes the records, if any of them describes code. Others are those of discarded functions.
static bool add_frames(struct unwind *unwind, struct frame_table table)
{
    bool any = false;
    for (unsigned i = 0; i < table.records->len; i++) {
        struct record *fde = record_at(table.records, i);
        if (!(unwind->job->before->sections[fde->start.section].header.sh_flags & SHF_EXECINSTR)) {
            fde->start.section = 0;
        }
        any |= fde->start.section != 0;
        if (fde->start.section && fde->pointer) {
            find_sites(unwind, table.source, fde);
        }
    }
    if (any) {
        g_array_append_val(unwind->frames, table);
    } else {
        g_array_unref(table.records);
    }
    return any;
}

static uint32_t word_at(const struct source *source, uint32_t offset)
{
    struct cursor cursor = source_cursor(source, offset);
    return take(&cursor, 4);
}

// A length, an ID of 0, a version, and an augmentation that begins with 'z'.
static bool looks_like_cie(const struct source *source, uint32_t at)
{
    const uint8_t *bytes = source->bytes + at;
    return source->size - at >= 12 && (bytes[8] == 1 || bytes[8] == 3) &&
           (bytes[9] == 'z' || is_named_eh_frame(source->section)) && !word_at(source, at + 4) &&
           word_at(source, at) >= 8 && word_at(source, at) < source->size - at;
}

// Returns where they end, or 0 if they were something else.
static uint32_t try_frames(struct unwind *unwind, const struct source *source, uint32_t at)
{
    struct frame_table table = {source, at, 0, records_new()};
    table.end = records_read(source, at, table.records);
    spend(unwind->job, table.end - at);
    bool any = add_frames(unwind, table);
    if (table.end == at && is_named_eh_frame(source->section)) {
        source_reject(source, at, "the unwind table is of an unknown kind");
    }
    return any ? table.end : 0;
}

static void try_search(struct unwind *unwind, const struct source *source, uint32_t at)
{
    struct cursor cursor = source_cursor(source, at);
    bool has_table = take(&cursor, 4) == WITH_TABLE;
    skip(&cursor, 4);
    uint32_t count = has_table ? take(&cursor, 4) : 0;
    skip(&cursor, MIN(count, UINT32_MAX / 8) * 8);
    if (!cursor.failed) {
        g_array_append_val(unwind->searches, ((struct search_table){source, at, cursor.at}));
    }
}

// A linker script may put the tables in any section, with no symbol to mark them.
static void scan(struct unwind *unwind, const struct source *source)
{
    uint32_t skew = -source->section->header.sh_addr % 4;
    for (uint32_t at = skew; at + SEARCH_COUNT <= source->size && !unwind->job->failed; at += 4) {
        if (source->bytes[at] == 1 &&
            (word_at(source, at) == WITH_TABLE || word_at(source, at) == WITHOUT_TABLE)) {
            try_search(unwind, source, at);
        } else if (looks_like_cie(source, at)) {
            uint32_t end = try_frames(unwind, source, at);
            at += end ? (end - at - 1) & ~3U : 0;
        }
    }
}

// A true search table points to the records, or into the padding before them.
static bool finds_frames(const struct unwind *unwind, const struct search_table *search)
{
    struct point target =
        encoded_point(search->source, search->at + SEARCH_POINTER, DW_EH_PE_pcrel);
    for (unsigned i = 0; i < unwind->frames->len && spend(unwind->job, 1); i++) {
        if (g_array_index(unwind->frames, struct frame_table, i).source->index == target.section) {
            return true;
        }
    }
    return false;
}

struct unwind unwind_find(struct job *job)
{
    const struct image *image = job->before;
    struct unwind unwind = {
        .job = job,
        .sources = g_new0(struct source, image->section_count),
        .frames = g_array_new(false, false, sizeof(struct frame_table)),
        .searches = g_array_new(false, false, sizeof(struct search_table)),
        .sites = g_array_new(false, false, sizeof(struct site_table)),
    };
    for (uint32_t i = 1; i < image->section_count; i++) {
        if (is_object_eh_frame(image, &image->sections[i])) {
            const struct source *source = source_of(&unwind, i);
            struct frame_table table = {source, 0, 0, records_new()};
            table.end = records_read_all(source, table.records);
            add_frames(&unwind, table);
        } else if (image->executable && section_is_loaded(&image->sections[i])) {
            scan(&unwind, source_of(&unwind, i));
        }
    }
    for (unsigned i = unwind.searches->len; i-- > 0;) {
        if (!finds_frames(&unwind, &g_array_index(unwind.searches, struct search_table, i))) {
            g_array_remove_index_fast(unwind.searches, i);
        }
    }
    return unwind;
}

void unwind_free(struct unwind *unwind)
{
    for (uint32_t i = 0; i < unwind->job->before->section_count; i++) {
        source_close(&unwind->sources[i]);
    }
    for (unsigned i = 0; i < unwind->frames->len; i++) {
        g_array_unref(g_array_index(unwind->frames, struct frame_table, i).records);
    }
    g_free(unwind->sources);
    g_array_unref(unwind->frames);
    g_array_unref(unwind->searches);
    g_array_unref(unwind->sites);
}
