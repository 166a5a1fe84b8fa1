// Runs a program on a device, and serves it until it ends.
#ifndef RUN_EXECUTE_H
#define RUN_EXECUTE_H

#include "run/build.h"

#include <signal.h>

struct run_options {
    const char *name;       // argv[0]
    char *const *arguments; // ends in nullptr
    bool check;
    const volatile sig_atomic_t *stop; // set by a signal handler to abandon the program
};

// *status is the program's own, or 1 if it crashed, or if it gave 0 in spite of a fault or a failed
// write. Whenever the link is well, the monitor is left ready for the next request.
MUST_CHECK bool run_execute(struct device *device, const struct firmware *firmware,
                            const struct runnable *runnable, const struct run_options *options,
                            int *status, struct error *error);

#endif
