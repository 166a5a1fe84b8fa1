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

// "asm_fib uses t1 after the call at lab.S:153, but a call may change t1". Equal sentences are the
// same finding. Free it with g_free. `binary` is NULL for code inside the firmware.
char *finding_sentence(const struct finding *finding, const struct binary *binary,
                       const struct firmware *firmware);

#endif
