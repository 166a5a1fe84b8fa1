// Alignment in code holds, whether or not it needed padding or left a relocation.
#include "layout.inc"

begin_main
    expect_aligned eight, 8
    expect_aligned sixteen, 16
    expect_aligned exact, 16
    expect_aligned after, 32
    filler 2
    .balign 8
eight:
    filler 3
    .balign 16
sixteen:
    filler 4
    .balign 16
exact:
    call after
finish_main

    .balign 32
begin after
    ret
finish after
