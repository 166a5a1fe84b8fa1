#include "tests/models/fe310.h"

#include "bsp/hardware.h"
#include "bsp/serial.h"

#include <math.h>
#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <string.h>

#include <cmocka.h>

enum : uint32_t {
    MTIME = 0x0200bff8,
    MTIME_HIGH = 0x0200bffc,
    UART_PRIORITY = 0x0c00000c,
    PLIC_ENABLE = 0x0c002000,
    PLIC_ENABLE_HIGH = 0x0c002004,
    PLIC_THRESHOLD = 0x0c200000,
    PLIC_CLAIM = 0x0c200004,
    RING_OSCILLATOR = 0x10008000,
    CRYSTAL = 0x10008004,
    PLL = 0x10008008,
    PLL_DIVIDER = 0x1000800c,
    IOF_EN = 0x10012038,
    IOF_SEL = 0x1001203c,
    TXDATA = 0x10013000,
    RXDATA = 0x10013004,
    TXCTRL = 0x10013008,
    RXCTRL = 0x1001300c,
    IE = 0x10013010,
    IP = 0x10013014,
    DIV = 0x10013018,
    FLASH_DIVIDER = 0x10014000,

    ENABLED = 1U << 30,
    TOP_BIT = 1U << 31,
    SELECTED = 1U << 16,
    FROM_CRYSTAL = 1U << 17,
    BYPASSED = 1U << 18,
    UART_PINS = 0x30000,
    UART_SOURCE = 3,
    FIFO_SIZE = 8
};

struct fifo {
    uint8_t bytes[FIFO_SIZE];
    unsigned count;
    int shifting; // the byte on the wire, or -1
    double done_at;
};

struct fe310 fe310;

static struct chip {
    uint32_t priority, enable, enable_high, threshold, ring_oscillator, crystal, pll, pll_divider;
    uint32_t iof_en, iof_sel, txctrl, rxctrl, ie, div, flash_divider;
    double ring_ready_at, crystal_ready_at, pll_changed_at;
    struct fifo rx, tx;
    bool interrupts, claimed;
} chip;

static void require(bool rule, const char *text)
{
    if (!rule)
        fail_msg("the FE310 needs %s", text);
}

static uint32_t *stored(uint32_t address)
{
    const struct {
        uint32_t address, *value;
    } map[] = {{UART_PRIORITY, &chip.priority},
               {PLIC_ENABLE, &chip.enable},
               {PLIC_ENABLE_HIGH, &chip.enable_high},
               {PLIC_THRESHOLD, &chip.threshold},
               {RING_OSCILLATOR, &chip.ring_oscillator},
               {CRYSTAL, &chip.crystal},
               {PLL, &chip.pll},
               {PLL_DIVIDER, &chip.pll_divider},
               {IOF_EN, &chip.iof_en},
               {IOF_SEL, &chip.iof_sel},
               {TXCTRL, &chip.txctrl},
               {RXCTRL, &chip.rxctrl},
               {IE, &chip.ie},
               {DIV, &chip.div},
               {FLASH_DIVIDER, &chip.flash_divider}};
    for (size_t i = 0; i < sizeof map / sizeof *map; i++)
        if (map[i].address == address)
            return map[i].value;
    fail_msg("no register is at %#x", address);
    return &chip.div;
}

void fe310_reset(bool after_bootloader)
{
    fe310 = (struct fe310){.now = 1, .peer_baud = 115200};
    chip = (struct chip){.enable = 0xdeadbee0,
                         .enable_high = 0x5a5a,
                         .threshold = 7,
                         .flash_divider = 3,
                         .ring_oscillator = ENABLED,
                         .pll = 0x605f1,
                         .pll_divider = 0x100,
                         .rx.shifting = -1,
                         .tx.shifting = -1};
    if (after_bootloader) {
        chip.ring_oscillator = chip.flash_divider = 0;
        chip.crystal = ENABLED;
        chip.pll = 0x30df1; // 64 MHz
        chip.iof_sel = UART_PINS;
        chip.ie = 3;
        chip.rxctrl = 5 << 16;
    }
}

double fe310_core_hz(void)
{
    if (!(chip.pll & SELECTED))
        return 14.4e6;
    double reference = 16e6 / ((chip.pll & 7) + 1);
    double oscillator = reference * 2 * ((chip.pll >> 4 & 63) + 1);
    require(reference >= 6e6 && reference <= 12e6, "6 to 12 MHz into the PLL");
    require(oscillator >= 384e6 && oscillator <= 768e6, "384 to 768 MHz in the PLL");
    double output = chip.pll & BYPASSED ? 16e6 : oscillator / (1 << (chip.pll >> 10 & 3));
    return chip.pll_divider & 0x100 ? output : output / (2 * ((chip.pll_divider & 63) + 1));
}

double fe310_baud(void)
{
    return fe310_core_hz() / (chip.div + 1);
}

static bool is_locked(void)
{
    return chip.crystal & ENABLED &&
           fe310.now > fmax(chip.pll_changed_at, chip.crystal_ready_at) + 400e-6;
}

static uint8_t crossed(int byte)
{
    return fabs(fe310_baud() / fe310.peer_baud - 1) < 0.03 ? (uint8_t)byte : 0;
}

static uint8_t pop(struct fifo *fifo)
{
    uint8_t byte = fifo->bytes[0];
    memmove(fifo->bytes, fifo->bytes + 1, --fifo->count);
    return byte;
}

