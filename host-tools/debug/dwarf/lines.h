// .debug_line
#ifndef DEBUG_LINES_H
#define DEBUG_LINES_H

#include "debug/remap/job.h"

// Rewrites job->line_section and fills in job->line_tables.
void lines_update(struct job *job);

#endif
