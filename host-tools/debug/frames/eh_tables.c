#include "debug/frames/eh_frame.h"
#include "image/relocation.h"

struct search_entry {
    uint32_t code, fde;
};

static int compare(const void *a, const void *b)
{
    uint32_t left = ((const struct search_entry *)a)->code;
    uint32_t right = ((const struct search_entry *)b)->code;
    return (left > right) - (left < right);
}

static struct point moved(struct job *job, uint32_t address)
{
    struct point old = places_find(&job->old_places, address);
    return old.section ? moves_label(job, old) : old;
}

void search_table_update(struct splices *splices, const struct search_table *table)
{
    struct job *job = splices->job;
    const struct source *source = table->source;
    uint32_t old_base = source->section->header.sh_addr + table->at;
    uint32_t new_base = splice_address(source, table->at);
    struct writer out = writer_open(job, source->index);
    struct cursor cursor = {source->bytes, table->at, table->end, false};
    put(&out, take(&cursor, 4), 4);
    uint32_t frames = moved(job, old_base + SEARCH_POINTER + take(&cursor, 4)).address;
    put(&out, frames - (new_base + SEARCH_POINTER), 4);

    if (skip(&cursor, 4)) {
        g_autoptr(GArray) entries = g_array_new(false, false, sizeof(struct search_entry));
        while (cursor_has_more(&cursor)) {
            struct point code = moved(job, old_base + take(&cursor, 4));
            struct search_entry entry = {code.address,
                                         moved(job, old_base + take(&cursor, 4)).address};
            if (code.section) {
                g_array_append_val(entries, entry);
            }
        }
        g_array_sort(entries, compare);
        put(&out, entries->len, 4);
        for (unsigned i = 0; i < entries->len; i++) {
            put(&out, g_array_index(entries, struct search_entry, i).code - new_base, 4);
            put(&out, g_array_index(entries, struct search_entry, i).fde - new_base, 4);
        }
    }
    while (writer_size(&out) < table->end - table->at) {
        put(&out, 0, 4);
    }
    splice(splices, source, table->at, out);
}

static void put_field(struct writer *out, const struct site_table *table, const uint32_t *field,
                      uint32_t from, uint32_t to)
{
    struct point start = {table->function.section, from};
    if (!table->is_uleb) {
        put_distance(out, start, to);
        return;
    }
    relocate_distance(out, R_RISCV_SET_ULEB128, R_RISCV_SUB_ULEB128, start, to);
    if (!put_uleb_in(out, to - from, field[1] - field[0])) {
        source_reject(table->source, field[0], "there is no room to describe the longer code");
    }
}

void site_table_update(struct splices *splices, const struct site_table *table)
{
    const struct source *source = table->source;
    struct writer out = writer_open(splices->job, source->index);
    struct cursor cursor = {source->bytes, table->at, table->end, false};
    struct piece whole = {};
    bool live = unwound_piece(splices->job, table->function, table->function_size, &whole);
    uint32_t base = whole.new_start, old_base = table->function.address;
    for (struct call_site site; call_site_next(table, &cursor, &site);) {
        uint32_t start = base, end = base, landing = base;
        if (live) {
            start = MAX(base, piece_address(&whole, old_base + site.start));
            end = MAX(start, piece_address(&whole, old_base + site.start + site.size));
            landing = site.landing ? piece_address(&whole, old_base + site.landing) : base;
        }
        if (site.landing >= MAX(table->function_size, 1U)) {
            source_reject(source, site.fields[2], "a landing pad lies outside its function");
        }
        put_field(&out, table, &site.fields[0], base, start);
        put_field(&out, table, &site.fields[1], start, end);
        put_field(&out, table, &site.fields[2], base, landing);
        put_bytes(&out, source->bytes + site.fields[3], cursor.at - site.fields[3]);
    }
    splice(splices, source, table->at, out);
}
