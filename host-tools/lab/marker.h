// Has a target grade submissions, one after another.
#ifndef LAB_MARKER_H
#define LAB_MARKER_H

#include "lab/grade.h"
#include "toolchain/firmware.h"

struct lab_options {
    const char *target;
    uint32_t baud;
    uint32_t tests; // TEST_ flags; or 0 for what the submission's word `test` says
    bool compress;
};

// Zero it, but for the options. It opens the target when it first needs it.
struct marker {
    const struct lab_options *options;
    struct device *device;
    struct firmware firmware;
};

// `path` is NULL for the built-in functions. False only if the target cannot be reached: whatever
// is wrong with a submission is in its grade.
MUST_CHECK bool marker_grade(struct marker *marker, const char *path, struct grade *grade,
                             struct error *error);
void marker_close(struct marker *marker);

#endif
