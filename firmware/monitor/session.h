// The firmware's end of the byte stream to the host.
//
// Any of these calls may never return: when the host starts a new session, or a person starts
// typing, they jump to the monitor's main loop, on its own stack. That loop calls traps_init and
// arena_reset, so a service that is cut short leaves nothing behind. Call them in machine mode.
#ifndef MONITOR_SESSION_H
#define MONITOR_SESSION_H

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

#endif
