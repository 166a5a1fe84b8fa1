// Tables of jumps and of longer slots, whose base is computed on, passed on, or loaded.
#include "layout.inc"

begin_main
    la t0, jumps
    li t1, 2 * 4
    add t0, t0, t1
    jalr t0
    expect a0, 3
    la a0, slots
    li a1, 2 * 12
    call dispatch
    expect a0, 13
    lw a0, base
    li a1, 1 * 8
    call dispatch
    expect a0, 22
    la a0, padded
    li a1, 3 * 16
    call dispatch
    expect a0, 34
    la t0, first
    li t1, 2 * 8
    add t0, t0, t1
    jalr t0
    expect a0, 43
finish_main

begin dispatch
    add a0, a0, a1
    jr a0
finish dispatch

    .balign 4
    wide
jumps:
    j one
    j two
    j three
slots:
    .irp value, 10, 11, 12
    li a0, \value
    addi a0, a0, 1
    ret
    .endr
    end_wide

one:
    li a0, 1
    ret
two:
    li a0, 2
    ret
three:
    li a0, 3
    ret

    wide
pairs:
    li a0, 21
    ret
    li a0, 22
    ret
    .set value, 41
    .irp name, first, second, third
begin \name
    li a0, value
    .set value, value + 1
    ret
finish \name
    .endr
    end_wide

    .balign 16
padded:
    .irp value, 1, 2, 3, 4
    li a0, 30
    addi a0, a0, \value
    ret
    .balign 16
    .endr

    .data
base:
    .word pairs
