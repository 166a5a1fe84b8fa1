// .debug_info, and the sections that can be read only through it.
#ifndef DEBUG_INFO_H
#define DEBUG_INFO_H

#include "debug/remap/job.h"

// Also rewrites .debug_abbrev, .debug_addr and the range and location lists.
void info_update(struct job *job);

#endif
