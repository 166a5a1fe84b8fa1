/* One line of a bits or hex listing. The host's reader and the chip's console both use this. */
#ifndef RVC_LINE_H
#define RVC_LINE_H

#include "rvc.h"

enum rvc_notation {
    RVC_EITHER,
    RVC_BITS,
    RVC_HEX
};

enum rvc_line_status {
    RVC_LINE_OK,
    RVC_LINE_EMPTY,
    RVC_LINE_CHARACTER,
    RVC_LINE_LENGTH,
    RVC_LINE_NOT_32_BIT,
    RVC_LINE_NOT_16_BIT,
    RVC_LINE_BYTE_ORDER,
    RVC_LINE_DATA
};

struct rvc_line {
    enum rvc_notation notation; /* in and out: the first instruction settles RVC_EITHER */
    uint32_t instruction;
    size_t digits; /* how many there were */
    size_t column; /* from 0: where a wrong character is */
};

#define RVC_LINE_MAX 32

/* `text` holds no line end. */
enum rvc_line_status rvc_read_line(const char *text, size_t length, struct rvc_line *line);

/* Why rvc_read_line refused a line. */
const char *rvc_line_status_text(enum rvc_line_status status, enum rvc_notation notation);

/* Writes up to RVC_LINE_MAX digits, with no line end, and returns how many. */
size_t rvc_write_line(char *text, uint32_t instruction, enum rvc_notation notation);

#endif
