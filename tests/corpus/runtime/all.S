// Calls CALLEE0, CALLEE1 and so on, COUNT in all.
    .altmacro
    .macro call_main index
    call CALLEE\index
    .endm

    .section .text.main, "ax"
    .globl main
    .type main, @function
main:
    addi sp, sp, -16
    sw ra, 12(sp)
    .set index, 0
    .rept COUNT
    call_main %index
    .set index, index + 1
    .endr
    lw ra, 12(sp)
    addi sp, sp, 16
    ret
    .size main, . - main
