#include "bsp/timer.h"

#include "bsp/hardware.h"

#define MTIMECMP_LOW 0x02004000U
#define MTIMECMP_HIGH 0x02004004U
#define MTIME_LOW 0x0200bff8U
#define MTIME_HIGH 0x0200bffcU

uint64_t timer_now(void)
{
    for (;;) {
        uint32_t high = mmio_read(MTIME_HIGH);
        uint32_t low = mmio_read(MTIME_LOW);
        if (high == mmio_read(MTIME_HIGH))
            return (uint64_t)high << 32 | low;
    }
}

void timer_wake_at(uint64_t ticks)
{
    // In this order, no value on the way is earlier than both the old and the new.
    mmio_write(MTIMECMP_LOW, UINT32_MAX);
    mmio_write(MTIMECMP_HIGH, (uint32_t)(ticks >> 32));
    mmio_write(MTIMECMP_LOW, (uint32_t)ticks);
}

void timer_delay(uint32_t ticks)
{
    uint32_t start = mmio_read(MTIME_LOW);
    while (mmio_read(MTIME_LOW) - start < ticks) {
    }
}
