#include "monitor/requests.h"

#include "bsp/arena.h"
#include "bsp/board.h"
#include "bsp/serial.h"
#include "lab/lab.h"
#include "link/requests.h"
#include "monitor/session.h"
#include "monitor/translate.h"
#include "run/run.h"

#include <string.h>

static void serve_info(void)
{
    struct device_info info = {.arena_address = (uint32_t)(uintptr_t)arena_start,
                               .arena_size = (uint32_t)arena_size(),
                               .word_limit = translate_word_limit()};
    memcpy(info.board, board.name, sizeof info.board);
    memcpy(info.build_id, build_id, sizeof info.build_id);
    session_write(&info, sizeof info);
}

static void serve_baud(void)
{
    uint32_t baud = session_read_u32();
    bool supported = serial_supports(baud);
    session_write_u8(supported);
    if (supported)
        session_set_baud(baud);
}

void request_serve(void)
{
    switch (session_read_u8()) {
    case REQUEST_INFO:
        serve_info();
        break;
    case REQUEST_BAUD:
        serve_baud();
        break;
    case REQUEST_TRANSLATE:
        translate_serve();
        break;
    case REQUEST_RUN:
        run_serve();
        break;
    case REQUEST_LAB:
        lab_serve();
        break;
    default:
        session_abandon();
    }
}
