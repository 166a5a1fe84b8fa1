// Offsets to functions, and the size of one, which an assembler that does not relax makes numbers.
#include "layout.inc"

begin_main
    la t0, direct
    lw t1, 4(t0)
    add t0, t0, t1
    jalr t0
    expect a0, 2

    lw t0, pointer
    lw t1, 4(t0)
    add t0, t0, t1
    jalr t0
    expect a0, 4

    la a0, copy
    la a1, copied
    lw a2, size
    call memcpy
    jalr a0
    expect a0, 5
finish_main

.macro constant name, result
    .type \name, @function
\name:
    filler 3
    li a0, \result
    ret
    .size \name, . - \name
.endm

    .balign 4
direct:
    .word one - direct, two - direct
    constant one, 1
    constant two, 2

    .balign 4
indirect:
    .word three - indirect, four - indirect
    constant three, 3
    constant four, 4

    constant copied, 5
.Lcopied_end:

    .data
    .balign 4
pointer:
    .word indirect
size:
    .word .Lcopied_end - copied
copy:
    .space 64
