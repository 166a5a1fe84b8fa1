// The main loop. It starts again, on an empty stack, whenever a job is cut short.
#include "bsp/arena.h"
#include "bsp/trap.h"
#include "monitor/console.h"
#include "monitor/requests.h"
#include "monitor/session.h"

int main(void)
{
    static bool has_booted;
    if (!has_booted) {
        has_booted = true;
        session_init();
        console_greet();
    }
    for (;;) {
        traps_init();
        arena_reset();
        if (session_is_framed())
            request_serve();
        else
            console_serve();
    }
}
