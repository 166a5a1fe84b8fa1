// The reset and trap entries. Nothing here trusts a register, or RAM, to have a value.

    .section .text.entry, "ax"
    .global _start
    .type _start, @function
_start:
    csrci   mstatus, 8          // MIE
    csrw    mie, zero
    la      t0, trap_entry
    csrw    mtvec, t0
    li      gp, 0               // nothing is addressed through it
    la      sp, stack_end
    call    memory_init
    call    serial_init
    j       restart_main
    .size _start, . - _start

    .global restart_main
    .type restart_main, @function
restart_main:
    la      sp, stack_end
    tail    main
    .size restart_main, . - restart_main

    .section .text.trap_entry, "ax"
    .balign 64                  // the FE310 wants this much of mtvec
    .global trap_entry
    .type trap_entry, @function
trap_entry:
    csrw    mscratch, t0
    csrr    t0, mcause
    bgez    t0, 1f
    csrr    t0, mscratch
    j       trap_interrupt
1:  la      sp, stack_end       // sp may be the cause
    mv      a0, t0
    csrr    a1, mepc
    csrr    a2, mtval
    call    trap_report
    j       _start
    .size trap_entry, . - trap_entry
