// Replaces tables that lie among a section's other contents, and so have to keep their size.
#ifndef DEBUG_SPLICE_H
#define DEBUG_SPLICE_H

#include "debug/remap/writer.h"

struct splices {
    struct job *job;
    GArray *all;
};

struct splices splices_open(struct job *job);

// Makes them all, unless the job has failed.
void splices_close(struct splices *splices);

// The new address of an offset in a section of the old image.
uint32_t splice_address(const struct source *source, uint32_t offset);

// Takes over the writer, whose contents and relocations replace those from an old offset on.
void splice(struct splices *splices, const struct source *source, uint32_t offset,
            struct writer writer);

#endif
