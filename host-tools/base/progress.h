// A progress bar on standard error. It shows only on a terminal, and once a job has proved long.
#ifndef BASE_PROGRESS_H
#define BASE_PROGRESS_H

#include <stdint.h>

// Start it zeroed.
struct progress {
    int64_t next_draw;
    bool is_shown;
};

void progress_update(struct progress *progress, const char *label, uint64_t done, uint64_t total);
void progress_clear(struct progress *progress);

#endif
