// Drives the link over a wire, and keeps the only clock that the protocol has.
#include "device/device.h"

#include "device/remote.h"
#include "link/link.h"

#include <errno.h>
#include <glib.h>
#include <poll.h>

// In milliseconds. Only time spent waiting counts, so a stopped or busy host blames no board.
constexpr int FIRST_RETRY = 40;
constexpr int LONGEST_RETRY = 250;
constexpr int FAST_BAUD_PATIENCE = 800;
constexpr int BOARD_PATIENCE = 4000; // rev B's bootloader takes over a second
constexpr int QEMU_PATIENCE = 30000; // it cannot be unplugged, but its machine may be busy

struct device {
    struct wire wire;
    struct link link;
    uint8_t in_bytes[4096], out_bytes[4096];
    struct device_info info;
    struct remote_engine engine;

    GByteArray *queued; // for the link, from `queue_start` on
    size_t queue_start;
    uint8_t unsent[2048]; // for the wire
    size_t unsent_size;

    int quiet, stalled, retry;
    uint32_t baud; // the fast rate, while it is in use; else 0
    bool heard_bytes, was_reset, was_welcomed;
    char chatter[160]; // the last line of text outside a frame, which may be a trap's report
    size_t chatter_size;
    char trap[160];
};

static void note_chatter(struct device *device, uint8_t byte)
{
    if (byte == '\r' && g_str_has_prefix(device->chatter, "trap: "))
        g_strlcpy(device->trap, device->chatter, sizeof device->trap);
    if (!g_ascii_isprint(byte) || device->chatter_size == sizeof device->chatter - 1)
        device->chatter_size = 0;
    else
        device->chatter[device->chatter_size++] = (char)byte;
    device->chatter[device->chatter_size] = '\0';
}

static bool send_ready(struct device *device, struct error *error)
{
    struct link *link = &device->link;
    while (link->is_open && device->queue_start < device->queued->len && ring_room(&link->out) > 0)
        ring_put(&link->out, device->queued->data[device->queue_start++]);
    if (device->queue_start == device->queued->len)
        device->queue_start = g_byte_array_set_size(device->queued, 0)->len;
    for (int byte;
         device->unsent_size < sizeof device->unsent && (byte = link_transmit(link, true)) >= 0;)
        device->unsent[device->unsent_size++] = (uint8_t)byte;
    if (device->unsent_size == 0)
        return true;
    ssize_t sent = wire_write(&device->wire, device->unsent, device->unsent_size, error);
    if (sent < 0)
        return false;
    device->unsent_size -= (size_t)sent;
    memmove(device->unsent, device->unsent + sent, device->unsent_size);
    return true;
}

static void take_byte(struct device *device, uint8_t byte)
{
    struct link *link = &device->link;
    uint16_t received = link->in.end, acknowledged = link->out.start;
    note_chatter(device, byte);
    enum link_kind kind = link_receive(link, byte);
    // Only hosts say hello, so this is our own, echoed. It must not open a session with ourselves.
    if (kind == LINK_HELLO) {
        device->was_reset |= device->was_welcomed;
        link_reset(link);
    }
    device->heard_bytes = true;
    device->was_reset |= kind == LINK_NO_SESSION;
    device->was_welcomed |= kind == LINK_WELCOME;
    if (kind != LINK_DATA || !link->is_open)
        return;
    device->quiet = 0;
    // An answer to a poll shows a working line only if nothing is being lost meanwhile.
    bool moved = link->in.end != received || link->out.start != acknowledged;
    bool is_held_back = link->next == link->out.start && ring_used(&link->out) > 0 &&
                        (uint16_t)(link->limit - link->next) < LINK_PAYLOAD_MAX;
    if (moved || (!link->has_gap && (ring_used(&link->out) == 0 || is_held_back)))
        device->stalled = 0;
    if (moved)
        device->retry = FIRST_RETRY;
}

static bool receive_ready(struct device *device, struct error *error)
{
    uint8_t bytes[4096];
    ssize_t size = wire_read(&device->wire, bytes, sizeof bytes, error);
    for (ssize_t i = 0; i < size; i++)
        take_byte(device, bytes[i]);
    if (device->was_reset)
        return fail(error, "%s: the board restarted in the middle of the job%s%s",
                    device->wire.name, *device->trap ? " after a " : "", device->trap);
    return size >= 0;
}

static void fall_back(struct device *device)
{
    g_printerr("%s: nothing gets through at %u baud; going on at %u\n", device->wire.name,
               device->baud, USUAL_BAUD);
    wire_set_baud(&device->wire, USUAL_BAUD);
    device->baud = 0;
    device->stalled = 0;
    device->retry = FIRST_RETRY;
}

static bool give_up(const struct device *device, struct error *error)
{
    if (device->link.is_open)
        return fail(error, "%s: the board has stopped answering", device->wire.name);
    return fail(error,
                "%s: %s; check the port, and that Halfword is on the board (`halfword flash`)",
                device->wire.name,
                device->heard_bytes ? "what answers is not Halfword's firmware" : "no answer");
}

static bool keep_time(struct device *device, int waited, struct error *error)
{
    device->quiet += waited;
    device->stalled += waited;
    if (device->baud && device->stalled > FAST_BAUD_PATIENCE)
        fall_back(device);
    if (device->stalled > (device->wire.qemu ? QEMU_PATIENCE : BOARD_PATIENCE))
        return give_up(device, error);
    if (device->quiet < device->retry)
        return true;
    device->quiet = 0;
    device->retry = MIN(device->retry * 3 / 2, LONGEST_RETRY);
    if (device->link.is_open)
        link_poll(&device->link);
    else
        link_hello(&device->link, device->link.nonce);
    return true;
}

