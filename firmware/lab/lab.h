// The lab's two ways in.
#ifndef LAB_LAB_H
#define LAB_LAB_H

#include "monitor/editor.h"

// The service behind `halfword lab`.
void lab_serve(void);

// Whether the line is the console's `lab` command, alone or with a list of problems.
bool lab_is_command(const struct typed_line *line);
void lab_serve_console(const struct typed_line *line);

#endif
