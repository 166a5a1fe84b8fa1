// The image that a device is running, as far as programs are linked against it.
#ifndef TOOLCHAIN_FIRMWARE_H
#define TOOLCHAIN_FIRMWARE_H

#include "device/device.h"
#include "toolchain/binary.h"

struct firmware {
    struct binary *binary;
    uint32_t arena_address, arena_size;
};

// Fails, saying to reflash, if the device runs another build than the one installed here.
MUST_CHECK bool firmware_open(struct firmware *firmware, const struct device *device,
                              struct error *error);
void firmware_close(struct firmware *firmware);

// The name that a symbol made by GUEST_EXPORT stands for; NULL for any other symbol.
const char *firmware_exported_name(const struct binary_symbol *symbol);

#endif
