// A reliable byte stream each way, over frames that may be lost. Both ends run this code.
//
// It has no clock and does no I/O. The owner feeds it the wire's bytes, sends the bytes that it
// gives, takes from `in` and puts into `out`. Only the host keeps time: it calls link_poll when
// the line goes quiet, and the answer shows both ends what is missing.
#ifndef LINK_LINK_H
#define LINK_LINK_H

#include "link/frame.h"
#include "link/ring.h"

// Raise this with any change to the frames or the requests.
#define LINK_VERSION 1U

#define LINK_PAYLOAD_MAX (FRAME_BODY_MAX - FRAME_HEAD_MAX)

// A frame's first byte. None is ASCII, so a frame is never taken for typed text.
enum link_kind {
    LINK_NOTHING,
    LINK_HELLO = 0x81, // host: forget all, and start a session
    LINK_WELCOME,
    LINK_DATA,
    LINK_NO_SESSION, // target: that was data, but I have been reset
    LINK_BYE         // host: go back to the text console
};

struct link {
    struct ring in;  // `end` is the next position in the stream that is wanted
    struct ring out; // `start` is the first position that is not acknowledged
    bool is_open;
    uint8_t peer_version;
    uint32_t nonce;

    struct frame_reader reader;
    struct frame_writer writer;
    uint16_t next;     // the position in `out` to send from
    uint16_t limit;    // the peer has room up to this position
    uint16_t told_end; // what the peer last heard of `in`
    uint16_t told_start;
    uint8_t epoch;     // counts the times that `next` went back
    uint8_t gap_epoch; // of the frame that showed the gap
    bool has_gap;
    bool must_answer, must_poll;
    uint8_t due; // an enum link_kind, to send before any data
};

// Closes the link, empties both rings, and abandons the frame being sent.
void link_reset(struct link *link);

// The host's calls. A nonce tells the welcome for this session from an earlier one's.
void link_hello(struct link *link, uint32_t nonce);
void link_poll(struct link *link);
void link_bye(struct link *link);

// Takes one byte from the wire. Returns the kind of frame that it ended, if that counts.
enum link_kind link_receive(struct link *link, uint8_t byte);

// The next byte for the wire, or -1. Unless `flush` is set, data waits until it fills a frame.
int link_transmit(struct link *link, bool flush);

#endif
