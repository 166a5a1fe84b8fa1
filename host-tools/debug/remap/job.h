// What all the parts of one update share.
#ifndef DEBUG_JOB_H
#define DEBUG_JOB_H

#include "base/error.h"
#include "image/image.h"
#include "image/map.h"

// An address and the section that it belongs to. Section 0: the code or data was discarded.
struct point {
    uint32_t section, address;
};

struct job {
    const struct image *before;
    struct image *after;
    const struct address_map *map;
    struct section_moves *moves; // one for each section of `before`
    struct labels *labels;
    uint32_t line_section;
    GHashTable *line_tables; // old offset in .debug_line to 1 + the new one
    int64_t fuel;            // bounds the work that data which refers to itself can cause
    bool failed;
    struct error problem; // the first since `failed` was cleared
};

#define give_up(job, ...) \
    ((job)->failed ? false : ((job)->failed = true, fail(&(job)->problem, __VA_ARGS__)))

// Returns whether the job may go on.
static inline bool spend(struct job *job, uint32_t work)
{
    job->fuel -= work;
    return job->fuel >= 0 ? !job->failed : give_up(job, "its tables overlap too often");
}

// How many numbers of an ascending array of uint32_t are less than a limit.
static inline uint32_t count_below(const GArray *numbers, uint32_t limit)
{
    uint32_t low = 0, high = numbers->len;
    while (low < high) {
        uint32_t middle = low + (high - low) / 2;
        if (g_array_index(numbers, uint32_t, middle) < limit) {
            low = middle + 1;
        } else {
            high = middle;
        }
    }
    return low;
}

#endif
