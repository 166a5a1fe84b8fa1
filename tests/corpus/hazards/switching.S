// Control that leaves the call graph: coroutines, and traps that interrupt any instruction.
#include "asm.h"

#define MTIMECMP 0x2004000
#define MTIME 0x200bff8
#define MIE_TIMER 0x80

// Swaps ra, sp, s0 and s1 with the context at a0.
function swap
    .set offset, 0
    .irp reg, ra, sp, s0, s1
    lw a1, offset(a0)
    sw \reg, offset(a0)
    mv \reg, a1
    .set offset, offset + 4
    .endr
    ret
end swap

function yield
    la a0, context
    tail swap
end yield

function relay
    enter
    call yield
    leave
end relay

function coroutine
    li s0, 1
1:  stir s0
    show s0
    call relay
    j 1b
end coroutine

// It saves only the registers that it and its callee write today, and t6 is its own for good.
// It also scribbles below sp, as any handler may.
    .section .text.handler, "ax"
    .balign 4
function handler
    addi sp, sp, -64
    .set offset, 0
    .irp reg, ra, a0, t4, t5, zero, zero, zero, zero, zero, zero, zero, zero, zero, zero, zero, zero
    sw \reg, offset(sp)
    .set offset, offset + 4
    .endr
    addi t6, t6, 1
    jal rearm
    lw ra, 0(sp)
    lw a0, 4(sp)
    lw t4, 8(sp)
    lw t5, 12(sp)
    addi sp, sp, 64
    mret
end handler

function rearm
    li t4, MTIME
    lw a0, 0(t4)
    addi a0, a0, 2
    li t5, MTIMECMP
    sw a0, 0(t5)
    sw zero, 4(t5)
    stir a0
    ret
end rearm

    .set salt, 1
    .irp name, busy_a, busy_b, busy_c, busy_d, busy_e, busy_f
function \name
    enter
    mv s0, a0
    mv s1, a1
    stir s0
    mv a0, s0
    call leaf
    add a0, a0, s1
    addi a0, a0, salt
    .set salt, salt + 1
    leave
end \name
    .endr

function leaf
    li a2, 3
    li a3, 5
    stir a0
    add a0, a0, a2
    xor a0, a0, a3
    ret
end leaf

function interrupted
    enter
    li s0, 1
    li s1, 300
1:  mv a0, s0
    .irp name, busy_a, busy_b, busy_c, busy_d, busy_e, busy_f
    mv a1, s1
    call \name
    .endr
    mv s0, a0
    addi s1, s1, -1
    bnez s1, 1b
    mv a0, s0
    leave
end interrupted

function with_timer
    enter
    la a0, handler
    csrrw s1, mtvec, a0
    li t6, 0
    call rearm
    li a0, MIE_TIMER
    csrs mie, a0
    csrsi mstatus, 8
    call interrupted
    csrci mstatus, 8
    csrw mtvec, s1
    sltiu s0, t6, 100
    show a0
    show s0 // 0: there were many interrupts
    leave
end with_timer

function main
    enter
    li s0, 7
    .rept 3
    call relay
    stir s0
    show s0
    .endr
    call with_timer
    li a0, 0
    leave
end main

    .data
    .balign 4
context:
    .word coroutine, stack + 1024, 0, 0

    .bss
    .balign 16
stack:
    .space 1024
