// Runs the FE310 at 256 MHz from its 16 MHz crystal.
#include "bsp/chip.h"
#include "bsp/hardware.h"
#include "bsp/timer.h"

#define PRCI_HFROSCCFG 0x10008000U
#define PRCI_HFXOSCCFG 0x10008004U
#define PRCI_PLLCFG 0x10008008U
#define PRCI_PLLOUTDIV 0x1000800cU
#define QSPI0_SCKDIV 0x10014000U

#define OSCILLATOR_ENABLE (1U << 30)
#define READY (1U << 31) // an oscillator is steady, or the PLL locked

// 16 MHz / R * F / Q: 8 MHz into the PLL and 512 MHz in its oscillator, both within their limits.
#define PLL_R(divide) ((divide) - 1U)
#define PLL_F(multiply) (((multiply) / 2U - 1U) << 4)
#define PLL_Q_HALVES (1U << 10)
#define PLL_SELECT (1U << 16)
#define PLL_FROM_CRYSTAL (1U << 17)
#define PLL_BYPASS (1U << 18)
#define PLLOUT_UNDIVIDED (1U << 8)

// The flash clock is 256 MHz / (2 * (3 + 1)), under the 50 MHz of a plain read.
#define FLASH_DIVISOR 3U

// The lock signal glitches for the first 100 us. Eight ticks are over 200 us.
#define LOCK_BLANKING_TICKS 8U

static void wait_until_ready(uint32_t address)
{
    while (!(mmio_read(address) & READY)) {
    }
}

void clock_init(void)
{
    // The ring oscillator drives the core while the PLL changes.
    mmio_set(PRCI_HFROSCCFG, OSCILLATOR_ENABLE);
    wait_until_ready(PRCI_HFROSCCFG);
    mmio_clear(PRCI_PLLCFG, PLL_SELECT);

    mmio_set(PRCI_HFXOSCCFG, OSCILLATOR_ENABLE);
    wait_until_ready(PRCI_HFXOSCCFG);
    mmio_write(QSPI0_SCKDIV, FLASH_DIVISOR);

    mmio_write(PRCI_PLLCFG, PLL_BYPASS | PLL_FROM_CRYSTAL | PLL_R(2) | PLL_F(64) | PLL_Q_HALVES);
    mmio_write(PRCI_PLLOUTDIV, PLLOUT_UNDIVIDED);
    mmio_clear(PRCI_PLLCFG, PLL_BYPASS);
    timer_delay(LOCK_BLANKING_TICKS);
    wait_until_ready(PRCI_PLLCFG);
    mmio_set(PRCI_PLLCFG, PLL_SELECT);
}
