// The text console, for any terminal.
#ifndef MONITOR_CONSOLE_H
#define MONITOR_CONSOLE_H

// Prints the banner and the first prompt.
void console_greet(void);

// Waits for one command or listing, answers it, and prompts for the next.
void console_serve(void);

#endif
