// The UART, with an interrupt handler that empties its small receive FIFO into a ring.
#ifndef BSP_SERIAL_H
#define BSP_SERIAL_H

#include <stdbool.h>
#include <stdint.h>

#define SERIAL_BAUD 115200U

// Brings up the clock and the UART. Call it with interrupts off.
void serial_init(void);

// The external interrupt's handler.
void serial_interrupt(void);

// The next byte, or -1.
int serial_get(void);
bool serial_has_input(void);

bool serial_try_put(uint8_t byte);

// May block until a byte arrives.
void serial_idle(void);

bool serial_supports(uint32_t baud);

// Blocks until all that was put has left.
void serial_set_baud(uint32_t baud);

#endif
