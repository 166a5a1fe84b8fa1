// The engine that runs on a target: the host's end of REQUEST_TRANSLATE.
#ifndef DEVICE_REMOTE_H
#define DEVICE_REMOTE_H

#include "base/progress.h"
#include "device/device.h"

struct remote_engine {
    struct engine engine;
    struct device *device;
    struct progress progress;
};

void remote_engine_init(struct remote_engine *remote, struct device *device);

#endif
