// .debug_macro
#ifndef DEBUG_MACROS_H
#define DEBUG_MACROS_H

#include "debug/dwarf/lines.h"

void macros_update(struct job *job, uint32_t section, const struct lines *lines);

#endif
