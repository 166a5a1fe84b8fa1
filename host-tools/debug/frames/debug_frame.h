// .debug_frame
#ifndef DEBUG_DEBUG_FRAME_H
#define DEBUG_DEBUG_FRAME_H

#include "debug/remap/job.h"

// The section may be a new one. Returns how many functions are left without a table.
unsigned debug_frame_update(struct job *job, uint32_t section);

#endif
