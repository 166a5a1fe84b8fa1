#include "bsp/trap.h"

#include "bsp/chip.h"
#include "bsp/hardware.h"
#include "bsp/serial.h"
#include "bsp/timer.h"

// start.S has the first, and calls the others.
void trap_entry(void);
void trap_interrupt(void);
void trap_report(uint32_t cause, uint32_t pc, uint32_t value);

void traps_init(void)
{
    timer_wake_at(TIMER_NEVER);
    csr_write(mtvec, trap_entry);
    csr_write(mie, MIE_EXTERNAL);
    interrupts_on();
}

[[gnu::interrupt]] void trap_interrupt(void)
{
    serial_interrupt();
}

static const char *cause_name(uint32_t cause)
{
    static const char *const names[] = {
        [CAUSE_FETCH_MISALIGNED] = "misaligned jump",  [CAUSE_FETCH_FAULT] = "fetch fault",
        [CAUSE_ILLEGAL] = "illegal instruction",       [CAUSE_BREAKPOINT] = "breakpoint",
        [CAUSE_LOAD_MISALIGNED] = "misaligned load",   [CAUSE_LOAD_FAULT] = "load fault",
        [CAUSE_STORE_MISALIGNED] = "misaligned store", [CAUSE_STORE_FAULT] = "store fault"};
    if (cause == CAUSE_USER_ECALL || cause == CAUSE_MACHINE_ECALL)
        return "ecall";
    return cause < sizeof names / sizeof *names ? names[cause] : "unknown cause";
}

// The monitor's variables may be what is broken, so this goes straight to the UART.
static void put(char character)
{
    while (!uart_try_put((uint8_t)character)) {
    }
}

static void put_text(const char *text)
{
    while (*text != '\0')
        put(*text++);
}

static void put_register(const char *name, uint32_t value)
{
    put_text(name);
    for (int shift = 28; shift >= 0; shift -= 4)
        put("0123456789abcdef"[value >> shift & 0xf]);
}

void trap_report(uint32_t cause, uint32_t pc, uint32_t value)
{
    put_text("\r\ntrap: ");
    put_text(cause_name(cause));
    put_register(", mcause 0x", cause);
    put_register(", mepc 0x", pc);
    put_register(", mtval 0x", value);
    put_text("\r\n");
    // Lets the text leave before the clock changes.
    uart_set_divisor(uart_divisor(SERIAL_BAUD));
}
