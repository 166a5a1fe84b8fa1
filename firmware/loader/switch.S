// The way into a guest and back, and the small guests with which the loader probes the chip.
#include "loader/native.h"

// Applies `op` to the registers that the monitor's C code expects back, at `base` + GUEST_MONITOR.
.macro monitor_registers op, base
    .set offset, GUEST_MONITOR
    .irp reg, ra, sp, gp, tp, s0, s1, s2, s3, s4, s5, s6, s7, s8, s9, s10, s11
    \op \reg, offset(\base)
    .set offset, offset + 4
    .endr
.endm

// Applies `op` to x1-x30, at t6.
.macro guest_registers op
    .irp n, 1,2,3,4,5,6,7,8,9,10,11,12,13,14,15,16,17,18,19,20,21,22,23,24,25,26,27,28,29,30
    \op x\n, 4 * \n(t6)
    .endr
.endm

// uint32_t native_switch(struct guest *guest)
// Enters the guest in the mode that mstatus.MPP names, and returns mcause at its next trap.
// Call it with interrupts off. It leaves mtvec and mscratch changed, and uses no stack.
    .section .text.native_switch, "ax"
    .global native_switch
    .type native_switch, @function
native_switch:
    monitor_registers sw, a0
    csrw    mscratch, a0
    la      t0, guest_trap
    csrw    mtvec, t0
    lw      t0, GUEST_PC(a0)
    csrw    mepc, t0
    mv      t6, a0
    guest_registers lw
    lw      t6, 4 * 31(t6)
    mret

    .balign 64
guest_trap:
    csrrw   t6, mscratch, t6
    guest_registers sw
    csrr    t0, mscratch
    sw      t0, 4 * 31(t6)
    csrr    t0, mepc
    sw      t0, GUEST_PC(t6)
    csrr    t0, mtval
    sw      t0, GUEST_TRAP_VALUE(t6)
    monitor_registers lw, t6
    csrr    a0, mcause
    ret
    .size native_switch, . - native_switch

// Reaches its ecall with a0 not zero only if the chip has PMP.
    .global native_probe_pmp
native_probe_pmp:
    csrw    pmpcfg0, zero
    csrw    pmpcfg1, zero
    li      a0, -1
    csrw    pmpaddr5, a0
    csrr    a0, pmpaddr5
    ecall

// Does a0 turns of what recursive code does, using the word at sp.
    .global native_probe_speed
native_probe_speed:
    jal     1f
    addi    a0, a0, -1
    bnez    a0, native_probe_speed
    ecall
1:  sw      ra, 0(sp)
    addi    a1, a1, 1
    add     a2, a2, a1
    lw      ra, 0(sp)
    ret
