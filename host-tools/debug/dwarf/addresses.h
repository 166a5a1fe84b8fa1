// .debug_addr, and return addresses, which follow the call before them.
#ifndef DEBUG_ADDRESSES_H
#define DEBUG_ADDRESSES_H

#include "debug/remap/writer.h"

struct addresses {
    const struct source *source;
    uint8_t *uses; // by offset
};

struct addresses addresses_open(const struct source *source);
void addresses_use(struct addresses *addresses, uint32_t offset, bool is_return);

// Rewrites the section, and closes.
void addresses_update(struct addresses *addresses);

void put_return(struct writer *out, const struct source *source, uint32_t offset);

#endif
