// The encodings of the items in range and location lists.
#ifndef DEBUG_LIST_ITEMS_H
#define DEBUG_LIST_ITEMS_H

#include "debug/dwarf/lists.h"

struct list_item {
    struct point start;
    uint32_t end;
    struct cursor expression; // of a location
    uint32_t views[2];
};

// Replaces the contents of lists->items. `views` is where their view numbers are, or NO_VIEWS.
void list_read(struct lists *lists, const struct unit *unit, uint32_t offset, uint32_t views);

// Writes items that hold new addresses, and the end of their list.
void list_write(struct lists *lists, const struct unit *unit, const GArray *items);

#endif
