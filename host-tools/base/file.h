// Whole files in and out. The path "-" is standard input or output.
#ifndef BASE_FILE_H
#define BASE_FILE_H

#include "base/error.h"

#include <stddef.h>
#include <stdint.h>

#define INPUT_SIZE_LIMIT ((size_t)1 << 30)

struct input {
    const char *name; // for messages
    uint8_t *data;    // private: writing here does not change the file
    size_t size;
    bool mapped;
};

MUST_CHECK bool input_open(struct input *input, const char *path, struct error *error);
void input_close(struct input *input);

// Replaces a file whole or not at all, keeping its permissions and any symbolic link to it.
// A new file is created executable if `executable` is set.
MUST_CHECK bool output_write(const char *path, const void *data, size_t size, bool executable,
                             struct error *error);

// The same in pieces. The first failure is kept for output_finish, which must always be called.
struct output {
    const char *name;
    char *path;      // with symbolic links resolved; NULL if written in place
    char *temporary; // the name that the new file has just before it replaces the old
    bool is_named;   // whether that name exists yet
    int descriptor;
    int failure; // an errno value
};

void output_start(struct output *output, const char *path, bool executable);
void output_append(struct output *output, const void *data, size_t size);
MUST_CHECK bool output_finish(struct output *output, struct error *error);

#endif
