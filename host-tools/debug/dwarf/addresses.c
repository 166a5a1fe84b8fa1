#include "debug/dwarf/addresses.h"

#include "debug/remap/moves.h"

enum use {
    USED_AS_LABEL = 1,
    USED_AS_RETURN = 2,
};

struct addresses addresses_open(const struct source *source)
{
    return (struct addresses){source, g_malloc0(source->size)};
}

void addresses_use(struct addresses *addresses, uint32_t offset, bool is_return)
{
    if (offset < addresses->source->size) {
        addresses->uses[offset] |= is_return ? USED_AS_RETURN : USED_AS_LABEL;
    }
}

void put_return(struct writer *out, const struct source *source, uint32_t offset)
{
    put_point(out, moves_return(out->job, source_point(source, offset)));
}

void addresses_update(struct addresses *addresses)
{
    const struct source *source = addresses->source;
    g_auto(writer_t) out = writer_open(source->job, source->index);
    struct cursor cursor = source_cursor(source, 0);
    while (cursor_has_more(&cursor) && !source->job->failed) {
        uint32_t start = cursor.at;
        struct cursor unit = take_unit(&cursor);
        skip(&unit, 4); // the version and sizes
        put_copy(&out, source, start, unit.at);
        while (cursor_has_more(&unit) && skip(&unit, 4)) {
            bool is_return = addresses->uses[unit.at - 4] == USED_AS_RETURN;
            (is_return ? put_return : put_moved)(&out, source, unit.at - 4);
        }
        source_check(source, &unit, start);
    }
    writer_commit(&out);
    g_free(addresses->uses);
}
