// Compresses or expands an RV32 object, static archive or executable held in memory.
#ifndef ELF_REWRITE_H
#define ELF_REWRITE_H

#include "base/error.h"
#include "engine/engine.h"
#include "shrink/shrink.h"

#include <glib.h>
#include <stdio.h>

struct rewrite_options {
    unsigned mode; // RVC_FULL, RVC_COURSE or RVC_EXPAND; the file's attributes add F and D
    struct shrink_options shrink;
    const char *const *keep; // symbols and sections to leave as they are; NULL, or ends with NULL
    uint64_t max_size;       // of an executable's flash image; 0 for no limit
};

struct rewrite_input {
    const char *name; // errors begin with it
    const uint8_t *data;
    size_t size;
};

struct rewrite_result {
    uint8_t *data;
    size_t size;
    bool executable;
    uint64_t old_code, new_code;   // bytes in code sections
    uint64_t old_image, new_image; // bytes that `objcopy -O binary` gives; executables only
    char *summary;                 // whole lines, for standard error
};

// True for ELF, archives and LLVM bitcode: all that rewrite() takes, or refuses with a reason.
bool rewrite_recognises(const uint8_t *data, size_t size);

// On failure there is nothing to free.
MUST_CHECK bool rewrite(const struct rewrite_input *input, const struct rewrite_options *options,
                        struct engine *engine, struct rewrite_result *result, struct error *error);
void rewrite_result_free(struct rewrite_result *result);

// Prints what each function and pass would save, and what keeps its layout and why.
MUST_CHECK bool rewrite_explain(const struct rewrite_input *input,
                                const struct rewrite_options *options, struct engine *engine,
                                FILE *out, struct error *error);

#endif
