// The bytes to and from a board's UART: a serial port, a TCP connection, or a QEMU of our own.
#ifndef DEVICE_WIRE_H
#define DEVICE_WIRE_H

#include "base/error.h"

#include <stdint.h>
#include <sys/types.h>

constexpr uint32_t USUAL_BAUD = 115200;

// For a QEMU that we start. One that counts (-icount shift=0) has an exact minstret, which running
// a program needs, but its UART is half as fast.
enum counting {
    UNCOUNTED,
    COUNTED
};

struct wire {
    char *name;  // for messages
    int in, out; // neither blocks
    bool is_serial;
    pid_t qemu; // or 0
    int qemu_errors;
};

// `target` is the value of --on. On failure there is nothing to close.
MUST_CHECK bool wire_open(struct wire *wire, const char *target, enum counting counting,
                          struct error *error);
void wire_close(struct wire *wire);

// Neither blocks. Each returns how many bytes it moved, or -1 if the other end is gone.
ssize_t wire_read(struct wire *wire, void *data, size_t size, struct error *error);
ssize_t wire_write(struct wire *wire, const void *data, size_t size, struct error *error);

// Whether a serial port takes a rate. What was written leaves at the old one.
bool wire_set_baud(struct wire *wire, uint32_t baud);

// ---- Between this folder's files ----

MUST_CHECK bool qemu_start(struct wire *wire, const char *board, enum counting counting,
                           struct error *error);
void qemu_stop(struct wire *wire);
void qemu_explain_exit(struct wire *wire, struct error *error);
MUST_CHECK bool serial_port_open(struct wire *wire, const char *path, struct error *error);

// The port of the one HiFive1 on USB, to be freed with g_free.
char *serial_port_find(struct error *error);

#endif
