// Pieces of one function in several sections, which the linker joins end to end.
#include "layout.inc"

begin_main
    li a0, 0
    call joined
    expect a0, 3
finish_main

    .section .text.piece.1, "axR"
    wide
    .balign 4
    .globl joined
joined:
    addi a0, a0, 1
    .section .text.piece.2, "axR"
    .balign 4
    addi a0, a0, 1
    .section .text.piece.3, "axR"
    .balign 4
    addi a0, a0, 1
    end_wide
    ret
