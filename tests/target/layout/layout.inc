// Each program here returns 0 from main if all that its layout promises still holds.
    .text

// An odd number of instructions that have a 16-bit form, so that what follows them moves.
.macro filler count=11
    .rept \count
    addi t6, t6, 1
    .endr
.endm

.macro expect register, value
    li t5, \value
    beq \register, t5, .Lgood\@
    li a0, 1
    tail exit
.Lgood\@:
.endm

.macro expect_aligned label, alignment
    la t4, \label
    andi t4, t4, \alignment - 1
    expect t4, 0
.endm

.macro begin name
#ifndef UNTYPED
    .type \name, @function
#endif
\name:
.endm

.macro finish name
#ifndef UNTYPED
    .size \name, . - \name
#endif
.endm

.macro begin_main
    .globl main
    begin main
    addi sp, sp, -16
    sw ra, 12(sp)
    sw s0, 8(sp)
    filler
.endm

.macro finish_main
    lw ra, 12(sp)
    lw s0, 8(sp)
    addi sp, sp, 16
    li a0, 0
    ret
    finish main
.endm

// What an author has to write around a table, if the file may be assembled with C.
.macro wide
    .option push
    .option norvc
    .option norelax
.endm

.macro end_wide
    .option pop
.endm
