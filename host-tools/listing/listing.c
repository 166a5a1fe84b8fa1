#include "listing/listing.h"

#include "base/memory.h"
#include "rvc/isa.h"

#include <stdlib.h>

bool listing_read(struct listing *listing, const struct input *input, enum listing_format format,
                  struct error *error)
{
    *listing = (struct listing){.name = input->name,
                                .format = format,
                                .text = (const char *)input->data,
                                .size = input->size};
    return format == FORMAT_BIN ? read_raw(listing, error) : read_text(listing, error);
}

bool refuse_as_too_long(const struct listing *listing, struct error *error)
{
    return fail(error, "%s: more than the limit of %lu instructions", listing->name, RVC_MAX_COUNT);
}

size_t listing_next_place(const struct listing *listing, struct listing_cursor *cursor)
{
    if (listing->format != FORMAT_BIN)
        return next_text_place(listing, cursor);
    size_t offset = cursor->offset;
    cursor->offset += rv_is_wide(listing->code[cursor->index++]) ? 4 : 2;
    return offset;
}

static bool report_fault(const struct listing *listing, enum rvc_status status, struct error *error)
{
    struct listing_cursor cursor = {0};
    size_t place = 0;
    while (cursor.index <= listing->scan.job.fault_at)
        place = listing_next_place(listing, &cursor);
    bool has_way_out = status != RVC_CANNOT_EXPAND;
    return fail(error, listing->format == FORMAT_BIN ? "%s: offset 0x%zx: %s%s" : "%s:%zu: %s%s",
                listing->name, place, rvc_status_text(status),
                has_way_out ? "; an ELF file carries what is needed to move it" : "");
}

bool listing_translate(struct listing *listing, unsigned mode, struct engine *engine,
                       struct error *error)
{
    // Each array has room for the worst case; the pages that are never touched cost nothing.
    uint32_t count = listing->count;
    struct rvc_scan *scan = &listing->scan;
    *scan = (struct rvc_scan){
        .job = {.mode = mode & RVC_EXPAND ? mode | RVC_WITH_F | RVC_WITH_D : mode,
                .count = count,
                .code = listing->code,
                .refs = allocate(count, sizeof(struct rvc_ref)),
                .result = allocate(count, sizeof(uint32_t)),
                .map.blocks = allocate(RVC_MAP_BLOCKS(count), sizeof(struct rvc_map_block))},
        .ref_room = count,
        .pins = allocate(count, 1),
        .alignments = allocate(count, 1),
        .trails = allocate(count, sizeof(struct rvc_trail))};
    enum rvc_status status = rvc_scan(scan);
    while (status == RVC_OK) {
        if (!engine->translate(engine, &scan->job, &status, error)) {
            error_prefix(error, "%s: ", listing->name);
            return false;
        }
        if (status == RVC_OK && !rvc_review(scan, &status))
            break;
    }
    return status == RVC_OK || report_fault(listing, status, error);
}

uint32_t listing_new_size(struct listing *listing)
{
    return rvc_map_address(&listing->scan.job.map, listing->count);
}

void listing_summarise(struct listing *listing, FILE *out)
{
    uint32_t before = listing->scan.size, after = listing_new_size(listing);
    fprintf(out, "%s: %u instruction%s, %u of them 16-bit; %u -> %u bytes (%.1f%%)\n",
            listing->name, listing->count, listing->count == 1 ? "" : "s",
            2 * listing->count - after / 2, before, after, before ? 100.0 * after / before : 100.0);
}

void listing_free(struct listing *listing)
{
    free(listing->converted);
    free(listing->code);
    free(listing->scan.job.refs);
    free(listing->scan.job.result);
    free(listing->scan.job.map.blocks);
    free(listing->scan.pins);
    free(listing->scan.alignments);
    free(listing->scan.trails);
}
