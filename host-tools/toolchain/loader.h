// The host's end of the firmware's loader: sends an image, and words what the checker finds in it.
#ifndef TOOLCHAIN_LOADER_H
#define TOOLCHAIN_LOADER_H

#include "loader/wire.h"
#include "toolchain/firmware.h"

struct load_options {
    uint32_t flags; // enum load_flag
    uint32_t least_spare, most_spare;
};

// Pairs with guest_receive, so write the service's request byte first. True with *fits false means
// that the link is well, and `error` says how much the program needs and names --on qemu:virt.
MUST_CHECK bool loader_send(struct device *device, const struct binary *binary,
                            const struct load_options *options, bool *fits, struct error *error);

// The error for a program that does not fit.
void loader_explain_size(const struct device *device, uint64_t needed, uint32_t room,
                         struct error *error);

// Pairs with guest_receive_bytes.
void loader_send_bytes(struct device *device, const struct binary *binary);

// Whether the later finding `b` is the same mistake as `a`.
bool finding_is_same(const struct finding *a, const struct finding *b);

// "lab.S:155: asm_fib uses t1 after the call at lab.S:153, but a call may change t1". Free it with
// g_free. `binary` is NULL for code inside the firmware.
char *finding_sentence(const struct finding *finding, const struct binary *binary,
                       const struct firmware *firmware);

#endif
