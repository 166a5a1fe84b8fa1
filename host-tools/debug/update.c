#include "debug/debug.h"

#include "debug/dwarf/aranges.h"
#include "debug/dwarf/info.h"
#include "debug/dwarf/lines.h"
#include "debug/frames/debug_frame.h"
#include "debug/frames/eh_frame.h"
#include "debug/remap/labels.h"

// Work that any input may cause, and that each of its instructions may.
#define BASE_FUEL 100000
#define FUEL_PER_SPAN 256

// They describe the old code, or lead a debugger to a file that does.
static bool is_beyond_repair(const struct section *section)
{
    static const char *const names[] = {".gdb_index", ".gnu_debuglink", ".gnu_debugdata",
                                        ".stab",      ".stabstr",       nullptr};
    return !(section->header.sh_flags & SHF_ALLOC) && g_strv_contains(names, section->name);
}

bool debug_owns(const struct image *image, const struct section *section)
{
    return dwarf_kind(section) || is_beyond_repair(section) || is_object_eh_frame(image, section);
}

static bool update_unwind_tables(struct job *job)
{
    g_auto(unwind_t) unwind = unwind_find(job);
    struct splices splices = splices_open(job);
    for (unsigned i = 0; i < unwind.frames->len && !job->failed; i++) {
        eh_frame_update(&splices, &g_array_index(unwind.frames, struct frame_table, i));
    }
    for (unsigned i = 0; i < unwind.searches->len && !job->failed; i++) {
        search_table_update(&splices, &g_array_index(unwind.searches, struct search_table, i));
    }
    for (unsigned i = 0; i < unwind.sites->len && !job->failed; i++) {
        site_table_update(&splices, &g_array_index(unwind.sites, struct site_table, i));
    }
    splices_close(&splices);
    return !job->failed;
}

static bool is_kind(const struct section *section, const char *kind)
{
    return g_strcmp0(dwarf_kind(section), kind) == 0;
}

// For sections such as .debug_macro and .debug_types, where only relocations mark what changes.
static void update_plainly(struct job *job, uint32_t section)
{
    g_auto(source_t) source = source_open(job, section);
    g_auto(writer_t) out = writer_open(job, section);
    put_copy(&out, &source, 0, source.size);
    writer_commit(&out);
}

static void update_dwarf(struct job *job, GString *notes)
{
    static const char *const parsed[] = {"line",     "addr", "abbrev",   "ranges",
                                         "rnglists", "loc",  "loclists", nullptr};
    const struct image *image = job->before;
    job->failed = false;
    lines_update(job);
    info_update(job);
    for (uint32_t i = 1; i < image->section_count && !job->failed; i++) {
        const struct section *section = &image->sections[i];
        const char *kind = dwarf_kind(section);
        if (!kind || is_kind(section, "info") || is_kind(section, "frame")) {
            continue;
        }
        if (g_strv_contains(parsed, kind)) {
            if (dwarf_section(image, kind) != i) {
                give_up(job, "there are two sections called %s", section->name);
            }
        } else if (is_kind(section, "aranges")) {
            aranges_update(job, i);
        } else if (section->relocation_count) {
            update_plainly(job, i);
        }
    }
    if (job->failed) {
        g_string_append_printf(notes, "dropped the debug data: %s\n", job->problem.message);
        for (uint32_t i = 1; i < job->after->section_count; i++) {
            struct section *section = &job->after->sections[i];
            section->dropped |= dwarf_kind(section) && !is_kind(section, "frame");
        }
    }
}

static bool has_added_functions(const struct address_map *map)
{
    for (uint32_t i = 0; i < map->section_count; i++) {
        for (uint32_t j = 0; map->sections[i].spans && j < map->sections[i].span_count; j++) {
            if (map->sections[i].spans[j].flags & SPAN_NEW_FUNCTION) {
                return true;
            }
        }
    }
    return false;
}

static void update_frames(struct job *job, GString *notes)
{
    uint32_t section = dwarf_section(job->before, "frame");
    // Where .eh_frame describes all the old functions, it has no room for the new ones.
    if (!section && dwarf_section(job->before, "info") && has_added_functions(job->map)) {
        section = image_add_section(job->after, ".debug_frame", SHT_PROGBITS);
    }
    job->failed = false;
    unsigned lost = section ? debug_frame_update(job, section) : 0;
    if (job->failed) {
        g_string_append_printf(notes, "dropped .debug_frame: %s\n", job->problem.message);
    } else if (lost) {
        g_string_append_printf(notes, "dropped the debugger's frame tables of %u function%s\n",
                               lost, lost == 1 ? "" : "s");
    }
    for (uint32_t i = 1; i < job->after->section_count; i++) {
        struct section *each = &job->after->sections[i];
        if (is_beyond_repair(each) || (is_kind(each, "frame") && i != section)) {
            g_string_append_printf(notes, "dropped %s, which describes the old code\n", each->name);
            each->dropped = true;
        }
        each->dropped |= i == section && job->failed;
    }
}

bool debug_update(const struct image *before, struct image *after, const struct address_map *map,
                  GString *notes, struct error *error)
{
    struct job job = {.before = before, .after = after, .map = map, .fuel = BASE_FUEL};
    if (!moves_any(&job)) {
        return true;
    }
    for (uint32_t i = 0; i < map->section_count; i++) {
        job.fuel += (int64_t)map->sections[i].span_count * FUEL_PER_SPAN;
    }
    job.line_section = dwarf_section(before, "line");
    job.line_tables = g_hash_table_new(nullptr, nullptr);
    moves_open(&job);
    labels_open(&job);

    bool unwinds = update_unwind_tables(&job);
    if (unwinds) {
        update_dwarf(&job, notes);
        update_frames(&job, notes);
    } else {
        error_set(error, "the unwind tables cannot be updated: %s", job.problem.message);
    }

    labels_close(&job);
    moves_close(&job);
    g_hash_table_unref(job.line_tables);
    return unwinds;
}
