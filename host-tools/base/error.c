#include "base/error.h"

#include <stdarg.h>
#include <stdio.h>
#include <string.h>

void error_set(struct error *error, const char *format, ...)
{
    // By way of a copy, so that the old message may be an argument.
    struct error fresh;
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(fresh.message, sizeof fresh.message, format, arguments);
    va_end(arguments);
    *error = fresh;
}

void error_prefix(struct error *error, const char *format, ...)
{
    struct error place;
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(place.message, sizeof place.message, format, arguments);
    va_end(arguments);
    error_set(error, "%s%s", place.message, error->message);
}
