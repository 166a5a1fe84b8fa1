// Reads bits and hex listings. Clean lines take a path that handles eight digits at a time.
#include "listing/listing.h"

#include "base/memory.h"
#include "rvc/isa.h"

#include <ctype.h>
#include <endian.h>
#include <iconv.h>
#include <stdio.h>
#include <string.h>

#define EACH_BYTE(value) (0x0101010101010101U * (value))
#define SHORTEST_LINE 5

static inline uint64_t load_eight(const char *text)
{
    uint64_t bytes;
    memcpy(&bytes, text, sizeof bytes);
    return le64toh(bytes);
}

static inline bool read_bits(const char *text, size_t digits, uint32_t *value)
{
    uint64_t wrong = 0;
    *value = 0;
#pragma GCC unroll 4
    for (size_t i = 0; i < digits; i += 8) {
        uint64_t bits = load_eight(text + i) ^ EACH_BYTE('0');
        wrong |= bits;
        // The product gathers the low bit of each byte in its top byte, the first bit highest.
        *value = *value << 8 | (uint32_t)(bits * 0x8040201008040201U >> 56);
    }
    return (wrong & ~EACH_BYTE(1)) == 0;
}

// The top bit of each byte that is at least `low`, for bytes below 0x80.
static inline uint64_t at_least(uint64_t bytes, unsigned low)
{
    return (bytes + EACH_BYTE(0x80 - low)) & EACH_BYTE(0x80);
}

static inline bool read_hex(const char *text, size_t digits, uint32_t *word)
{
    uint64_t bytes = digits == 8 ? load_eight(text) : load_eight(text) << 32 | EACH_BYTE('0') >> 32;
    uint64_t lower = bytes | EACH_BYTE('a' - 'A');
    uint64_t letters = at_least(lower, 'a') & ~at_least(lower, 'f' + 1);
    uint64_t numerals = at_least(bytes, '0') & ~at_least(bytes, '9' + 1);
    uint64_t value = (bytes & EACH_BYTE(0x0f)) + (letters >> 7) * 9;
    value = (value << 4 | value >> 8) & 0x00ff00ff00ff00ffU;
    value = (value << 8 | value >> 16) & 0x0000ffff0000ffffU;
    *word = (uint32_t)(value << 16 | value >> 32);
    return ((letters | numerals) & ~bytes) == EACH_BYTE(0x80);
}

// The start of the next line, if the rest of this one is only blanks and a comment; else null.
static inline const char *past_line_end(const char *next, const char *end)
{
    if (*next == '\n')
        return next + 1;
    while (end - next > 2 && (*next == ' ' || *next == '\t'))
        next++;
    if (*next == '#' || (next[0] == '/' && next[1] == '/'))
        while (end - next > 2 && *next != '\n' && *next != '\r')
            next++;
    next += *next == '\r';
    return *next == '\n' ? next + 1 : nullptr;
}

// Takes lines with one unbroken instruction for as long as they last. `digits` is a word's.
[[gnu::always_inline]] static inline void
read_clean_lines(struct listing *listing, struct listing_cursor *cursor, size_t digits)
{
    const char *line = listing->text + cursor->offset, *end = listing->text + listing->size;
    auto read = digits == 32 ? read_bits : read_hex;
    uint32_t count = cursor->index, value;
    while ((size_t)(end - line) >= digits + 4 && count < RVC_MAX_COUNT) {
        const char *next = digits == 8 && line[1] == 'x' && line[0] == '0' ? line + 2 : line;
        if (read(next, digits, &value) && rv_is_wide(value) && value != UINT32_MAX)
            next = past_line_end(next + digits, end);
        else if (read(next, digits / 2, &value) && !rv_is_wide(value))
            next = past_line_end(next + digits / 2, end);
        else
            break;
        if (!next)
            break;
        listing->code[count++] = value;
        line = next;
    }
    cursor->line += count - cursor->index;
    cursor->index = count;
    cursor->offset = (size_t)(line - listing->text);
}

