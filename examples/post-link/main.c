// A small firmware for QEMU virt. It prints one line, and ends the emulator.
#include <stdint.h>
#include <stdio.h>

#define UART ((volatile uint8_t *)0x10000000)
#define FINISHER ((volatile uint32_t *)0x100000)
#define FINISHER_PASS 0x5555

int main(void)
{
    char line[40];
    snprintf(line, sizeof line, "%s has %d bits\n", "a halfword", 16);
    for (const char *next = line; *next != '\0'; next++)
        *UART = (uint8_t)*next;
    *FINISHER = FINISHER_PASS;
    return 0;
}