static void move_wires(void)
{
    bool has_pins = (chip.iof_en & ~chip.iof_sel & UART_PINS) == UART_PINS;
    if (fe310.now >= chip.tx.done_at && chip.txctrl & 1) {
        if (chip.tx.shifting >= 0 && has_pins)
            fe310.peer_receive(crossed(chip.tx.shifting));
        chip.tx.shifting = chip.tx.count > 0 ? pop(&chip.tx) : -1;
        chip.tx.done_at = chip.tx.shifting < 0 ? 0 : fe310.now + 10 / fe310_baud();
    }
    if (fe310.now >= chip.rx.done_at && fe310.peer_transmit) {
        if (chip.rx.shifting >= 0 && chip.rx.count == FIFO_SIZE)
            fe310.overruns++;
        else if (chip.rx.shifting >= 0 && has_pins && chip.rxctrl & 1)
            chip.rx.bytes[chip.rx.count++] = crossed(chip.rx.shifting);
        chip.rx.shifting = fe310.peer_transmit();
        chip.rx.done_at = fe310.now + 10.0 / fe310.peer_baud;
    }
}

static uint32_t uart_pending(void)
{
    return (chip.tx.count < (chip.txctrl >> 16 & 7)) | (chip.rx.count > (chip.rxctrl >> 16 & 7))
                                                           << 1;
}

static bool is_pending(void)
{
    return uart_pending() & chip.ie && chip.enable >> UART_SOURCE & 1 &&
           chip.priority > chip.threshold && !chip.claimed;
}

// A register access takes 128 cycles here, far longer than on the chip: it stands for the code
// around it.
static void tick(void)
{
    fe310.now += 0.5e-6;
    move_wires();
}

static void take_interrupt(void)
{
    if (!chip.interrupts || !is_pending())
        return;
    chip.interrupts = false;
    serial_interrupt();
    chip.interrupts = true;
}

void fe310_spend(double seconds)
{
    for (double end = fe310.now + seconds; fe310.now < end; take_interrupt())
        tick();
}

void interrupts_off(void)
{
    chip.interrupts = false;
}

void interrupts_on(void)
{
    require(chip.enable == 1U << UART_SOURCE && chip.enable_high == 0,
            "every PLIC enable to be set");
    chip.interrupts = true;
    take_interrupt();
}

void wait_for_interrupt(void)
{
    for (double end = fe310.now + 5; !is_pending(); tick())
        require(fe310.now < end, "an interrupt to wake it");
}

uint32_t mmio_read(uint32_t address)
{
    tick();
    take_interrupt();
    switch (address) {
    case MTIME:
        return (uint32_t)(fe310.now * 32768);
    case MTIME_HIGH:
        return 0;
    case PLIC_CLAIM:
        chip.claimed = is_pending();
        return chip.claimed ? UART_SOURCE : 0;
    case RING_OSCILLATOR:
    case CRYSTAL:
        return *stored(address) |
               (fe310.now > (address == CRYSTAL ? chip.crystal_ready_at : chip.ring_ready_at)
                    ? (*stored(address) & ENABLED) << 1
                    : 0);
    case PLL: // the lock signal glitches high at first
        return chip.pll | (is_locked() || fe310.now < chip.pll_changed_at + 100e-6 ? TOP_BIT : 0);
    case TXDATA:
        return chip.tx.count == FIFO_SIZE ? TOP_BIT : 0;
    case RXDATA:
        return chip.rx.count > 0 ? pop(&chip.rx) : TOP_BIT;
    case IP:
        return uart_pending();
    default:
        return *stored(address);
    }
}

static void check_pll_write(uint32_t value)
{
    if ((value ^ chip.pll) & ~SELECTED) {
        require(!((value | chip.pll) & SELECTED), "the PLL deselected while it changes");
        chip.pll_changed_at = fe310.now;
    }
    if (value & SELECTED)
        require(is_locked() && value & FROM_CRYSTAL, "a locked PLL on the crystal");
    else
        require(chip.ring_oscillator & ENABLED && fe310.now > chip.ring_ready_at,
                "a running ring oscillator");
}

void mmio_write(uint32_t address, uint32_t value)
{
    tick();
    take_interrupt();
    if (address == TXDATA) {
        require(chip.tx.count < FIFO_SIZE, "room in the transmit FIFO");
        chip.tx.bytes[chip.tx.count++ % FIFO_SIZE] = (uint8_t)value;
        return;
    }
    if (address == PLIC_CLAIM) {
        chip.claimed &= value != UART_SOURCE;
        return;
    }
    if (address == PLL)
        check_pll_write(value &= ~TOP_BIT);
    if (address == DIV)
        require(chip.tx.count == 0 && chip.tx.shifting < 0, "an idle transmitter for a new rate");
    if ((address == CRYSTAL || address == RING_OSCILLATOR) && value & ~*stored(address) & ENABLED)
        *(address == CRYSTAL ? &chip.crystal_ready_at : &chip.ring_ready_at) = fe310.now + 1e-3;
    *stored(address) = address == PLIC_ENABLE ? value : value & ~TOP_BIT;
    require(fe310_core_hz() / (2 * (chip.flash_divider + 1)) <= 50e6,
            "a flash clock of at most 50 MHz");
}
