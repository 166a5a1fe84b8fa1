// Turns one file in the dialect of the Venus simulator into text for GNU as.
//
// Every operand is checked and written anew, so the assembler never sees the user's own text.
#ifndef VENUS_DIALECT_H
#define VENUS_DIALECT_H

#include "base/error.h"

#include <glib.h>

#define VENUS_SOURCE_LIMIT (16 << 20)
#define VENUS_DATA_LIMIT (64 << 20)

struct venus_mention {
    const char *name;
    int line;
};

struct venus_unit {
    const char *path;
    GString *assembly;
    GString *warnings;  // a line each
    GArray *imports;    // each of these holds struct venus_mention, in the file's order
    GArray *exports;    // labels that it defines and makes global
    GArray *needs;      // labels that it uses and does not define
    GHashTable *labels; // all that it defines
    GStringChunk *strings;
};

// `definitions` is nullptr, or a list, ending in nullptr, of NAME=TEXT that act like #define. An
// error has a line for each of the first few mistakes, as "path:line: cause".
struct venus_unit *venus_translate(const char *path, const char *source, size_t size,
                                   char *const *definitions, struct error *error);
void venus_unit_free(struct venus_unit *unit);

#endif
