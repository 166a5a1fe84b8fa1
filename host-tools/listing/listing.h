// Bare code in a bits, hex or raw file.
#ifndef LISTING_LISTING_H
#define LISTING_LISTING_H

#include "base/file.h"
#include "engine/engine.h"
#include "rvc/line.h"
#include "rvc/scan.h"

#include <stdio.h>

enum listing_format {
    FORMAT_UNKNOWN = RVC_EITHER,
    FORMAT_BITS = RVC_BITS,
    FORMAT_HEX = RVC_HEX,
    FORMAT_BIN
};

struct listing {
    const char *name;
    enum listing_format format;
    const char *text; // the input's own bytes, or `converted`
    size_t size;
    char *converted; // UTF-8, from a UTF-16 file
    uint32_t *code;
    uint32_t count;
    struct rvc_scan scan; // after listing_translate, scan.job holds the result
};

// The input must outlive the listing. Call listing_free whatever these return.
MUST_CHECK bool listing_read(struct listing *listing, const struct input *input,
                             enum listing_format format, struct error *error);
MUST_CHECK bool listing_translate(struct listing *listing, unsigned mode, struct engine *engine,
                                  struct error *error);
MUST_CHECK bool listing_write(const struct listing *listing, enum listing_format format,
                              const char *path, struct error *error);
void listing_free(struct listing *listing);

// Prints each instruction, its result, and why it stayed 32-bit.
void listing_explain(struct listing *listing, FILE *out);

// The bytes of code in the result.
uint32_t listing_new_size(struct listing *listing);
void listing_summarise(struct listing *listing, FILE *out);

// Walks the places of the instructions in order: their lines, or their offsets in a raw file.
struct listing_cursor {
    size_t offset;
    size_t line;
    uint32_t index;
};
size_t listing_next_place(const struct listing *listing, struct listing_cursor *cursor);

// ---- Between this folder's files ----

MUST_CHECK bool read_text(struct listing *listing, struct error *error);
MUST_CHECK bool read_raw(struct listing *listing, struct error *error);
size_t next_text_place(const struct listing *listing, struct listing_cursor *cursor);
MUST_CHECK bool refuse_as_too_long(const struct listing *listing, struct error *error);

// What a file that is no listing seems to be, with the way out; or NULL.
const char *recognise_mistake(const char *text, size_t size, const char *line, size_t length);

#endif
