// Alignment that leaves no relocation, in a section that has relaxable code after it.
#include "layout.inc"

    .option push
    .option norelax
begin before
    filler 2
    ret
finish before
    .balign 32
begin round
    filler 1
    ret
finish round
    .balign 16, 0
constant:
    .word 0x00150513
    .option pop

begin_main
    call before
    expect_aligned round, 32
    expect_aligned constant, 16
finish_main
