// The host's side of a running program's file calls and standard streams.
#ifndef VENUS_FILE_CALLS_H
#define VENUS_FILE_CALLS_H

#include "device/device.h"
#include "run/wire.h"
#include "venus/sandbox.h"

#include <signal.h>

// A signal that comes just before a wait is noticed after this long.
constexpr int STOP_CHECK_MILLISECONDS = 100;

struct host_file {
    char *path; // nullptr if it is not open
    int descriptor;
    bool is_regular, appends;
    int write_error;
    int64_t offset;

    // A pipe cannot be read again, so its last chunk is kept in case some comes back.
    uint8_t chunk[RUN_CHUNK_SIZE];
    uint32_t chunk_size, unread;
};

struct file_calls {
    struct sandbox sandbox;
    struct host_file files[RUN_DESCRIPTORS];
    const volatile sig_atomic_t *stop;
    bool lost_data;   // a write has failed
    bool lost_output; // it was to standard output, so the program need not go on
};

// Setting *stop ends a wait for input.
void file_calls_init(struct file_calls *calls, char *const *arguments,
                     const volatile sig_atomic_t *stop);
void file_calls_clear(struct file_calls *calls);

// Call it before waiting, so that what the program printed is seen.
void file_calls_flush(struct file_calls *calls);

// Reads the rest of a message up to RUN_CLOSE, and answers it. Standard output goes to stdio's
// buffer. A refused path or a failed write is also told to the user, on standard error.
MUST_CHECK bool file_calls_serve(struct file_calls *calls, struct device *device, uint8_t message,
                                 struct error *error);

#endif
