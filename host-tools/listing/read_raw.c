// Reads raw little-endian code, and refuses what shows signs of being a whole flash image.
#include "listing/listing.h"

#include "base/memory.h"
#include "rvc/isa.h"

#include <string.h>

// Compiled code does hold short runs of printable bytes; these are far past any seen in it.
#define STRING_LENGTH 24
#define SHORTEST_TEXT_FILE 8

static bool is_text_byte(unsigned char byte)
{
    return (byte >= ' ' && byte <= '~') || byte == '\t' || byte == '\n' || byte == '\r';
}

static bool is_text_file(const struct listing *listing)
{
    size_t i = 0;
    while (i < listing->size && is_text_byte((unsigned char)listing->text[i]))
        i++;
    return i == listing->size && i >= SHORTEST_TEXT_FILE && memchr(listing->text, '\n', i);
}

// The offset of a C string with words in it, or the file's size.
static size_t find_string(const struct listing *listing)
{
    const unsigned char *bytes = (const unsigned char *)listing->text;
    for (size_t probe = 0; probe < listing->size; probe += STRING_LENGTH) {
        size_t start = probe, end = probe, letters = 0;
        for (; end < listing->size && is_text_byte(bytes[end]); end++)
            letters += bytes[end] >= 'a' && bytes[end] <= 'z';
        for (; end > probe && start > 0 && is_text_byte(bytes[start - 1]); start--)
            letters += bytes[start - 1] >= 'a' && bytes[start - 1] <= 'z';
        if (end - start >= STRING_LENGTH && 3 * letters >= 2 * (end - start) &&
            end < listing->size && bytes[end] == 0)
            return start;
        probe = end;
    }
    return listing->size;
}

static bool refuse_image(const struct listing *listing, size_t offset, const char *what,
                         struct error *error)
{
    return fail(error,
                "%s: offset 0x%zx: %s, so this is a flash image and not just code; its data and "
                "absolute addresses cannot be followed: give the ELF file",
                listing->name, offset, what);
}

static uint32_t half_at(const struct listing *listing, size_t offset)
{
    const unsigned char *bytes = (const unsigned char *)listing->text + offset;
    return bytes[0] | (uint32_t)bytes[1] << 8;
}

bool read_raw(struct listing *listing, struct error *error)
{
    if (is_text_file(listing)) {
        const char *line_end = memchr(listing->text, '\n', listing->size);
        const char *mistake = recognise_mistake(listing->text, listing->size, listing->text,
                                                (size_t)(line_end - listing->text));
        return fail(error, "%s: %s", listing->name,
                    mistake ? mistake : "this is text, not raw code: leave out --from bin");
    }
    if (listing->size / 4 > RVC_MAX_COUNT)
        return refuse_as_too_long(listing, error);
    size_t string = find_string(listing);
    if (string < listing->size)
        return refuse_image(listing, string, "here is text", error);
    listing->code = allocate(listing->size / 2, sizeof(uint32_t));
    for (size_t offset = 0; offset < listing->size;) {
        size_t left = listing->size - offset;
        size_t length = rv_is_wide((unsigned char)listing->text[offset]) ? 4 : 2;
        if (length > left)
            return fail(error, "%s: offset 0x%zx: the file ends in the middle of an instruction",
                        listing->name, offset);
        uint32_t half = half_at(listing, offset);
        uint32_t word = left >= 4 ? half | half_at(listing, offset + 2) << 16 : half;
        if (half == UINT16_MAX || (word == 0 && left >= 4))
            return refuse_image(listing, offset, "here is data or padding", error);
        if (listing->count == RVC_MAX_COUNT)
            return refuse_as_too_long(listing, error);
        listing->code[listing->count++] = length == 4 ? word : half;
        offset += length;
    }
    return true;
}
