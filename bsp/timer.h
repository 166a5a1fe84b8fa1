// The CLINT's timer, which is at the same address on every board.
#ifndef BSP_TIMER_H
#define BSP_TIMER_H

#include <stdint.h>

// A century at 10 MHz. Much later, and QEMU's nanoseconds overflow, so that it spins while idle.
#define TIMER_NEVER (1ULL << 55)

uint64_t timer_now(void);

// Makes the timer interrupt pending from then on. The monitor leaves it masked in mie.
void timer_wake_at(uint64_t ticks);

// Blocks for more than `ticks` - 1 whole ticks.
void timer_delay(uint32_t ticks);

#endif
