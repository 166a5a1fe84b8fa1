// Bounded reading of DWARF's numbers. A read past the end gives 0 and marks the cursor as failed.
#ifndef DEBUG_CURSOR_H
#define DEBUG_CURSOR_H

#include <stdint.h>

struct cursor {
    const uint8_t *data; // the whole section, so that `at` is an offset in it
    uint32_t at, end;
    bool failed;
};

static inline void cursor_fail(struct cursor *cursor)
{
    cursor->at = cursor->end;
    cursor->failed = true;
}

static inline bool cursor_has_more(const struct cursor *cursor)
{
    return cursor->at < cursor->end;
}

static inline bool skip(struct cursor *cursor, uint32_t size)
{
    if (size > cursor->end - cursor->at) {
        cursor_fail(cursor);
        return false;
    }
    cursor->at += size;
    return true;
}

// A little-endian number of up to four bytes.
static inline uint32_t take(struct cursor *cursor, unsigned size)
{
    uint32_t value = 0;
    if (skip(cursor, size)) {
        for (unsigned i = 1; i <= size; i++) {
            value = value << 8 | cursor->data[cursor->at - i];
        }
    }
    return value;
}

// The low 32 bits.
static inline uint32_t take_leb(struct cursor *cursor, bool is_signed)
{
    uint32_t value = 0, byte;
    unsigned shift = 0;
    do {
        byte = take(cursor, 1);
        if (shift < 32) {
            value |= (byte & 0x7f) << shift;
            shift += 7;
        }
    } while (byte & 0x80);
    return is_signed && shift < 32 && byte & 0x40 ? value | UINT32_MAX << shift : value;
}

static inline uint32_t take_uleb(struct cursor *cursor)
{
    return take_leb(cursor, false);
}

static inline int32_t take_sleb(struct cursor *cursor)
{
    return (int32_t)take_leb(cursor, true);
}

static inline const char *take_string(struct cursor *cursor)
{
    uint32_t start = cursor->at;
    while (take(cursor, 1)) {
    }
    return cursor->failed ? "" : (const char *)cursor->data + start;
}

// The next `size` bytes, as a cursor of their own.
static inline struct cursor take_part(struct cursor *cursor, uint32_t size)
{
    uint32_t start = cursor->at;
    return skip(cursor, size) ? (struct cursor){cursor->data, start, cursor->at, cursor->failed}
                              : *cursor;
}

// What follows a 32-bit length. The mark of 64-bit DWARF is a length that does not fit.
static inline struct cursor take_unit(struct cursor *cursor)
{
    return take_part(cursor, take(cursor, 4));
}

#endif
