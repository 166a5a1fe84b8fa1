// Builds the new contents of a section, with relocations that keep them right through a link.
#ifndef DEBUG_WRITER_H
#define DEBUG_WRITER_H

#include "debug/remap/source.h"

typedef struct writer {
    struct job *job;
    uint32_t section; // in the new image
    GByteArray *bytes;
    GArray *relocations;
} writer_t;

struct writer writer_open(struct job *job, uint32_t section);
void writer_close(struct writer *writer);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(writer_t, writer_close)

// Replaces the section's contents, unless the job has failed.
void writer_commit(struct writer *writer);

// The same for a section whose contents have shifted, so that labels inside it no longer hold.
void writer_commit_anew(struct writer *writer);

static inline uint32_t writer_size(const struct writer *writer)
{
    return writer->bytes->len;
}

// Takes back all from an offset on.
void writer_truncate(struct writer *writer, uint32_t size);

void put(struct writer *writer, uint32_t value, unsigned size);
void put_uleb(struct writer *writer, uint32_t value);
void put_sleb(struct writer *writer, int32_t value);
void put_bytes(struct writer *writer, const uint8_t *bytes, uint32_t size);

// A ULEB128 of just `size` bytes. False if the value does not fit.
bool put_uleb_in(struct writer *writer, uint32_t value, uint32_t size);

// Overwrites four bytes.
void patch(struct writer *writer, uint32_t offset, uint32_t value);

// Makes room for the length of a unit, and fills it in.
uint32_t begin_unit(struct writer *writer);
void end_unit(struct writer *writer, uint32_t start);

// Adds a relocation for the next byte.
void put_relocation(struct writer *writer, uint32_t type, struct relocation target);

// A new address, or an offset in a debug section.
void put_point(struct writer *writer, struct point point);

// The relocations of a field that holds end - start, if a linker may yet change that.
// Returns what the field itself has to hold.
uint32_t relocate_distance(struct writer *writer, uint32_t first_type, uint32_t second_type,
                           struct point start, uint32_t end);

// The same for four bytes, which it also writes.
void put_distance(struct writer *writer, struct point start, uint32_t end);

// The address in four old bytes, as a label.
void put_moved(struct writer *writer, const struct source *source, uint32_t offset);

// Copies old bytes and their relocations, and updates the addresses among them.
void put_copy(struct writer *writer, const struct source *source, uint32_t start, uint32_t end);

#endif
