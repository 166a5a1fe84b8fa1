#include "bsp/serial.h"

#include "bsp/board.h"
#include "bsp/chip.h"
#include "bsp/hardware.h"
#include "bsp/plic.h"

#define RING_SIZE 128U

// The indices run free. The handler alone writes `head`.
static volatile struct {
    uint8_t bytes[RING_SIZE];
    uint8_t head, tail;
    bool paused;
} ring;

void serial_init(void)
{
    ring.head = ring.tail = 0;
    ring.paused = false;
    clock_init();
    plic_init(uart_init(SERIAL_BAUD));
    uart_interrupt_on_receive(true);
}

// A full ring leaves bytes in the UART, where an emulator holds back the rest.
static void fill_ring(void)
{
    while ((uint8_t)(ring.head - ring.tail) < RING_SIZE) {
        int byte = uart_get();
        if (byte < 0)
            return;
        ring.bytes[ring.head % RING_SIZE] = (uint8_t)byte;
        ring.head++;
    }
    ring.paused = true;
    uart_interrupt_on_receive(false);
}

void serial_interrupt(void)
{
    uint32_t source = plic_claim();
    fill_ring();
    plic_complete(source);
}

bool serial_has_input(void)
{
    return ring.head != ring.tail;
}

int serial_get(void)
{
    if (!serial_has_input())
        return -1;
    uint8_t byte = ring.bytes[ring.tail % RING_SIZE];
    ring.tail++;
    if (ring.paused) {
        ring.paused = false;
        uart_interrupt_on_receive(true);
    }
    return byte;
}

bool serial_try_put(uint8_t byte)
{
    return uart_try_put(byte);
}

void serial_idle(void)
{
    if (!board.may_sleep)
        return;
    interrupts_off();
    if (!serial_has_input())
        wait_for_interrupt();
    interrupts_on();
}

bool serial_supports(uint32_t baud)
{
    return uart_divisor(baud) != 0;
}

void serial_set_baud(uint32_t baud)
{
    interrupts_off();
    uart_set_divisor(uart_divisor(baud));
    interrupts_on();
}
