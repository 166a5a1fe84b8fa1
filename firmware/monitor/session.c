// Shares the UART between the link's frames and the text console, which borrows the link's rings.
#include "monitor/session.h"

#include "bsp/board.h"
#include "bsp/serial.h"
#include "bsp/timer.h"
#include "link/link.h"

#define CONTROL_C 0x03
#define BACKSPACE 0x08
#define DELETE 0x7f

static uint8_t in_bytes[1024], out_bytes[512];
static struct link link;

static struct {
    int16_t unsent;      // the byte that the UART had no room for, or -1
    bool in_frames;      // a frame's flag has come since the last line end
    bool after_line_end; // and nothing since
    bool is_fast;        // the rate is not SERIAL_BAUD
    bool is_in_doubt;    // bytes have come at that rate since the last whole frame
    uint32_t doubted_since;
} line;

void session_init(void)
{
    link.in = (struct ring){.bytes = in_bytes, .size = sizeof in_bytes};
    link.out = (struct ring){.bytes = out_bytes, .size = sizeof out_bytes};
    link_reset(&link);
    line.unsent = -1;
    line.in_frames = line.is_fast = false;
}

static void slow_down(void)
{
    if (line.is_fast)
        serial_set_baud(SERIAL_BAUD);
    line.is_fast = false;
}

// An idle host keeps its rate: only half a second of bytes that make no frame ends it.
static void judge_rate(bool got_frame)
{
    if (got_frame || !line.is_in_doubt) {
        line.is_in_doubt = !got_frame;
        line.doubted_since = (uint32_t)timer_now();
    } else if ((uint32_t)timer_now() - line.doubted_since > board.timer_hz / 2) {
        slow_down();
    }
}

static bool holds_only_text(const struct frame_reader *reader)
{
    if (reader->length > sizeof reader->bytes)
        return false;
    for (size_t i = 0; i < reader->length; i++) {
        uint8_t byte = reader->bytes[i];
        if (byte > DELETE || (byte < ' ' && byte != '\t' && byte != BACKSPACE && byte != CONTROL_C))
            return false;
    }
    return true;
}

// No frame holds a line end, so either a person is typing or the wire has damaged a byte. To end a
// session takes more than one damaged byte can make: a line of text, or Enter twice.
static void take_line_end(uint8_t byte)
{
    bool was_open = link.is_open;
    size_t typed = holds_only_text(&link.reader) ? link.reader.length : 0;
    bool is_person = typed >= 2 || (line.after_line_end && link.reader.length == typed);
    link.reader.length = 0;
    line.after_line_end = true;
    if (was_open && !is_person)
        return;
    if (was_open)
        link_reset(&link);
    line.in_frames = false;
    for (size_t i = 0; i < typed && ring_room(&link.in) > 1; i++)
        ring_put(&link.in, link.reader.bytes[i]);
    ring_put(&link.in, byte);
    if (was_open)
        restart_main();
}

static void take_frame_byte(uint8_t byte)
{
    line.in_frames = true;
    if (byte == FRAME_FLAG)
        line.after_line_end = false;
    enum link_kind kind = link_receive(&link, byte);
    if (line.is_fast)
        judge_rate(kind != LINK_NOTHING);
    if (kind == LINK_DATA && !link.is_open)
        link.due = LINK_NO_SESSION;
    if (kind == LINK_BYE) {
        line.in_frames = false;
        slow_down();
    }
    if (kind == LINK_HELLO || kind == LINK_BYE)
        restart_main();
}

static void receive(void)
{
    while (link.is_open || ring_room(&link.in) > 0) {
        int byte = serial_get();
        if (byte < 0)
            return;
        if (line.in_frames && (byte == '\r' || byte == '\n')) {
            take_line_end((uint8_t)byte);
        } else if (line.in_frames || byte == FRAME_FLAG) {
            take_frame_byte((uint8_t)byte);
        } else if (byte == CONTROL_C) {
            link_reset(&link);
            ring_put(&link.in, '\r');
            restart_main();
        } else {
            ring_put(&link.in, (uint8_t)byte);
        }
    }
}

static int next_to_send(bool flush)
{
    int byte = link_transmit(&link, flush);
    return byte < 0 && !link.is_open && ring_used(&link.out) > 0 ? ring_take(&link.out) : byte;
}

// Never blocks. Returns whether the UART holds up bytes that are ready to go.
static bool exchange(bool flush)
{
    for (;;) {
        receive();
        if (line.unsent < 0)
            line.unsent = (int16_t)next_to_send(flush);
        if (line.unsent < 0)
            return false;
        if (!serial_try_put((uint8_t)line.unsent))
            return true;
        line.unsent = -1;
    }
}

void session_poll(void)
{
    while (exchange(true)) {
    }
}

uint8_t session_read_u8(void)
{
    if (serial_has_input() || line.unsent >= 0)
        exchange(false);
    while (ring_used(&link.in) == 0)
        if (!exchange(true) && ring_used(&link.in) == 0)
            serial_idle();
    return ring_take(&link.in);
}

void session_write_u8(uint8_t value)
{
    while (ring_room(&link.out) == 0)
        if (!exchange(true) && ring_room(&link.out) == 0)
            serial_idle();
    ring_put(&link.out, value);
    // Keeps the wire busy while the writer works on.
    if (serial_has_input() || line.unsent >= 0 || link.out.end % 16 == 0)
        exchange(false);
}

void session_read(void *data, size_t size)
{
    for (uint8_t *next = data; size > 0; size--)
        *next++ = session_read_u8();
}

void session_write(const void *data, size_t size)
{
    for (const uint8_t *next = data; size > 0; size--)
        session_write_u8(*next++);
}

uint32_t session_read_u32(void)
{
    uint32_t value;
    session_read(&value, sizeof value);
    return value;
}

void session_write_u32(uint32_t value)
{
    session_write(&value, sizeof value);
}

void session_abandon(void)
{
    link_reset(&link);
    restart_main();
}

bool session_is_framed(void)
{
    return link.is_open;
}

bool session_is_behind(void)
{
    return ring_used(&link.in) > sizeof in_bytes / 4;
}

void session_set_baud(uint32_t baud)
{
    session_poll();
    serial_set_baud(baud);
    line.is_fast = baud != SERIAL_BAUD;
    line.is_in_doubt = false;
}
