#include "debug/debug.h"

#include "debug/frames/unwind.h"

static void add(GArray *extents, uint32_t section, uint32_t address, uint32_t size)
{
    g_array_append_val(extents, ((struct debug_extent){section, address, size}));
}

static void add_table(GArray *tables, const struct source *source, uint32_t at, uint32_t end)
{
    add(tables, source->index, source->section->header.sh_addr + at, end - at);
}

// What is wrong with the tables is left for debug_update() to report.
void debug_survey(const struct image *image, GArray *tables, GArray *covered, GArray *landings)
{
    struct job job = {.before = image, .old_places = places_open(image)};
    g_auto(unwind_t) unwind = unwind_find(&job);
    for (unsigned i = 0; i < unwind.frames->len; i++) {
        const struct frame_table *table = &g_array_index(unwind.frames, struct frame_table, i);
        if (image->executable) {
            add_table(tables, table->source, table->at, table->end);
        }
        for (unsigned j = 0; j < table->records->len; j++) {
            const struct record *fde = record_at(table->records, j);
            if (fde->start.section) {
                add(covered, fde->start.section, fde->start.address, fde->size);
            }
        }
    }
    for (unsigned i = 0; i < unwind.searches->len; i++) {
        const struct search_table *table = &g_array_index(unwind.searches, struct search_table, i);
        add_table(tables, table->source, table->at, table->end);
    }
    for (unsigned i = 0; i < unwind.sites->len; i++) {
        const struct site_table *table = &g_array_index(unwind.sites, struct site_table, i);
        struct cursor cursor = {table->source->bytes, table->at, table->end, false};
        add_table(tables, table->source, table->at, table->end);
        for (struct call_site site; call_site_next(table, &cursor, &site);) {
            if (site.landing && site.landing < table->function_size) {
                add(landings, table->function.section, table->function.address + site.landing, 0);
            }
        }
    }
    places_close(&job.old_places);
}