// Returns the length of the line at the cursor, and moves past its LF, CRLF or CR.
static size_t take_line(const struct listing *listing, struct listing_cursor *cursor)
{
    const char *text = listing->text;
    size_t start = cursor->offset, end = start;
    while (end < listing->size && text[end] != '\n' && text[end] != '\r')
        end++;
    bool is_crlf = end + 1 < listing->size && text[end] == '\r' && text[end + 1] == '\n';
    cursor->offset = end + 1 + is_crlf;
    cursor->line++;
    return end - start;
}

size_t next_text_place(const struct listing *listing, struct listing_cursor *cursor)
{
    struct rvc_line line = {.notation = (enum rvc_notation)listing->format};
    const char *text;
    do
        text = listing->text + cursor->offset;
    while (rvc_read_line(text, take_line(listing, cursor), &line) != RVC_LINE_OK);
    cursor->index++;
    return cursor->line;
}

static bool refuse_line(const struct listing *listing, size_t number, const char *text,
                        size_t length, const struct rvc_line *line, enum rvc_line_status status,
                        struct error *error)
{
    const char *cause = rvc_line_status_text(status, line->notation);
    const char *mistake = recognise_mistake(listing->text, listing->size, text, length);
    if (mistake) {
        error_set(error, "%s", mistake);
    } else if (status == RVC_LINE_LENGTH) {
        error_set(error, "%s, and this one has %zu", cause, line->digits);
    } else if (status != RVC_LINE_CHARACTER) {
        error_set(error, "%s", cause);
    } else {
        unsigned char wrong = (unsigned char)text[line->column];
        error_set(error,
                  isprint(wrong) ? "'%c' in column %zu is %s" : "byte 0x%02x in column %zu is %s",
                  wrong, line->column + 1, cause);
    }
    error_prefix(error, "%s:%zu: ", listing->name, number);
    return false;
}

// Windows PowerShell saves redirected output as UTF-16.
static bool convert_utf16(struct listing *listing, struct error *error)
{
    if (listing->size < 2 ||
        (memcmp(listing->text, "\xff\xfe", 2) != 0 && memcmp(listing->text, "\xfe\xff", 2) != 0))
        return true;
    size_t in_left = listing->size, room = listing->size / 2 * 3, out_left = room;
    char *in = (char *)listing->text, *out = listing->converted = allocate(room, 1);
    iconv_t converter = iconv_open("UTF-8", "UTF-16");
    size_t result = iconv(converter, &in, &in_left, &out, &out_left);
    if (converter != (iconv_t)-1)
        iconv_close(converter);
    if (result == (size_t)-1)
        return fail(error, "%s: offset 0x%zx: starts as UTF-16 text, but is not", listing->name,
                    listing->size - in_left);
    listing->text = listing->converted;
    listing->size = room - out_left;
    return true;
}

bool read_text(struct listing *listing, struct error *error)
{
    if (!convert_utf16(listing, error))
        return false;
    size_t most = listing->size / SHORTEST_LINE + 1;
    listing->code = allocate(most < RVC_MAX_COUNT ? most : RVC_MAX_COUNT, sizeof(uint32_t));
    struct rvc_line line = {.notation = (enum rvc_notation)listing->format};
    struct listing_cursor cursor = {0};
    while (cursor.offset < listing->size) {
        if (line.notation == RVC_BITS)
            read_clean_lines(listing, &cursor, 32);
        else if (line.notation == RVC_HEX)
            read_clean_lines(listing, &cursor, 8);
        const char *text = listing->text + cursor.offset;
        size_t length = take_line(listing, &cursor);
        enum rvc_line_status status = rvc_read_line(text, length, &line);
        if (status == RVC_LINE_EMPTY)
            continue;
        if (status != RVC_LINE_OK)
            return refuse_line(listing, cursor.line, text, length, &line, status, error);
        if (cursor.index == RVC_MAX_COUNT)
            return refuse_as_too_long(listing, error);
        listing->code[cursor.index++] = line.instruction;
    }
    listing->count = cursor.index;
    listing->format = line.notation == RVC_HEX ? FORMAT_HEX : FORMAT_BITS;
    return true;
}
