// Linked into a program, this prints how deep its stack has been.
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>

extern uint32_t __heap_end[], __stack[];

static void report_depth(void)
{
    const uint32_t *word = __heap_end;
    while (*word == 0)
        word++;
    printf("stack %u\n", (unsigned)((uintptr_t)__stack - (uintptr_t)word + 15) / 16 * 16);
}

__attribute__((constructor)) static void ask_for_report(void)
{
    atexit(report_depth);
}
