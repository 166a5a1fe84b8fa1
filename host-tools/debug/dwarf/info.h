// .debug_info and .debug_types, and the sections that can be read only through it.
#ifndef DEBUG_INFO_H
#define DEBUG_INFO_H

#include "debug/dwarf/lines.h"

// Also rewrites .debug_abbrev, .debug_addr and the range and location lists.
void info_update(struct job *job, const struct lines *lines);

#endif
