// Two ends of the link, over a channel that damages what it carries.
#include "link/link.h"

#include <glib.h>
#include <setjmp.h>
#include <stdarg.h>

#include <cmocka.h>

struct end {
    struct link link;
    uint8_t in_bytes[1024], out_bytes[512];
    GQueue wire; // toward the other end
    uint32_t written, read, sent;
};

static void start_end(struct end *end)
{
    *end = (struct end){};
    end->link.in = (struct ring){.bytes = end->in_bytes, .size = sizeof end->in_bytes};
    end->link.out = (struct ring){.bytes = end->out_bytes, .size = sizeof end->out_bytes};
}

static uint8_t stream_byte(uint32_t position)
{
    return (uint8_t)(position * 0x9e3779b1U >> 24);
}

static void carry(struct end *from, uint8_t byte, GRand *random, int one_in)
{
    int fault = one_in ? g_rand_int_range(random, 0, 3 * one_in) : 3;
    if (fault == 0)
        byte ^= (uint8_t)(1 << g_rand_int_range(random, 0, 8));
    for (int copies = fault == 1 ? 0 : fault == 2 ? 2 : 1; copies > 0; copies--)
        g_queue_push_tail(&from->wire, GUINT_TO_POINTER(byte));
    from->sent++;
}

// One byte's time on the wire. The reader takes a byte only now and then, so credits run out.
static void step(struct end *end, struct end *other, uint32_t total, GRand *random, int one_in)
{
    while (end->link.is_open && end->written < total && ring_room(&end->link.out) > 0)
        ring_put(&end->link.out, stream_byte(end->written++));
    int byte = link_transmit(&end->link, true);
    if (byte >= 0)
        carry(end, (uint8_t)byte, random, one_in);
    if (!g_queue_is_empty(&end->wire) &&
        link_receive(&other->link, (uint8_t)GPOINTER_TO_UINT(g_queue_pop_head(&end->wire))) ==
            LINK_HELLO)
        other->written = 0;
    assert_true(ring_used(&end->link.in) <= end->link.in.size);
    if (ring_used(&end->link.in) > 0 && g_rand_int_range(random, 0, 4) > 0)
        assert_int_equal(ring_take(&end->link.in), stream_byte(end->read++));
}

// Returns the bytes that the host sent.
static uint32_t exchange(uint32_t total, uint32_t seed, int one_in)
{
    g_autoptr(GRand) random = g_rand_new_with_seed(seed);
    struct end host, target;
    start_end(&host);
    start_end(&target);
    for (uint32_t time = 0; host.read < total || target.read < total; time++) {
        assert_true(time < 100 * total);
        if (time % 2000 == 0 && host.link.is_open)
            link_poll(&host.link);
        else if (time % 2000 == 0)
            link_hello(&host.link, seed);
        step(&host, &target, total, random, one_in);
        step(&target, &host, total, random, one_in);
    }
    g_queue_clear(&host.wire);
    g_queue_clear(&target.wire);
    return host.sent;
}

static void a_clean_line_carries_each_byte_once_and_positions_wrap(void **)
{
    assert_in_range(exchange(150'000, 1, 0), 150'000, 172'000);
}

static void a_noisy_line_loses_nothing(void **)
{
    for (uint32_t seed = 1; seed <= 12; seed++)
        exchange(8000, seed, seed % 2 ? 2000 : 300);
}

static void a_frame_has_zlibs_crc_and_no_line_end(void **)
{
    struct frame_writer writer = {.head = "1", .ring = (const uint8_t *)"23456789", .ring_mask = 7};
    frame_start(&writer, 1, 8);
    static const uint8_t expected[] = "\xc0"
                                      "123456789\x26\x39\xf4\xcb\xc0";
    for (size_t i = 0; i < sizeof expected - 1; i++)
        assert_int_equal(frame_write(&writer), expected[i]);
    assert_int_equal(frame_write(&writer), -1);

    writer.head[0] = '\n';
    frame_start(&writer, 1, 0);
    assert_int_equal(frame_write(&writer), FRAME_FLAG);
    assert_int_equal(frame_write(&writer), FRAME_ESCAPE);
    assert_int_equal(frame_write(&writer), '*');
}

static void a_welcome_for_an_earlier_hello_is_ignored(void **)
{
    struct end host, target;
    start_end(&host);
    start_end(&target);
    link_hello(&host.link, 1);
    for (int byte; (byte = link_transmit(&host.link, true)) >= 0;)
        link_receive(&target.link, (uint8_t)byte);
    assert_true(target.link.is_open);
    link_hello(&host.link, 2);
    for (int byte; (byte = link_transmit(&target.link, true)) >= 0;)
        link_receive(&host.link, (uint8_t)byte);
    assert_false(host.link.is_open);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_clean_line_carries_each_byte_once_and_positions_wrap),
        cmocka_unit_test(a_noisy_line_loses_nothing),
        cmocka_unit_test(a_frame_has_zlibs_crc_and_no_line_end),
        cmocka_unit_test(a_welcome_for_an_earlier_hello_is_ignored),
    };
    return cmocka_run_group_tests(tests, nullptr, nullptr);
}
