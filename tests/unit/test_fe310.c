// The real drivers and session, on a model of the chip's registers.
#include "bsp/board.h"
#include "bsp/hardware.h"
#include "bsp/serial.h"
#include "link/link.h"
#include "monitor/session.h"
#include "tests/models/fe310.h"

#include <setjmp.h>
#include <stdarg.h>

#include <cmocka.h>

const struct board board = {.name = "model", .timer_hz = 32768, .may_sleep = true};

static jmp_buf restart;

void restart_main(void)
{
    longjmp(restart, 1);
}

// The host: it sends a counting stream as fast as its credits allow, and checks the echo.
static struct {
    struct link link;
    uint8_t in_bytes[4096], out_bytes[4096];
    uint32_t written, total, echoed;
    double poll_at;
} host;

static int host_transmit(void)
{
    while (host.link.is_open && host.written < host.total && ring_room(&host.link.out) > 0)
        ring_put(&host.link.out, (uint8_t)host.written++);
    if (fe310.now > host.poll_at) {
        link_poll(&host.link);
        host.poll_at = fe310.now + 0.1;
    }
    return link_transmit(&host.link, true);
}

static void host_receive(uint8_t byte)
{
    link_receive(&host.link, byte);
    while (ring_used(&host.link.in) > 0)
        assert_int_equal(ring_take(&host.link.in), (uint8_t)host.echoed++);
}

static void boot_and_connect(void)
{
    fe310_reset(true);
    serial_init();
    session_init();
    interrupts_on();
    host = (typeof(host)){};
    host.link.in = (struct ring){.bytes = host.in_bytes, .size = sizeof host.in_bytes};
    host.link.out = (struct ring){.bytes = host.out_bytes, .size = sizeof host.out_bytes};
    link_hello(&host.link, 7);
    fe310.peer_transmit = host_transmit;
    fe310.peer_receive = host_receive;
    if (setjmp(restart) == 0)
        session_read_u8();
    session_poll();
    fe310_spend(0.01);
    assert_true(host.link.is_open);
}

// Returns the seconds that it took.
static double echo(uint32_t count, double seconds_a_byte)
{
    double start = fe310.now;
    host.total += count;
    while (count-- > 0) {
        session_write_u8(session_read_u8());
        fe310_spend(seconds_a_byte);
    }
    for (; host.echoed < host.total; fe310_spend(1e-4))
        session_poll();
    return fe310.now - start;
}

static void the_clock_comes_up_from_reset_and_from_a_bootloader(void **)
{
    for (int after_bootloader = 0; after_bootloader < 2; after_bootloader++) {
        fe310_reset(after_bootloader);
        serial_init();
        assert_int_equal(fe310_core_hz(), 256'000'000);
        assert_in_range(fe310_baud(), 115'100, 115'300);
    }
}

static void a_stream_keeps_the_wire_busy_with_no_overrun(void **)
{
    boot_and_connect();
    assert_true(echo(8000, 0) < 1.2 * 8000 * 10 / 115200);
    assert_int_equal(fe310.overruns, 0);
}

static void credits_hold_back_a_host_that_is_faster_than_the_service(void **)
{
    boot_and_connect();
    echo(3000, 300e-6);
    assert_int_equal(fe310.overruns, 0);
    assert_int_equal(host.link.epoch, 0);
}

static void bytes_lost_while_interrupts_are_off_are_sent_again(void **)
{
    boot_and_connect();
    host.total = 500;
    interrupts_off();
    fe310_spend(0.005);
    interrupts_on();
    assert_true(fe310.overruns > 0);
    for (uint32_t i = 0; i < host.total; i++)
        assert_int_equal(session_read_u8(), (uint8_t)i);
}

static void a_faster_rate_holds_through_a_pause(void **)
{
    boot_and_connect();
    session_set_baud(fe310.peer_baud = 1'000'000);
    echo(4000, 0);
    host.poll_at = fe310.now + 1;
    fe310_spend(0.7);
    echo(4000, 0);
    assert_int_equal(fe310_baud(), 1'000'000);
    assert_int_equal(fe310.overruns, 0);
}

static void a_rate_that_the_host_does_not_follow_is_given_up(void **)
{
    boot_and_connect();
    session_set_baud(1'000'000);
    assert_true(echo(100, 0) < 1);
    assert_in_range(fe310_baud(), 115'100, 115'300);
}

static void only_rates_that_the_divisor_reaches_are_taken(void **)
{
    assert_true(serial_supports(921'600) && serial_supports(3'000'000));
    assert_false(serial_supports(0) || serial_supports(300) || serial_supports(32'000'000));
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(the_clock_comes_up_from_reset_and_from_a_bootloader),
        cmocka_unit_test(a_stream_keeps_the_wire_busy_with_no_overrun),
        cmocka_unit_test(credits_hold_back_a_host_that_is_faster_than_the_service),
        cmocka_unit_test(bytes_lost_while_interrupts_are_off_are_sent_again),
        cmocka_unit_test(a_faster_rate_holds_through_a_pause),
        cmocka_unit_test(a_rate_that_the_host_does_not_follow_is_given_up),
        cmocka_unit_test(only_rates_that_the_divisor_reaches_are_taken),
    };
    return cmocka_run_group_tests(tests, nullptr, nullptr);
}
