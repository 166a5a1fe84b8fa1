// Orders pieces of code so that as many jumps between them as possible reach with their short form.
#ifndef SHRINK_ARRANGE_H
#define SHRINK_ARRANGE_H

#include <glib.h>
#include <stdint.h>

struct link {
    uint32_t from, to;              // pieces
    int32_t from_offset, to_offset; // within them
    int32_t reach;
    int32_t gain; // if it reaches
};

// The first piece stays first, and the last stays last. Fills `order` with the pieces' numbers,
// and returns what that gains over the present order.
int64_t arrange(const uint32_t *sizes, uint32_t count, const GArray *links, uint32_t *order);

#endif
