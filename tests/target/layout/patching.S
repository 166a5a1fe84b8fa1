// Code that is read and patched as data, and code that is copied and run elsewhere.
#include "layout.inc"

begin_main
    lw a0, template
    expect a0, 0x00500513
    la t0, start
    la t1, end
    la t2, buffer
    or t3, t0, t1
    andi t3, t3, 3
    expect t3, 0
1:  lw t3, 0(t0)
    sw t3, 0(t2)
    addi t0, t0, 4
    addi t2, t2, 4
    bltu t0, t1, 1b
    .4byte 0x0000100f // fence.i
    li a0, 4
    la t0, buffer
    jalr t0
    expect a0, 10
finish_main

    .balign 4
    wide
template:
    li a0, 5
    end_wide
    ret

    .balign 4
start:
    li a1, 0
1:  add a1, a1, a0
    addi a0, a0, -1
    bnez a0, 1b
    mv a0, a1
    ret
    .balign 4
end:

    .bss
    .balign 4
buffer:
    .space 64
