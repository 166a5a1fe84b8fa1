// Code in RAM has the same runs, frames and functions as code in flash, yet neither may call the
// other on a pass's account: flash code runs before RAM is filled, and RAM code with flash "off".
#include "asm.h"

    .macro worker name, section, salt
function \name, \section
    enter
    addi s0, a0, \salt
    stir s0
    mv a0, s0
    leave
end \name
    .endm

    .irp salt, 1, 2, 3, 4, 5, 6
    worker flash_\salt, .text, \salt
    worker ram_\salt, .data, \salt
    .endr

function in_ram, .data
    enter
    .irp salt, 1, 2, 3, 4, 5, 6
    call ram_\salt
    .endr
    leave
end in_ram

// Nothing marks this one: main copies it, up to the next function, and calls the copy.
    worker copied, .text, 7
function after_copied
    ret
end after_copied

function main
    enter
    la a0, buffer
    la a1, copied
    la a2, after_copied
    sub a2, a2, a1
    call memcpy
    .insn i 0x0f, 1, zero, zero, 0 // fence.i
    li a0, 1
    la a1, buffer
    jalr a1
    .irp salt, 1, 2, 3, 4, 5, 6
    call flash_\salt
    .endr
    call in_ram
    show a0
    li a0, 0
    leave
end main

    .bss
    .balign 4
buffer:
    .space 256
