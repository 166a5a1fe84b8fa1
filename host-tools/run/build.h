// Builds a program from the user's files: .s in the Venus dialect, .S for GNU as, and C.
#ifndef RUN_BUILD_H
#define RUN_BUILD_H

#include "toolchain/toolchain.h"

struct run_sources {
    char *const *paths;           // ends in nullptr
    char *const *definitions;     // NAME=TEXT, likewise; or nullptr
    struct engine *compress_with; // or nullptr
};

struct runnable {
    struct binary *binary; // the caller frees it
    uint32_t entry;
    bool may_use_libc;
    uint32_t size_before, size_after; // of the user's code, around compression
};

MUST_CHECK bool run_build(struct runnable *runnable, const struct run_sources *sources,
                          const struct firmware *firmware, struct error *error);

#endif
