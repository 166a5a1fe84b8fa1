// Translates a listing that is typed or pasted on the console. All of it is held in the arena.
#ifndef MONITOR_PASTE_H
#define MONITOR_PASTE_H

#include "monitor/editor.h"

#include <stdint.h>

// The most instructions that a listing may have.
uint32_t paste_limit(void);

// Takes a listing whose first line is in `line`, up to its end, and prints the result.
void paste_serve(struct typed_line *line, unsigned mode);

#endif
