// Go-back-N over positions in the byte stream.
//
// Every data frame, even an empty one, says how much its sender has sent, so the receiver sees a
// gap at once. It then names that frame's epoch in all of its own frames. The sender goes back
// once for an epoch, and starts a new one: frames already in flight cause no second retry.
#include "link/link.h"

enum greeting_field {
    KIND,
    VERSION,
    NONCE,
    GREETING_CREDIT = NONCE + 4,
    GREETING_SIZE
};

enum data_field {
    FLAGS = 1,
    SEQUENCE,
    ACKNOWLEDGED = SEQUENCE + 2,
    CREDIT = ACKNOWLEDGED + 2,
    DATA_HEAD_SIZE
};

#define FLAG_POLL 0x80U
#define FLAG_GAP 0x40U
#define GAP_EPOCH_SHIFT 3
#define EPOCH_MASK 7U
#define CREDIT_UNIT 16U

static uint32_t get_number(const uint8_t *bytes, size_t size)
{
    uint32_t value = 0;
    while (size-- > 0)
        value = value << 8 | bytes[size];
    return value;
}

static void put_number(uint8_t *bytes, size_t size, uint32_t value)
{
    for (size_t i = 0; i < size; i++)
        bytes[i] = (uint8_t)(value >> 8 * i);
}

static int16_t ahead(uint32_t position, uint16_t of)
{
    return (int16_t)(position - of);
}

void link_reset(struct link *link)
{
    link->in.start = link->in.end = link->out.start = link->out.end = 0;
    link->next = link->limit = link->told_end = link->told_start = 0;
    link->is_open = link->has_gap = link->must_answer = link->must_poll = false;
    link->epoch = 0;
    link->due = LINK_NOTHING;
    link->writer.state = 0;
}

void link_hello(struct link *link, uint32_t nonce)
{
    link_reset(link);
    link->nonce = nonce;
    link->due = LINK_HELLO;
}

void link_poll(struct link *link)
{
    link->must_poll = true;
}

void link_bye(struct link *link)
{
    link_reset(link);
    link->due = LINK_BYE;
}

// A greeting starts with its kind, version and nonce in every version of the protocol.
static enum link_kind take_greeting(struct link *link, const uint8_t *body, size_t size)
{
    uint32_t nonce = get_number(body + NONCE, 4);
    if (body[KIND] == LINK_HELLO) {
        link_hello(link, nonce);
        link->due = LINK_WELCOME;
    } else if (link->is_open || nonce != link->nonce) {
        return LINK_NOTHING;
    }
    link->peer_version = body[VERSION];
    link->is_open = body[VERSION] == LINK_VERSION && size == GREETING_SIZE;
    link->limit = (uint16_t)(body[GREETING_CREDIT] * CREDIT_UNIT);
    return body[KIND];
}

static void take_acknowledgement(struct link *link, const uint8_t *body)
{
    uint16_t acknowledged = (uint16_t)get_number(body + ACKNOWLEDGED, 2);
    if ((uint16_t)(acknowledged - link->out.start) > (uint16_t)(link->next - link->out.start))
        return;
    link->out.start = acknowledged;
    link->limit = (uint16_t)(acknowledged + body[CREDIT] * CREDIT_UNIT);
    if (body[FLAGS] & FLAG_GAP && (body[FLAGS] >> GAP_EPOCH_SHIFT & EPOCH_MASK) == link->epoch) {
        link->next = acknowledged;
        link->epoch = (link->epoch + 1) & EPOCH_MASK;
    }
}

static void take_payload(struct link *link, const uint8_t *body, size_t size)
{
    uint8_t epoch = body[FLAGS] & EPOCH_MASK;
    bool in_order = get_number(body + SEQUENCE, 2) == link->in.end &&
                    size - DATA_HEAD_SIZE <= ring_room(&link->in);
    if (body[FLAGS] & FLAG_POLL || (!in_order && (!link->has_gap || link->gap_epoch != epoch)))
        link->must_answer = true;
    link->has_gap = !in_order;
    link->gap_epoch = epoch;
    for (size_t i = DATA_HEAD_SIZE; in_order && i < size; i++)
        ring_put(&link->in, body[i]);
}

