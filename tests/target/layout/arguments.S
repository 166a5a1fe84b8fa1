// Arguments that follow a call, and a callee that returns past the next instruction.
#include "layout.inc"

    .balign 4
begin_main
    filler 1
    .balign 4
    wide
    jal take_word
    end_wide
    .word 0x00150513
    expect a0, 0x00150513
    filler 2
    .balign 4
    wide
    jal t0, take_string
    .asciz "seven.."
    end_wide
    expect a0, 7
    li a0, 0
    jal skip
    wide
    addi a0, a0, 1
    end_wide
    addi a0, a0, 2
    expect a0, 2
    jal skip_later
    wide
    addi a0, a0, 1
    end_wide
    expect a0, 2
    jal 1f
1:  la t0, 1b
    sub t0, t0, ra
    expect t0, 0
finish_main

begin take_word
    andi t0, ra, 3
    expect t0, 0
    lw a0, 0(ra)
    jr 4(ra)
finish take_word

begin take_string
    li a0, -1
1:  lbu t1, 0(t0)
    addi t0, t0, 1
    addi a0, a0, 1
    bnez t1, 1b
    addi t0, t0, 3
    andi t0, t0, -4
    jr t0
finish take_string

begin skip
    addi ra, ra, 4
    ret
finish skip

begin skip_later
    addi sp, sp, -16
    sw ra, 12(sp)
    jal nothing
    lw ra, 12(sp)
    addi sp, sp, 16
    jr 4(ra)
finish skip_later

begin nothing
    ret
finish nothing
