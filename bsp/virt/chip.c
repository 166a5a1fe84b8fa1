// QEMU's virt machine: a 16550 UART, and no clock to set.
#include "bsp/chip.h"
#include "bsp/divisor.h"

#define UART ((volatile uint8_t *)0x10000000)
#define UART_CLOCK_HZ 3686400U
#define UART_PLIC_SOURCE 10U

enum {
    DATA,
    IER,
    FCR,
    LCR,
    LSR = 5,
    DIVISOR_LOW = DATA,
    DIVISOR_HIGH = IER
};

#define IER_RECEIVED 0x01U
#define FCR_ENABLE 0x01U
#define FCR_TRIGGER_AT_14 0xc0U
#define LCR_8N1 0x03U
#define LCR_DIVISOR_ACCESS 0x80U
#define LSR_DATA_READY 0x01U
#define LSR_FIFO_EMPTY 0x20U
#define LSR_ALL_SENT 0x40U

void clock_init(void)
{
}

uint32_t uart_divisor(uint32_t baud)
{
    return nearest_divisor(UART_CLOCK_HZ / 16, baud);
}

void uart_set_divisor(uint32_t divisor)
{
    while (!(UART[LSR] & LSR_ALL_SENT)) {
    }
    UART[LCR] = LCR_DIVISOR_ACCESS;
    UART[DIVISOR_LOW] = (uint8_t)divisor;
    UART[DIVISOR_HIGH] = (uint8_t)(divisor >> 8);
    UART[LCR] = LCR_8N1;
}

unsigned uart_init(uint32_t baud)
{
    uart_set_divisor(uart_divisor(baud));
    // QEMU hands over as many bytes at a time as the trigger level.
    UART[FCR] = FCR_ENABLE | FCR_TRIGGER_AT_14;
    return UART_PLIC_SOURCE;
}

bool uart_try_put(uint8_t byte)
{
    if (!(UART[LSR] & LSR_FIFO_EMPTY))
        return false;
    UART[DATA] = byte;
    return true;
}

int uart_get(void)
{
    return UART[LSR] & LSR_DATA_READY ? UART[DATA] : -1;
}

void uart_interrupt_on_receive(bool enabled)
{
    UART[IER] = enabled ? IER_RECEIVED : 0;
}
