// The passes of -Os and -Oz, which rewrite a program so that it compresses better.
#ifndef SHRINK_SHRINK_H
#define SHRINK_SHRINK_H

#include "base/error.h"
#include "program/program.h"

enum shrink_level {
    SHRINK_NONE,
    SHRINK_OS, // adds no executed instruction
    SHRINK_OZ,
};

struct shrink_options {
    enum shrink_level level;
    uint32_t passes; // one bit a pass, from shrink_select(); 0 means all
};

#define SHRINK_MAX_PASSES 16

// Start it zeroed. It adds up over calls.
struct shrink_report {
    unsigned count;
    struct {
        const char *name;
        int64_t saved; // bytes
    } passes[SHRINK_MAX_PASSES];
};

// Runs only the passes in a list such as "rename,outline": at -Oz, unless a level is set.
MUST_CHECK bool shrink_select(struct shrink_options *options, const char *names,
                              struct error *error);

void shrink_program(struct program *program, const struct shrink_options *options,
                    struct shrink_report *report);

#endif
