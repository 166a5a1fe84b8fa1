// The ecalls that print and read numbers and text.
#include "run/ecalls.h"

#include <string.h>
#include <unistd.h>

static void print_bytes(struct process *process, const char *bytes, size_t size)
{
    files_write(&process->files, STDOUT_FILENO, (const uint8_t *)bytes, size);
}

void print_string(struct process *process, const char *text)
{
    print_bytes(process, text, strlen(text));
}

static void print_digits(struct process *process, uint32_t value, unsigned base, unsigned least)
{
    char digits[10];
    unsigned count = 0;
    for (; value || count < least; value /= base)
        digits[sizeof digits - ++count] = "0123456789ABCDEF"[value % base];
    print_bytes(process, digits + sizeof digits - count, count);
}

void print_char(struct process *process, char character)
{
    print_bytes(process, &character, 1);
}

void print_hex(struct process *process, uint32_t value)
{
    print_string(process, "0x");
    print_digits(process, value, 16, 8);
}

void print_int(struct process *process, uint32_t value)
{
    bool negative = (int32_t)value < 0;
    print_string(process, negative ? "-" : "");
    print_digits(process, negative ? 0 - value : value, 10, 1);
}

// Unlike C's, Venus's atoi gives 0 unless the whole string is a number that fits.
uint32_t parse_int(const char *text)
{
    bool negative = *text == '-';
    uint64_t value = 0;
    for (text += negative || *text == '+'; *text; text++) {
        value = value * 10 + (uint8_t)(*text - '0');
        if (*text < '0' || *text > '9' || value > (uint32_t)INT32_MAX + negative)
            return 0;
    }
    return (uint32_t)(negative ? 0 - value : value);
}
