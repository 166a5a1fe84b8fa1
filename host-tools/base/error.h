// A function that can fail takes a struct error last, and returns false or NULL with it filled in.
#ifndef BASE_ERROR_H
#define BASE_ERROR_H

#include <stdbool.h>

#define MUST_CHECK __attribute__((warn_unused_result))

struct error {
    char message[2048];
};

void error_set(struct error *error, const char *format, ...) __attribute__((format(printf, 2, 3)));

// Puts a place in front of the message: error_prefix(error, "%s: ", path).
void error_prefix(struct error *error, const char *format, ...)
    __attribute__((format(printf, 2, 3)));

// return fail(error, "%s: no such section", name);
#define fail(error, ...) (error_set(error, __VA_ARGS__), false)

#endif
