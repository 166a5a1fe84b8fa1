// All that the drivers touch. In a build for the host, the tests' register models supply it.
#ifndef BSP_HARDWARE_H
#define BSP_HARDWARE_H

#include <stdint.h>

#ifdef __riscv

#include "bsp/csr.h"

static inline uint32_t mmio_read(uint32_t address)
{
    return *(volatile uint32_t *)address;
}

static inline void mmio_write(uint32_t address, uint32_t value)
{
    *(volatile uint32_t *)address = value;
}

static inline void interrupts_off(void)
{
    csr_clear(mstatus, MSTATUS_MIE);
}

static inline void interrupts_on(void)
{
    csr_set(mstatus, MSTATUS_MIE);
}

// Wakes when an interrupt is pending, even while they are off.
static inline void wait_for_interrupt(void)
{
    __asm__ volatile("wfi" ::: "memory");
}

#else

uint32_t mmio_read(uint32_t address);
void mmio_write(uint32_t address, uint32_t value);
void interrupts_off(void);
void interrupts_on(void);
void wait_for_interrupt(void);

#endif

static inline void mmio_set(uint32_t address, uint32_t bits)
{
    mmio_write(address, mmio_read(address) | bits);
}

static inline void mmio_clear(uint32_t address, uint32_t bits)
{
    mmio_write(address, mmio_read(address) & ~bits);
}

#endif
