// Writes an FDE's instructions again, each at the new address of the code that it describes.
#ifndef DEBUG_REPLAY_H
#define DEBUG_REPLAY_H

#include "debug/frames/records.h"
#include "debug/remap/moves.h"
#include "debug/remap/writer.h"

// Moves an FDE on from `*location` to `address`. False if the factor does not allow it.
bool put_advance(struct writer *out, struct point *location, uint32_t address, uint32_t factor);

// What the FDE says of a piece of its code. False if the factor does not allow it.
bool replay(struct writer *out, const struct source *source, const struct record *fde,
            const struct piece *piece, uint32_t factor);

// Pads a record to a whole number of words, and fills in its length.
void end_record(struct writer *out, uint32_t start);

#endif
