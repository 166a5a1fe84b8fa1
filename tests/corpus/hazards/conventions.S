// Functions with conventions of their own, which nothing but their code reveals.
#include "asm.h"

// Takes t1 and t2; gives t3 and a2; spares every other register but t4 and t5.
function private_registers
    add t3, t1, t2
    stir t3
    addi a2, t3, 77
    ret
end private_registers

// Counts in s1, which is its caller's.
function bumps_s1
    stir s1
    ret
end bumps_s1

function linked_by_t0
    stir a0
    jr t0
end linked_by_t0

function keeps_ra_in_t2
    mv t2, ra
    jal bumps_s1
    stir a0
    jr t2
end keeps_ra_in_t2

// Takes the word after the call, and returns past it.
function inline_argument
    lhu a0, 0(ra)
    addi ra, ra, 4
    ret
end inline_argument

function runs_on
    stir a0
end runs_on
    .type run_into, @function
run_into:
    stir a0
    ret
end run_into

function two_entries
    li a0, 1000
    .globl second_entry
second_entry:
    stir a0
    ret
end two_entries

// Leaves a word on the stack for its caller.
function pushes
    addi sp, sp, -16
    stir a0
    sw a0, 0(sp)
    ret
end pushes

function pops
    enter
    jal pushes
    lw s0, 0(sp)
    stir s0
    addi sp, sp, 16
    show s0
    leave
end pops

// The two are identical, and main compares their addresses.
function twin_a
    stir a0
    ret
end twin_a

function twin_b
    stir a0
    ret
end twin_b

function across_calls
    enter
    li t0, 11
    li t1, 22
    li t2, 33
    li a0, 44
    li a3, 55
    li a4, 66
    li a5, 77
    jal private_registers
    .irp reg, t0, t1, t2, a0, a2, a3, a4, a5
    add t3, t3, \reg
    slli t3, t3, 1
    .endr
    show t3
    leave
end across_calls

// The private result goes straight to printf, as its third argument.
function straight_to_printf
    enter
    li t1, 5
    li t2, 6
    jal private_registers
    li a1, 1
    la a0, .Ltwo
    call printf
    leave
end straight_to_printf

function through_pointer
    enter
    li t1, 7
    li t2, 8
    li a4, 9
    la a5, private_registers
    jalr a5
    add s0, t3, a4
    add s0, s0, a2
    show s0
    leave
end through_pointer

function counts_through_pointer
    enter
    li s1, 9
    la a5, bumps_s1
    jalr a5
    addi s0, s1, 1000
    show s0
    leave
end counts_through_pointer

function with_argument
    enter
    jal inline_argument
    .word 0x1234
    show a0
    leave
end with_argument

function main
    enter
    call across_calls
    call straight_to_printf
    call through_pointer
    call counts_through_pointer
    call with_argument
    li a0, 2
    call pops
    li s1, 3
    call bumps_s1
    li a0, 4
    jal t0, linked_by_t0
    call keeps_ra_in_t2
    call runs_on
    call run_into
    call second_entry
    mv s0, a0
    call two_entries
    add s0, s0, a0
    call twin_a
    call twin_b
    add s0, s0, a0
    show s0
    show s1
    la a0, twin_a
    la a1, twin_b
    xor a0, a0, a1
    snez s0, a0
    show s0
    li a0, 0
    leave
end main

    .section .rodata
.Ltwo:
    .asciz "%x %x\n"
