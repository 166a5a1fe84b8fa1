// Pointers with a tag in their low bits, an array of functions, and a lone low part.
#include "layout.inc"

begin_main
    lw a0, tagged
    andi t0, a0, 3
    expect t0, 1
    andi a0, a0, -4
    jalr a0
    expect a0, 5
    lw a0, array
    jalr 16(a0)
    expect a0, 3
    addi t0, zero, %lo(five)
    la t1, five
    xor t0, t0, t1
    slli t0, t0, 20
    expect t0, 0
    li a0, 1
    jal maybe_skip
    wide
    addi a0, a0, 1
    end_wide
    expect a0, 1
finish_main

begin maybe_skip
    beqz a0, 1f
    addi ra, ra, 4
1:  ret
finish maybe_skip

    .balign 4
begin five
    li a0, 5
    filler 1
    ret
finish five

    wide
    .irp value, 1, 2, 3
begin stub\value
    li a0, \value
    ret
finish stub\value
    .endr
    end_wide

    .data
tagged:
    .word five + 1, 0
array:
    .word stub1
