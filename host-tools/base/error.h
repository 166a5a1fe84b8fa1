// A function that can fail takes a struct error last, and returns false or NULL with it filled in.
#ifndef BASE_ERROR_H
#define BASE_ERROR_H

#define MUST_CHECK [[nodiscard]]

struct error {
    char message[2048];
};

[[gnu::format(printf, 2, 3)]] void error_set(struct error *error, const char *format, ...);

// Puts a place in front of the message: error_prefix(error, "%s: ", path).
[[gnu::format(printf, 2, 3)]] void error_prefix(struct error *error, const char *format, ...);

// return fail(error, "%s: no such section", name);
#define fail(error, ...) (error_set(error, __VA_ARGS__), false)

#endif
