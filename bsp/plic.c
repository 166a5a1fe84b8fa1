#include "bsp/plic.h"

#include "bsp/hardware.h"

#define PLIC_PRIORITY(source) (0x0c000000U + 4 * (source))
#define PLIC_ENABLE_LOW 0x0c002000U
#define PLIC_ENABLE_HIGH 0x0c002004U
#define PLIC_THRESHOLD 0x0c200000U
#define PLIC_CLAIM 0x0c200004U

// On the FE310, none of these registers has a reset value.
void plic_init(unsigned source)
{
    mmio_write(PLIC_PRIORITY(source), 1);
    mmio_write(PLIC_THRESHOLD, 0);
    mmio_write(PLIC_ENABLE_LOW, 1U << source);
    mmio_write(PLIC_ENABLE_HIGH, 0);
    // A restart from a debugger may have come between a claim and its completion.
    plic_complete(source);
}

uint32_t plic_claim(void)
{
    return mmio_read(PLIC_CLAIM);
}

void plic_complete(uint32_t source)
{
    mmio_write(PLIC_CLAIM, source);
}
