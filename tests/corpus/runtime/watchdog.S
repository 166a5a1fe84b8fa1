// Linked into a program, this makes it trap after 20 million instructions, however busy the host.
#define MTIMECMP 0x2004000
#define TICKS 200000 // of 100 instructions each, under -icount shift=0
#define MIE_TIMER 0x80

    .option arch, +zicsr
    .section .text.start_watchdog, "ax"
    .type start_watchdog, @function
start_watchdog:
    li a0, MTIMECMP
    li a1, TICKS
    sw a1, 0(a0)
    sw zero, 4(a0)
    li a0, MIE_TIMER
    csrs mie, a0
    csrsi mstatus, 8
    ret
    .size start_watchdog, . - start_watchdog

    .section .init_array.00102, "aw"
    .balign 4
    .word start_watchdog
