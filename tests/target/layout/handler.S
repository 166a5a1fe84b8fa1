// Handlers whose addresses go into mtvec stay aligned, also by way of another function.
#include "layout.inc"

begin_main
    la t0, plain
    csrrw s0, mtvec, t0
    li a0, 0
    ecall
    expect a0, 1
    la a0, round
    call install
    li a0, 0
    .4byte 0x00100073 // ebreak
    expect a0, 2
    expect_aligned round, 64
    la a0, jumper
    call install
    li a0, 0
    ecall
    expect a0, 1
    la t0, 1f
    csrw mtvec, t0
    filler 2
    ecall
    expect zero, 1
    .balign 4
1:  csrw mtvec, s0
finish_main

begin install
    csrw mtvec, a0
    filler 2
    ret
finish install

    .balign 4
begin plain
    addi a0, a0, 1
    csrr t0, mepc
    addi t0, t0, 4
    csrw mepc, t0
    mret
finish plain

    .balign 64
begin round
    addi a0, a0, 1
    j plain
finish round

    .balign 4
begin jumper
    j plain
finish jumper
