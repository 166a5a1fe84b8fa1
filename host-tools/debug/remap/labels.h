// Symbols for new relocations to name, so that debug data follows when a linker relaxes the code.
#ifndef DEBUG_LABELS_H
#define DEBUG_LABELS_H

#include "debug/remap/job.h"

void labels_open(struct job *job);
void labels_close(struct job *job);

// Whether a linker may yet delete bytes between two new addresses.
bool may_shrink(struct job *job, uint32_t section, uint32_t start, uint32_t end);

// A relocation's symbol and addend for a new address.
struct relocation label_for(struct job *job, struct point point);

// The same with no addend, which GNU ld 2.40 gives the wrong sign when it subtracts.
struct relocation label_at(struct job *job, struct point point);

#endif
