#include "line.h"

#include "isa.h"

#define ERASED_FLASH 0xffffffffU
#define DOS_END_OF_FILE 0x1a

struct digits {
    uint32_t as_bits, as_hex;
    size_t count;
    size_t first_above_one; /* its column, or the line's length */
    int has_hex_prefix;
    int spaced_bytes; /* a space comes after every second digit */
};

static int hex_value(unsigned char c)
{
    if (c >= '0' && c <= '9')
        return c - '0';
    c |= 'a' - 'A';
    return c >= 'a' && c <= 'f' ? c - 'a' + 10 : -1;
}

/* The length of the separator at `text`, or 0. Pasted text brings UTF-8 ones. */
static size_t separator_length(const unsigned char *text, size_t left)
{
    uint32_t three = left < 3 ? 0 : (uint32_t)text[0] << 16 | (uint32_t)text[1] << 8 | text[2];

    if (*text == ' ' || *text == '_' || (*text >= '\t' && *text <= '\r') ||
        *text == DOS_END_OF_FILE)
        return 1;
    if (left >= 2 && text[0] == 0xc2 && text[1] == 0xa0) /* no-break space */
        return 2;
    /* byte order mark; the spaces from en quad to zero width; narrow no-break space */
    return three == 0xefbbbf || (three >= 0xe28080 && three <= 0xe2808b) || three == 0xe280af ? 3
                                                                                              : 0;
}

/* Returns the column of the first wrong character, or `length`. */
static size_t gather(const unsigned char *text, size_t length, struct digits *digits)
{
    size_t i, skip;
    int after_space = 0;

    for (i = 0; i < length; i += skip) {
        int value = hex_value(text[i]);

        skip = separator_length(text + i, length - i);
        if (skip > 0) {
            after_space |= text[i] != '_';
            continue;
        }
        skip = 1;
        if (text[i] == '#' || (text[i] == '/' && i + 1 < length && text[i + 1] == '/'))
            break;
        if ((text[i] == 'x' || text[i] == 'X') && digits->count == 1 && text[i - 1] == '0' &&
            !digits->has_hex_prefix) {
            digits->has_hex_prefix = 1;
            digits->count = 0;
            continue;
        }
        if (value < 0)
            return i;
        if (digits->count > 0 && after_space != (digits->count % 2 == 0))
            digits->spaced_bytes = 0;
        if (value > 1 && digits->first_above_one == length)
            digits->first_above_one = i;
        digits->as_bits = digits->as_bits << 1 | (value & 1U);
        digits->as_hex = digits->as_hex << 4 | (unsigned)value;
        digits->count++;
        after_space = 0;
    }
    return length;
}

/* "13 05 15 03" may be a word or a little-endian dump of one. */
static int reads_both_ways(uint32_t value, int wide)
{
    uint32_t first_byte = rv_bits(value, wide ? 31 : 15, wide ? 24 : 8);
    return rv_is_wide(first_byte) == wide;
}

enum rvc_line_status rvc_read_line(const char *text, size_t length, struct rvc_line *line)
{
    struct digits digits = {0, 0, 0, 0, 0, 1};
    enum rvc_notation notation = line->notation;
    int wide;

    digits.first_above_one = length;
    line->column = gather((const unsigned char *)text, length, &digits);
    line->digits = digits.count;
    if (line->column < length)
        return RVC_LINE_CHARACTER;
    if (digits.count == 0 && !digits.has_hex_prefix)
        return RVC_LINE_EMPTY;
    if (notation == RVC_EITHER)
        notation = digits.has_hex_prefix || digits.count <= 8 ? RVC_HEX : RVC_BITS;
    wide = digits.count == (notation == RVC_BITS ? 32U : 8U);
    if ((!wide && digits.count != (notation == RVC_BITS ? 16U : 4U)) ||
        (notation == RVC_BITS && digits.has_hex_prefix))
        return RVC_LINE_LENGTH;
    line->notation = notation;
    line->column = digits.first_above_one;
    if (notation == RVC_BITS && line->column < length)
        return RVC_LINE_CHARACTER;
    line->instruction = notation == RVC_BITS ? digits.as_bits : digits.as_hex;
    if (notation == RVC_HEX && digits.spaced_bytes && reads_both_ways(line->instruction, wide))
        return RVC_LINE_BYTE_ORDER;
    if (wide && (line->instruction == 0 || line->instruction == ERASED_FLASH))
        return RVC_LINE_DATA;
    if (rv_is_wide(line->instruction) != wide)
        return wide ? RVC_LINE_NOT_32_BIT : RVC_LINE_NOT_16_BIT;
    return RVC_LINE_OK;
}

const char *rvc_line_status_text(enum rvc_line_status status, enum rvc_notation notation)
{
    switch (status) {
    case RVC_LINE_CHARACTER:
        return notation == RVC_BITS  ? "not a binary digit"
               : notation == RVC_HEX ? "not a hex digit"
                                     : "not a binary or hex digit";
    case RVC_LINE_LENGTH:
        return notation == RVC_BITS  ? "a line of a bits listing has 32 or 16 binary digits"
               : notation == RVC_HEX ? "a line of a hex listing has 8 or 4 hex digits"
                                     : "a line has 32 or 16 binary digits, or 8 or 4 hex digits";
    case RVC_LINE_NOT_32_BIT:
        return "not an instruction: a 32-bit one ends in the bits 11";
    case RVC_LINE_NOT_16_BIT:
        return "half of an instruction: a 16-bit one does not end in the bits 11";
    case RVC_LINE_BYTE_ORDER:
        return "separate bytes could be in either order: write the instruction as one number";
    case RVC_LINE_DATA:
        return "data or padding, not an instruction: for a flash image, give its ELF file";
    default:
        return "no fault";
    }
}

size_t rvc_write_line(char *text, uint32_t instruction, enum rvc_notation notation)
{
    unsigned digit_bits = notation == RVC_BITS ? 1 : 4;
    size_t count = (rv_is_wide(instruction) ? 32 : 16) / digit_bits, i;

    for (i = count; i-- > 0; instruction >>= digit_bits) {
        uint32_t digit = rv_bits(instruction, digit_bits - 1, 0);
        text[i] = (char)(digit < 10 ? '0' + digit : 'a' + digit - 10);
    }
    return count;
}
