#ifndef BSP_FE310_CLOCK_H
#define BSP_FE310_CLOCK_H

// The core and the peripheral bus, after clock_init.
#define CLOCK_HZ 256000000U

#endif
