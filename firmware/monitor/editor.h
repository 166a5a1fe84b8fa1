// Reads a typed or pasted line, with echo and backspace.
#ifndef MONITOR_EDITOR_H
#define MONITOR_EDITOR_H

#include <stdbool.h>
#include <stddef.h>

struct typed_line {
    char text[120];
    size_t length;
    bool is_cut;  // more than a comment did not fit
    bool is_last; // Ctrl-D ended it
};

void editor_read(struct typed_line *line);

// Whether the line is this lower-case word, in either case and with any spaces around it.
bool editor_line_is(const struct typed_line *line, const char *word);

#endif