// One turn: sends, waits at most `milliseconds` for bytes, and takes them in.
static bool turn(struct device *device, int milliseconds, bool *interrupted, struct error *error)
{
    if (!send_ready(device, error))
        return false;
    struct pollfd waits[] = {
        {.fd = device->wire.in, .events = POLLIN},
        {.fd = device->unsent_size ? device->wire.out : -1, .events = POLLOUT}};
    int timeout = CLAMP(device->retry - device->quiet, 0, milliseconds);
    int64_t before = g_get_monotonic_time() / 1000;
    *interrupted = poll(waits, G_N_ELEMENTS(waits), timeout) < 0 && errno == EINTR;
    int waited = (int)MIN(g_get_monotonic_time() / 1000 - before, timeout);
    return keep_time(device, waited, error) && (!waits[0].revents || receive_ready(device, error));
}

bool device_wait(struct device *device, int milliseconds, bool *readable, struct error *error)
{
    int64_t end = g_get_monotonic_time() / 1000 + milliseconds;
    bool interrupted = false;
    for (int64_t left = milliseconds; left >= 0 && !interrupted && ring_used(&device->link.in) == 0;
         left = end - g_get_monotonic_time() / 1000 - 1)
        if (!turn(device, (int)left, &interrupted, error))
            return false;
    *readable = ring_used(&device->link.in) > 0;
    return true;
}

bool device_read(struct device *device, void *data, size_t size, struct error *error)
{
    bool interrupted;
    for (uint8_t *next = data; size > 0; size--) {
        while (ring_used(&device->link.in) == 0)
            if (!turn(device, LONGEST_RETRY, &interrupted, error))
                return false;
        *next++ = ring_take(&device->link.in);
    }
    return true;
}

bool device_read_u32(struct device *device, uint32_t *value, struct error *error)
{
    return device_read(device, value, sizeof *value, error);
}

void device_write(struct device *device, const void *data, size_t size)
{
    g_byte_array_append(device->queued, data, (guint)size);
}

void device_write_u8(struct device *device, uint8_t value)
{
    device_write(device, &value, sizeof value);
}

void device_write_u32(struct device *device, uint32_t value)
{
    device_write(device, &value, sizeof value);
}

bool device_restart(struct device *device, struct error *error)
{
    device->queue_start = g_byte_array_set_size(device->queued, 0)->len;
    device->quiet = device->stalled = 0;
    device->retry = FIRST_RETRY;
    device->was_reset = device->was_welcomed = false;
    *device->trap = '\0';
    link_hello(&device->link, g_random_int());
    for (bool interrupted; !device->was_welcomed;)
        if (!turn(device, LONGEST_RETRY, &interrupted, error))
            return false;
    device->quiet = device->stalled = 0;
    device->retry = FIRST_RETRY;
    return device->link.is_open ||
           fail(error,
                "%s: the board speaks version %u of the protocol, and this command version %u; "
                "reflash it with `halfword flash`",
                device->wire.name, device->link.peer_version, LINK_VERSION);
}

static bool speed_up(struct device *device, uint32_t baud, struct error *error)
{
    uint8_t accepted =
        wire_set_baud(&device->wire, baud) && wire_set_baud(&device->wire, USUAL_BAUD);
    const char *refuser = accepted ? "board" : "port";
    if (accepted) {
        device_write_u8(device, REQUEST_BAUD);
        device_write_u32(device, baud);
        if (!device_read(device, &accepted, sizeof accepted, error))
            return false;
    }
    if (accepted && wire_set_baud(&device->wire, baud))
        device->baud = baud;
    else
        g_printerr("%s: the %s cannot run at %u baud; staying at %u\n", device->wire.name, refuser,
                   baud, USUAL_BAUD);
    return true;
}

static bool introduce(struct device *device, uint32_t baud, struct error *error)
{
    if (!device_restart(device, error))
        return false;
    device_write_u8(device, REQUEST_INFO);
    if (!device_read(device, &device->info, sizeof device->info, error))
        return false;
    device->info.board[sizeof device->info.board - 1] = '\0';
    remote_engine_init(&device->engine, device);
    return !device->wire.is_serial || baud == 0 || baud == USUAL_BAUD ||
           speed_up(device, baud, error);
}

struct device *device_open(const char *target, uint32_t baud, enum counting counting,
                           struct error *error)
{
    struct wire wire;
    if (!wire_open(&wire, target, counting, error))
        return nullptr;
    struct device *device = g_new0(struct device, 1);
    device->wire = wire;
    device->queued = g_byte_array_new();
    device->link.in = (struct ring){.bytes = device->in_bytes, .size = sizeof device->in_bytes};
    device->link.out = (struct ring){.bytes = device->out_bytes, .size = sizeof device->out_bytes};
    if (introduce(device, baud, error))
        return device;
    device_close(device);
    return nullptr;
}

void device_close(struct device *device)
{
    if (!device)
        return;
    if (device->link.is_open) {
        // If this is lost, the next hello or typed line does as well.
        link_bye(&device->link);
        (void)send_ready(device, &(struct error){});
    }
    wire_close(&device->wire);
    g_byte_array_unref(device->queued);
    g_free(device);
}

const struct device_info *device_info(const struct device *device)
{
    return &device->info;
}

struct engine *device_engine(struct device *device)
{
    return &device->engine.engine;
}
