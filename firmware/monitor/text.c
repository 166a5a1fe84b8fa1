#include "monitor/text.h"

#include "monitor/session.h"

#include <stdarg.h>
#include <string.h>

struct field {
    size_t width;
    char fill;
    bool to_left;
};

static void put(char character)
{
    if (character == '\n')
        session_write_u8('\r');
    session_write_u8((uint8_t)character);
}

static void put_field(const char *text, struct field field)
{
    size_t length = strlen(text);
    for (; !field.to_left && length < field.width; length++)
        put(field.fill);
    while (*text != '\0')
        put(*text++);
    for (; length < field.width; length++)
        put(' ');
}

static void put_number(uint32_t value, char conversion, struct field field)
{
    char digits[12] = {0}, *first = digits + sizeof digits - 1;
    unsigned base = conversion == 'x' ? 16 : 10;
    bool negative = conversion == 'd' && (int32_t)value < 0;
    if (negative)
        value = 0 - value;
    do {
        unsigned digit = value % base;
        *--first = (char)(digit < 10 ? '0' + digit : 'a' + digit - 10);
        value /= base;
    } while (value > 0);
    if (negative)
        *--first = '-';
    put_field(first, field);
}

void text_print(const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    for (; *format != '\0'; format++) {
        bool is_marked = *format == '%';
        format += is_marked;
        if (!is_marked || *format == '%') {
            put(*format);
            continue;
        }
        struct field field = {.fill = *format == '0' ? '0' : ' ', .to_left = *format == '-'};
        for (format += field.to_left; *format >= '0' && *format <= '9'; format++)
            field.width = 10 * field.width + (size_t)(*format - '0');
        if (*format == 's')
            put_field(va_arg(arguments, const char *), field);
        else if (*format == 'c')
            put((char)va_arg(arguments, int));
        else
            put_number(va_arg(arguments, unsigned), *format, field);
    }
    va_end(arguments);
}
