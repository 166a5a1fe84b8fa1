// What each chip's folder provides. Only bsp/ calls these, and none blocks unless it says so.
#ifndef BSP_CHIP_H
#define BSP_CHIP_H

#include <stdbool.h>
#include <stdint.h>

// Blocks until the clock is stable, whatever state a bootloader left it in.
void clock_init(void);

// 8 data bits, no parity, one stop bit. Returns the UART's PLIC source.
unsigned uart_init(uint32_t baud);

// The divisor that comes within 2% of a rate, or 0.
uint32_t uart_divisor(uint32_t baud);

// Blocks until all that was put has left, then changes the rate.
void uart_set_divisor(uint32_t divisor);

bool uart_try_put(uint8_t byte);

// The next byte, or -1.
int uart_get(void);

void uart_interrupt_on_receive(bool enabled);

#endif
