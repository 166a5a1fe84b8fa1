// A handler steps over a load that faults, and over zeros, by adding 4.
#include "layout.inc"

begin_main
    la t0, step
    csrrw s0, mtvec, t0
    li a0, 0
    call probe
    wide
    .4byte 0
    addi a0, a0, 16
    end_wide
    expect a0, 34
    csrw mtvec, s0
finish_main

begin probe
    li a1, 0
    wide
    lw a2, 0(a1)
    addi a0, a0, 16
    end_wide
    ret
finish probe

    .balign 4
begin step
    addi a0, a0, 1
    csrr t0, mepc
    addi t0, t0, 4
    csrw mepc, t0
    mret
finish step
