// The Venus files of a program: those that the user names, and all that they .import.
#ifndef VENUS_IMPORTS_H
#define VENUS_IMPORTS_H

#include "venus/dialect.h"

struct venus_program {
    GPtrArray *units; // struct venus_unit: each file comes before what it imports
    GHashTable *seen;
    char *const *definitions;
};

void venus_program_init(struct venus_program *program, char *const *definitions);
void venus_program_clear(struct venus_program *program);

// Appends a file and its imports. A file is taken once, by whatever path it is reached.
MUST_CHECK bool venus_program_add(struct venus_program *program, const char *path,
                                  struct error *error);

// For a program with no other files: each label in use must have exactly one definition.
MUST_CHECK bool venus_program_check_labels(const struct venus_program *program,
                                           struct error *error);

#endif
