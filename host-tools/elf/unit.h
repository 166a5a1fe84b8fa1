// Rewrites one ELF file, on its own or as a member of an archive.
#ifndef ELF_UNIT_H
#define ELF_UNIT_H

#include "elf/report.h"

struct unit_job {
    const struct rewrite_options *options;
    struct engine *engine;
    struct report *report;
    bool *kept; // for each name in options->keep: whether some file has it
};

// The new file, or NULL.
GBytes *unit_rewrite(const struct unit_job *job, const uint8_t *data, size_t size,
                     struct error *error);

#endif
