// Jumps into a run of instructions: from its start, from its end, and from an auipc.
#include "layout.inc"

begin_main
    li a0, 0
    li a1, 3 * 4
    la t0, 1f
    add t0, t0, a1
    jr t0
    wide
1:  .rept 8
    addi a0, a0, 1
    .endr
    end_wide
    expect a0, 5
    call from_end
    expect a0, 8
    call from_auipc
    expect a0, 13
    call by_low_part
    expect a0, 18
    call by_constant
    expect a0, 20
    la t0, run + 8
    jalr t0
    expect a0, 22
    li a1, 3 * 4
    call through_got
    addi a0, a0, -3
    jal run + 4
    expect a0, 25
finish_main

begin from_end
    la t0, 1f
    sub t0, t0, a1
    jr t0
    wide
    .rept 8
    addi a0, a0, 1
    .endr
    end_wide
1:  ret
finish from_end

begin through_got
    filler 3
    .option push
    .option pic
    la t0, last_step
    .option pop
    sub t0, t0, a1
    jr t0
    wide
    .rept 8
    addi a0, a0, 1
    .endr
    end_wide
last_step:
    ret
finish through_got

begin from_auipc
    filler
    wide
    auipc t0, 0
    add t0, t0, a1
    jr 12(t0)
    .rept 8
    addi a0, a0, 1
    .endr
    end_wide
    ret
finish from_auipc

// As in picolibc's memset: the jump's immediate is 0 in the object, and is not a zero.
begin by_low_part
1:  auipc t0, %pcrel_hi(2f)
    add t0, t0, a1
    wide
    jalr zero, %pcrel_lo(1b)(t0)
2:  .rept 8
    addi a0, a0, 1
    .endr
    end_wide
    ret
finish by_low_part

begin by_constant
    la t0, run
    jr 8(t0)
finish by_constant

    wide
begin run
    .rept 4
    addi a0, a0, 1
    .endr
    ret
finish run
    end_wide
