// A session with the firmware: a reliable byte stream each way, over whatever reaches the board.
// A request is one byte from link/requests.h, and then whatever its service reads and writes.
#ifndef DEVICE_DEVICE_H
#define DEVICE_DEVICE_H

#include "base/error.h"
#include "device/wire.h"
#include "engine/engine.h"
#include "link/requests.h"

#include <stddef.h>

struct device;

// `target` is the value of --on; `baud` is 0 to stay at 115200. A QEMU that this starts never
// outlives this process.
struct device *device_open(const char *target, uint32_t baud, enum counting counting,
                           struct error *error);
void device_close(struct device *device);

// The board's image is firmware_path(info->board).
const struct device_info *device_info(const struct device *device);
struct engine *device_engine(struct device *device);

// Queues bytes without limit and never blocks: they leave while a read waits.
void device_write(struct device *device, const void *data, size_t size);
void device_write_u8(struct device *device, uint8_t value);
void device_write_u32(struct device *device, uint32_t value);

// Waits as long as the firmware keeps answering polls. Fails if it goes silent or restarts.
MUST_CHECK bool device_read(struct device *device, void *data, size_t size, struct error *error);
MUST_CHECK bool device_read_u32(struct device *device, uint32_t *value, struct error *error);

// Keeps the link going until a byte can be read, a signal arrives, or the time is up.
MUST_CHECK bool device_wait(struct device *device, int milliseconds, bool *readable,
                            struct error *error);

// Abandons the request in hand, whatever the firmware is doing, and starts a fresh session.
MUST_CHECK bool device_restart(struct device *device, struct error *error);

#endif
