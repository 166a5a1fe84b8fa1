// Branches at the edge of their reach, which need no relocation, and a bare auipc.
#include "layout.inc"

begin_main
    li a0, 3
    li a1, 0
1:  addi a1, a1, 1
    filler 125
    addi a0, a0, -1
    bnez a0, 1b
    expect a1, 3
    beqz a0, 2f
    filler 1023
    expect zero, 1
2:  bltu zero, a1, 3f
    filler 1500
    expect zero, 1
3:  wide
    auipc t0, 0
    addi t0, t0, 20
    jr t0
    addi a1, a1, 1
    addi a1, a1, 1
    auipc ra, 0
    jalr ra, 12(ra)
    addi a1, a1, 1
    end_wide
    expect a1, 3
    call far
finish_main

begin far
    la t2, 1f
    tail bounce
1:  ret
finish far

begin bounce
    jr t2
finish bounce
