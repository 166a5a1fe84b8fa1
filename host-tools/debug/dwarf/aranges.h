// .debug_aranges
#ifndef DEBUG_ARANGES_H
#define DEBUG_ARANGES_H

#include "debug/remap/job.h"

void aranges_update(struct job *job, uint32_t section);

#endif
