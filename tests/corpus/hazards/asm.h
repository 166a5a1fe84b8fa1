// Assembly that looks like a compiler's: each function has a type, a size and a section.
// clang-format off
    .macro function name, section=.text
    .section \section\().\name, "ax"
    .globl \name
    .type \name, @function
\name:
    .endm

    .macro end name
    .size \name, . - \name
    .endm

    .macro enter
    addi sp, sp, -16
    sw ra, 12(sp)
    sw s0, 8(sp)
    sw s1, 4(sp)
    .endm

    .macro leave
    lw ra, 12(sp)
    lw s0, 8(sp)
    lw s1, 4(sp)
    addi sp, sp, 16
    ret
    .endm

// Work on one register that renaming and outlining both want, through t4 and t5.
    .macro stir reg
    .rept 4
    slli t4, \reg, 7
    xor t4, t4, \reg
    srli t5, t4, 9
    xor t5, t5, t4
    andi t4, t5, 29
    sub \reg, t5, t4
    .endr
    .endm

// Prints a register. Only the callee-saved ones survive.
    .macro show reg
    mv a1, \reg
    lui a0, %hi(.Lformat)
    addi a0, a0, %lo(.Lformat)
    call printf
    .endm

    .section .rodata
.Lformat:
    .asciz "%x\n"
