// The three words of a semihosting call stay as they are, in one page.
#include "layout.inc"

begin_main
    la t0, call
    lw a0, 0(t0)
    expect a0, 0x01f01013
    lw a0, 4(t0)
    expect a0, 0x00100073
    lw a0, 8(t0)
    expect a0, 0x40705013
    andi t0, t0, 15
    sltiu t0, t0, 5
    expect t0, 1
finish_main

begin host
    filler 3
    .balign 16
    wide
call:
    slli zero, zero, 0x1f
    ebreak
    srai zero, zero, 7
    end_wide
    ret
finish host
