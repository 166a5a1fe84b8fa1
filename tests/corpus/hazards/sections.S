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

function main
    enter
    .irp salt, 1, 2, 3, 4, 5, 6
    call flash_\salt
    .endr
    call in_ram
    show a0
    li a0, 0
    leave
end main
