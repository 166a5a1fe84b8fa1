// Output on the text console.
#ifndef MONITOR_TEXT_H
#define MONITOR_TEXT_H

// As printf, but with only %s, %c, %d, %u, %x and %%, and a width such as %08x, %5u or %-9s.
// A newline becomes CR LF. newlib's would need a heap, and several times the stack.
[[gnu::format(printf, 1, 2)]] void text_print(const char *format, ...);

#endif
