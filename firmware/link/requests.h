// What the host asks of the monitor: one byte, then whatever that service reads and writes.
#ifndef LINK_REQUESTS_H
#define LINK_REQUESTS_H

#include <stdint.h>

enum request {
    REQUEST_INFO = 1,  // answered by a struct device_info
    REQUEST_BAUD,      // a 32-bit rate; answered by a byte, 1 if the target now changes to it
    REQUEST_TRANSLATE, // link/translate.h
    REQUEST_LAB,
    REQUEST_RUN
};

// Both ends are little-endian, so this goes over the link as it is.
struct device_info {
    char board[16];
    uint8_t build_id[20]; // the running image's GNU build ID
    uint32_t arena_address;
    uint32_t arena_size;
    uint32_t word_limit; // for one translation
};

#endif
