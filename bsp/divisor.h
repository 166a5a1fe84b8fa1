// The arithmetic that the chips' UART drivers share.
#ifndef BSP_DIVISOR_H
#define BSP_DIVISOR_H

#include <stdint.h>

// The nearest 16-bit divisor of `clock` for `baud`, or 0 if it is over 2% off: a byte's ten bits
// tolerate about 5% between the two ends.
static inline uint32_t nearest_divisor(uint32_t clock, uint32_t baud)
{
    if (baud == 0 || baud > clock)
        return 0;
    uint32_t divisor = (clock + baud / 2) / baud;
    uint32_t actual = clock / divisor;
    uint32_t error = actual > baud ? actual - baud : baud - actual;
    return divisor <= UINT16_MAX && error <= baud / 50 ? divisor : 0;
}

#endif
