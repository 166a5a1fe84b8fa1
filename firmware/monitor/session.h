// The firmware's end of the byte stream to the host.
//
// Any of these calls may never return: when the host starts a new session, or a person starts
// typing, they jump to the monitor's main loop, on its own stack. That loop calls traps_init and
// arena_reset, so a service that is cut short leaves nothing behind. Call them in machine mode.
#ifndef MONITOR_SESSION_H
#define MONITOR_SESSION_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

// Blocks, with interrupts enabled, until all has arrived. Sends what was written first.
void session_read(void *data, size_t size);
uint8_t session_read_u8(void);
uint32_t session_read_u32(void);

// Blocks only while the host is more than a buffer behind.
void session_write(const void *data, size_t size);
void session_write_u8(uint8_t value);
void session_write_u32(uint32_t value);

// Takes in what the UART has received, answers it, and sends what was written. Work that takes
// long must call this after UART interrupts, or at least each second: the host waits only while
// its polls are answered. On the text console, Ctrl-C makes it jump to the main loop.
void session_poll(void);

// Ends a session whose host has sent nonsense. The host is told when it next sends.
_Noreturn void session_abandon(void);

// ---- For the monitor itself ----

void session_init(void);

// False on the text console, where the calls above carry what is typed and shown.
bool session_is_framed(void);

// Whether so much is waiting to be read that an echo of it could not keep up.
bool session_is_behind(void);

// Sends what was written, then changes the rate. It falls back by itself if no frame gets through.
void session_set_baud(uint32_t baud);

#endif
