// Writes an ELF image to a board's flash through OpenOCD, verifies it, and starts it.
#ifndef DEVICE_FLASH_H
#define DEVICE_FLASH_H

#include "base/file.h"
#include "device/boards.h"

MUST_CHECK bool flash_image(const struct board_facts *board, const struct input *image,
                            struct error *error);

#endif
