// A zero immediate that carries a relocation is not a zero.
#include "layout.inc"

begin_main
    lui a0, %hi(value)
    lw a1, %lo(value)(a0)
    addi a0, a0, %lo(value)
    lw a2, 4(a0)
    expect a1, 5
    expect a2, 6
    lui a0, %hi(value)
    sw a2, %lo(value)(a0)
    lw a1, value
    expect a1, 6
    lui a0, %tprel_hi(local)
    add a0, a0, tp, %tprel_add(local)
    lw a1, %tprel_lo(local)(a0)
    expect a1, 7
    sw a2, %tprel_lo(local)(a0)
    la.tls.ie a0, local
    add a0, a0, tp
    lw a1, 0(a0)
    expect a1, 6
    .option push
    .option pic
    la a0, seven
    la a1, absent
    .option pop
    expect a1, 0
    jalr a0
    expect a0, 7
    lui a0, %hi(absent)
    addi a0, a0, %lo(absent)
    beqz a0, 1f
    call absent
1:
finish_main

    .globl seven
    .weak absent
begin seven
    li a0, 7
    ret
finish seven

    .section .sdata, "aw"
    .balign 8
    .space 64
value:
    .word 5, 6
    .space 64

    .section .tdata, "awT"
    .balign 4
    .word 0
local:
    .word 7
