// What compress, expand and explain share: their options, their input and their engine.
#ifndef CLI_JOB_H
#define CLI_JOB_H

#include "cli/options.h"
#include "device/device.h"
#include "elf/rewrite.h"
#include "listing/listing.h"

#define JOB_HELP                                                                            \
    "  --from FORMAT       bits, hex or bin (default: the file's own; bin must be named)\n" \
    "  --keep NAME         leave this ELF symbol or section exactly as it is\n"             \
    "  --on TARGET         where the core runs: host (the default),\n" TARGET_HELP

#define COMPRESS_HELP                                                          \
    "  --profile NAME      full (the default), or course\n"                    \
    "  -Os                 for ELF: passes that add no executed instruction\n" \
    "  -Oz                 for ELF: all passes\n"                              \
    "  --passes LIST       only these passes, such as rename,outline\n"

enum job_kind {
    JOB_COMPRESS,
    JOB_EXPAND,
    JOB_EXPLAIN
};

struct job {
    const char *output_path;
    enum listing_format from, to;
    struct rewrite_options options;
    struct input input;
    struct listing listing; // translated, unless the input is ELF
    struct engine *engine;
};

struct job_actions {
    bool (*on_elf)(struct job *job, const struct rewrite_input *input, struct error *error);
    bool (*on_listing)(struct job *job, struct error *error);
};

// Parses a command line, does what it says, and returns the exit status.
int job_run(enum job_kind kind, const char *help, int argc, char **argv,
            struct job_actions actions);

#endif
