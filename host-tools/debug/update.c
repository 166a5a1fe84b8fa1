#include "debug/debug.h"

#include "debug/dwarf/aranges.h"
#include "debug/dwarf/info.h"
#include "debug/dwarf/macros.h"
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

// Indices of names and strings, which hold no address. Their offsets stay true.
static bool needs_no_change(const char *kind)
{
    static const char *const kinds[] = {
        "str",      "line_str",     "str_offsets",  "macinfo",     "names", "pubnames",
        "pubtypes", "gnu_pubnames", "gnu_pubtypes", "gdb_scripts", "sup",   nullptr};
    return g_strv_contains(kinds, kind);
}

static void update_dwarf(struct job *job, GString *notes)
{
    static const char *const parsed[] = {"line",     "addr", "abbrev",   "ranges",
                                         "rnglists", "loc",  "loclists", nullptr};
    const struct image *image = job->before;
    job->failed = false;
    struct lines lines = lines_update(job);
    info_update(job, &lines);
    for (uint32_t i = 1; i < image->section_count && !job->failed; i++) {
        const struct section *section = &image->sections[i];
        const char *kind = dwarf_kind(section);
        if (!kind || needs_no_change(kind) || is_dwarf_kind(section, "info") ||
            is_dwarf_kind(section, "types") || is_dwarf_kind(section, "frame")) {
            continue;
        }
        if (g_strv_contains(parsed, kind)) {
            if (dwarf_section(image, kind) != i) {
                give_up(job, "there are two sections called %s", section->name);
            }
        } else if (is_dwarf_kind(section, "aranges")) {
            aranges_update(job, i);
        } else if (is_dwarf_kind(section, "macro")) {
            macros_update(job, i, &lines);
        } else {
            g_string_append_printf(notes, "dropped %s, which is of an unknown kind\n",
                                   section->name);
            job->after->sections[i].dropped = true;
        }
    }
    g_hash_table_unref(lines.offsets);
    if (job->failed) {
        g_string_append_printf(notes, "dropped the debug data: %s\n", job->problem.message);
        for (uint32_t i = 1; i < job->after->section_count; i++) {
            struct section *section = &job->after->sections[i];
            section->dropped |= dwarf_kind(section) && !is_dwarf_kind(section, "frame");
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
    bool wanted = job->before->executable || dwarf_section(job->before, "info");
    if (!section && wanted && has_added_functions(job->map)) {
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
        if (is_beyond_repair(each) || (is_dwarf_kind(each, "frame") && i != section)) {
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
    job.old_places = places_open(before);
    job.new_places = places_open(after);
    job.described = g_hash_table_new(nullptr, nullptr);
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
    g_hash_table_unref(job.described);
    places_close(&job.old_places);
    places_close(&job.new_places);
    return unwinds;
}
