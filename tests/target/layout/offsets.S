// Jump tables of distances, which an assembler may fold into bare numbers.
#include "layout.inc"

begin_main
    li a0, 2
    call by_words
    expect a0, 12
    li a0, 1
    call by_bytes
    expect a0, 3
    la t0, 1f
    la t1, 2f
    sub t1, t1, t0
    lw t0, length
    sub t0, t0, t1
    expect t0, 0
1:  filler
2:
finish_main

begin by_words
    la t0, 9f
    slli a0, a0, 2
    add a0, a0, t0
    lw a0, 0(a0)
    add a0, a0, t0
    jr a0
3:  li a0, 10
    ret
4:  li a0, 11
    ret
5:  li a0, 12
    ret
    .balign 4
9:  .word 3b - 9b, 4b - 9b, 5b - 9b
finish by_words

begin by_bytes
    la t0, steps
    add t0, t0, a0
    lbu t0, 0(t0)
    la t1, 3f
    add t0, t0, t1
    jr t0
3:  addi a0, a0, 1
4:  addi a0, a0, 1
5:  addi a0, a0, 1
    ret
finish by_bytes

    .section .rodata
length:
    .word 2b - 1b
steps:
    .byte 3b - 3b, 4b - 3b, 5b - 3b
