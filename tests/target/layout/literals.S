// Data among code keeps its value and its alignment, even where it looks like code.
#include "layout.inc"

#define ADDI 0x00150513 // addi a0, a0, 1
#define JUMP 0x0080006f // j . + 8

begin_main
    lw a0, 1f
    lw a1, 1f + 4
    j 2f
    .balign 4
1:  .word ADDI, JUMP
2:  expect a0, ADDI
    expect a1, JUMP
    expect_aligned 1b, 4
    expect_aligned pair, 8
    la t0, pair
    lw a0, 4(t0)
    expect a0, 0x00008067
    la t0, text
    lbu a0, 2(t0)
    expect a0, 'o'
    la t1, text_end
    sub t0, t1, t0
    expect t0, 6
    lw t0, pointer
    jalr t0
    expect a0, 9
    li a0, 0
    .4byte ADDI
    .4byte JUMP
    wide
    addi a0, a0, 4
    end_wide
    expect a0, 1
    lw a0, zeros + 4
    expect a0, 0
finish_main

    .balign 8
pair:
    .word ADDI, 0x00008067
pointer:
    .word nine
text:
    .ascii "two\0ab"
text_end:
    .2byte 0

begin nine
    li a0, 9
    filler 1
    ret
finish nine

    .balign 4
zeros:
    .word 0, 0
