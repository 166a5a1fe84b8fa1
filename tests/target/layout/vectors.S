// A vectored trap table, entered by the timer interrupt. Its entries stay 4 bytes apart.
#include "layout.inc"

#define MTIMECMP 0x2004000
#define TIMER 0x80

begin_main
    la t0, table
    ori t0, t0, 1
    csrrw s0, mtvec, t0
    li a0, 0
    ecall
    expect a0, 100
    li t0, MTIMECMP
    sw zero, 0(t0)
    sw zero, 4(t0)
    li t0, TIMER
    csrs mie, t0
    csrsi mstatus, 8
1:  li t0, 100
    beq a0, t0, 1b
    expect a0, 7
    csrw mtvec, s0
finish_main

    .balign 64
    wide
table:
    j exception
    j wrong
    .4byte 0
    j wrong
    nop
    .globl fifth
fifth:
    j wrong
    mret
    j timer
    j wrong
    end_wide

wrong:
    expect zero, 1
exception:
    li a0, 100
    csrr t0, mepc
    addi t0, t0, 4
    csrw mepc, t0
    mret
timer:
    li a0, 7
    csrw mie, zero
    mret