enum link_kind link_receive(struct link *link, uint8_t byte)
{
    size_t size = frame_read(&link->reader, byte);
    const uint8_t *body = link->reader.bytes;
    if (size == 0)
        return LINK_NOTHING;
    if ((body[KIND] == LINK_HELLO || body[KIND] == LINK_WELCOME) && size >= GREETING_CREDIT)
        return take_greeting(link, body, size);
    if (body[KIND] == LINK_BYE || (body[KIND] == LINK_NO_SESSION && link->is_open)) {
        link_reset(link);
        return body[KIND];
    }
    if (body[KIND] != LINK_DATA || size < DATA_HEAD_SIZE)
        return LINK_NOTHING;
    if (link->is_open) {
        take_acknowledgement(link, body);
        take_payload(link, body, size);
    }
    return LINK_DATA;
}

static uint8_t credit(const struct link *link)
{
    unsigned units = ring_room(&link->in) / CREDIT_UNIT;
    return (uint8_t)(units < UINT8_MAX ? units : UINT8_MAX);
}

static void start_control(struct link *link)
{
    uint8_t *head = link->writer.head;
    head[KIND] = link->due;
    head[VERSION] = LINK_VERSION;
    put_number(head + NONCE, 4, link->nonce);
    head[GREETING_CREDIT] = credit(link);
    frame_start(&link->writer, link->due <= LINK_WELCOME ? GREETING_SIZE : 1, 0);
    link->due = LINK_NOTHING;
}

// Small frames waste the wire, so one is sent only when it is the last of what there is.
static size_t payload_size(const struct link *link, bool flush)
{
    int waiting = ahead(link->out.end, link->next);
    int size = waiting < (int)LINK_PAYLOAD_MAX ? waiting : (int)LINK_PAYLOAD_MAX;
    if (size > ahead(link->limit, link->next) || (size < (int)LINK_PAYLOAD_MAX && !flush))
        return 0;
    return (size_t)size;
}

// The peer waits to hear that a frame's worth has arrived, or has made room.
static bool has_news(const struct link *link)
{
    return ahead(link->in.end, link->told_end) >= (int)LINK_PAYLOAD_MAX ||
           ahead(link->in.start, link->told_start) >= (int)LINK_PAYLOAD_MAX;
}

static void start_data(struct link *link, size_t size)
{
    struct frame_writer *writer = &link->writer;
    writer->head[KIND] = LINK_DATA;
    writer->head[FLAGS] =
        (uint8_t)(link->epoch | (link->must_poll ? FLAG_POLL : 0) |
                  (link->has_gap ? FLAG_GAP | link->gap_epoch << GAP_EPOCH_SHIFT : 0));
    put_number(writer->head + SEQUENCE, 2, link->next);
    put_number(writer->head + ACKNOWLEDGED, 2, link->in.end);
    writer->head[CREDIT] = credit(link);
    writer->ring = link->out.bytes;
    writer->ring_mask = (uint16_t)(link->out.size - 1);
    writer->ring_at = link->next;
    frame_start(writer, DATA_HEAD_SIZE, size);

    link->next = (uint16_t)(link->next + size);
    link->told_end = link->in.end;
    link->told_start = link->in.start;
    link->must_answer = link->must_poll = false;
}

int link_transmit(struct link *link, bool flush)
{
    int byte = frame_write(&link->writer);
    if (byte >= 0)
        return byte;
    if (link->due != LINK_NOTHING) {
        start_control(link);
    } else if (link->is_open) {
        size_t size = payload_size(link, flush);
        if (size > 0 || link->must_answer || link->must_poll || (flush && has_news(link)))
            start_data(link, size);
    }
    return frame_write(&link->writer);
}
