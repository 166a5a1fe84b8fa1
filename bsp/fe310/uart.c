// The FE310's UART0.
#include "bsp/chip.h"
#include "bsp/divisor.h"
#include "bsp/fe310/clock.h"
#include "bsp/hardware.h"
#include "bsp/timer.h"

#define GPIO_IOF_EN 0x10012038U
#define GPIO_IOF_SEL 0x1001203cU
#define UART_PINS (1U << 16 | 1U << 17)

#define UART_TXDATA 0x10013000U
#define UART_RXDATA 0x10013004U
#define UART_TXCTRL 0x10013008U
#define UART_RXCTRL 0x1001300cU
#define UART_IE 0x10013010U
#define UART_IP 0x10013014U
#define UART_DIV 0x10013018U
#define UART_PLIC_SOURCE 3U

#define TX_FULL (1U << 31)
#define RX_EMPTY (1U << 31)
#define ENABLE 1U
#define WATERMARK(count) ((count) << 16)
#define TX_BELOW_MARK 1U
#define RX_ABOVE_MARK 2U

// The receiver takes 16 samples a bit.
#define LEAST_DIVISOR 16U

uint32_t uart_divisor(uint32_t baud)
{
    uint32_t divisor = nearest_divisor(CLOCK_HZ, baud);
    return divisor >= LEAST_DIVISOR ? divisor : 0;
}

unsigned uart_init(uint32_t baud)
{
    mmio_write(UART_IE, 0);
    mmio_write(UART_DIV, uart_divisor(baud) - 1);
    mmio_write(UART_TXCTRL, ENABLE | WATERMARK(1));
    mmio_write(UART_RXCTRL, ENABLE | WATERMARK(0));
    mmio_clear(GPIO_IOF_SEL, UART_PINS);
    mmio_set(GPIO_IOF_EN, UART_PINS);
    return UART_PLIC_SOURCE;
}

void uart_set_divisor(uint32_t divisor)
{
    while (!(mmio_read(UART_IP) & TX_BELOW_MARK)) {
    }
    // No flag tells when the last byte's ten bits have left the shift register.
    timer_delay(10 * (mmio_read(UART_DIV) + 1) / (CLOCK_HZ / 32768) + 2);
    mmio_write(UART_DIV, divisor - 1);
}

bool uart_try_put(uint8_t byte)
{
    if (mmio_read(UART_TXDATA) & TX_FULL)
        return false;
    mmio_write(UART_TXDATA, byte);
    return true;
}

int uart_get(void)
{
    uint32_t data = mmio_read(UART_RXDATA);
    return data & RX_EMPTY ? -1 : (uint8_t)data;
}

void uart_interrupt_on_receive(bool enabled)
{
    mmio_write(UART_IE, enabled ? RX_ABOVE_MARK : 0);
}
