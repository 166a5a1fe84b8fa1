// The interrupt controller, for hart 0 in machine mode. It is at the same address on every board.
#ifndef BSP_PLIC_H
#define BSP_PLIC_H

#include <stdint.h>

// Enables one source, below 32, and no other.
void plic_init(unsigned source);

uint32_t plic_claim(void);
void plic_complete(uint32_t source);

#endif
