// What differs between images. Each board's file and linker script define it.
#ifndef BSP_BOARD_H
#define BSP_BOARD_H

#include <stdbool.h>
#include <stdint.h>

struct board {
    char name[16];
    uint32_t timer_hz; // nominal: QEMU's sifive_e runs mtime at 10 MHz or 32,768 Hz, by version
    bool may_sleep;
};

extern const struct board board;

// Whole pages that hold the image's code and constants.
extern const uint8_t flash_start[], flash_end[];

#define BUILD_ID_SIZE 20
extern const uint8_t build_id[BUILD_ID_SIZE];

// Starts main again on an empty stack. Variables keep their values.
_Noreturn void restart_main(void);

#endif
