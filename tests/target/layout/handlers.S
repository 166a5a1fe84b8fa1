// An interpreter's handlers are functions of several sizes at even steps, found from the first.
#include "layout.inc"

begin_main
    li a0, 2
    call dispatch
    expect a0, 30
    li a0, 1
    call dispatch
    expect a0, 20
    call second
    expect a0, 20
    la t0, tight
    li t1, 2 * 8
    add t0, t0, t1
    jalr t0
    expect a0, 3
    call tight2
finish_main

begin dispatch
    la t0, first
    slli a0, a0, 5
    add t0, t0, a0
    jr t0
finish dispatch

.macro handler name, result, length
    .balign 32
    .globl \name
begin \name
    li a0, \result
    bnez a0, 1f
    ret
1:  filler \length
    ret
finish \name
.endm

    handler first, 10, 3
    handler second, 20, 4
    handler third, 30, 1

// With no padding between them, and each a way in of its own.
    .balign 4
    wide
    .set value, 1
    .irp name, tight, tight2, tight3
    .globl \name
begin \name
    li a0, value
    .set value, value + 1
    ret
finish \name
    .endr
    end_wide
