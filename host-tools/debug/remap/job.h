// What all the parts of one update share.
#ifndef DEBUG_JOB_H
#define DEBUG_JOB_H

#include "base/error.h"
#include "debug/remap/places.h"
#include "image/map.h"

struct job {
    const struct image *before;
    struct image *after;
    const struct address_map *map;
    struct section_moves *moves; // one for each section of `before`
    struct labels *labels;
    struct places old_places, new_places;
    GHashTable *described; // the first move of each function that has an FDE
    int64_t fuel;          // bounds the work that data which refers to itself can cause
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

#endif
