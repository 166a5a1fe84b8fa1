// Data whose mapping symbols mislead. Each word also reads as 16-bit instructions.
#include "layout.inc"

begin_main
    lw a0, unmarked
    expect a0, 0x00080505
    lw a0, aligned
    expect a0, 0x00010505
    lw a0, aligned + 4
    expect a0, 0x00060505
finish_main

// LLVM gives it no $d.
    .balign 4
    .pushsection .rodata
    .word 0
    .popsection
unmarked:
    .word 0x00080505

// The linker deletes the nops, and leaves their $x on the data.
    .section .text.constants, "ax"
    .balign 8
aligned:
    .word 0x00010505, 0x00060505
