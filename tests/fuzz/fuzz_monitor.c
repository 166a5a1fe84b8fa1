// The frame decoder, the session, the console and the translation service, over a fake UART.
// If the first byte is even, the rest is what the UART receives. If it is odd, a well-behaved link
// carries the rest, so that it gets past the CRC to the services.
#include "bsp/arena.h"
#include "bsp/board.h"
#include "bsp/serial.h"
#include "bsp/timer.h"
#include "lab/lab.h"
#include "link/link.h"
#include "monitor/console.h"
#include "monitor/requests.h"
#include "monitor/session.h"
#include "run/run.h"

#include <setjmp.h>
#include <string.h>

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

enum jump {
    FIRST_TIME,
    RESTARTED,
    INPUT_ENDED
};

static jmp_buf back;
static const uint8_t *next, *end;
static bool is_framed;
static uint64_t ticks;
static struct link host;
static uint8_t host_in[1024], host_out[1024];
alignas(8) static uint8_t arena[12288];

uint8_t *arena_start = arena, *arena_end = arena + sizeof arena;
const struct board board = {.name = "fuzz", .timer_hz = 100};
const uint8_t build_id[BUILD_ID_SIZE];

void restart_main(void)
{
    longjmp(back, RESTARTED);
}

uint64_t timer_now(void)
{
    return ticks++;
}

bool serial_has_input(void)
{
    return true;
}

int serial_get(void)
{
    if (!is_framed)
        return next < end ? *next++ : -1;
    while (host.is_open && next < end && ring_room(&host.out) > 0)
        ring_put(&host.out, *next++);
    return link_transmit(&host, true);
}

bool serial_try_put(uint8_t byte)
{
    if (is_framed)
        link_receive(&host, byte);
    host.in.start = host.in.end;
    return true;
}

void serial_idle(void)
{
    longjmp(back, INPUT_ENDED);
}

bool serial_supports(uint32_t baud)
{
    return baud % 2 == 0;
}

void serial_set_baud(uint32_t)
{
}

// These run RISC-V code, so they exist only on the target.
void lab_serve(void)
{
}

bool lab_is_command(const struct typed_line *)
{
    return false;
}

void lab_serve_console(const struct typed_line *)
{
}

void run_serve(void)
{
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    if (size == 0)
        return 0;
    is_framed = data[0] % 2;
    next = data + 1;
    end = data + size;
    host = (struct link){.in = {.bytes = host_in, .size = sizeof host_in},
                         .out = {.bytes = host_out, .size = sizeof host_out}};
    link_hello(&host, 1);
    session_init();
    if (setjmp(back) == INPUT_ENDED)
        return 0;
    for (;;) {
        if (session_is_framed())
            request_serve();
        else
            console_serve();
    }
}
