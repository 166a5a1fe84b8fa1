// What the host knows of each firmware image.
#ifndef DEVICE_BOARDS_H
#define DEVICE_BOARDS_H

#include <stdint.h>

struct board_facts {
    const char *name;
    const char *qemu_machine;
    const char *qemu_cpu; // or null for the machine's own

    // Real boards only.
    const char *openocd_script;
    uint32_t entry, flash_end;
    uint16_t usb_vendor, usb_products[2];
    unsigned usb_port; // which of the bridge's serial ports is the chip's UART0, from 0
};

// Ends with a null name.
extern const struct board_facts boards[];

const struct board_facts *board_named(const char *name);

#endif
