// Start-up for QEMU virt: registers, .data, .bss, constructors, main, exit.
    .section .init, "ax"
    .globl _start
    .type _start, @function
_start:
    .option push
    .option norelax
    la gp, __global_pointer$
    .option pop
    la sp, __stack
    la tp, __tls_base

    la a0, __data_start
    la a1, __data_source
    la a2, __data_end
1:  bgeu a0, a2, 2f
    lw a3, 0(a1)
    sw a3, 0(a0)
    addi a0, a0, 4
    addi a1, a1, 4
    j 1b

2:  la a2, __bss_end
3:  bgeu a0, a2, 4f
    sw zero, 0(a0)
    addi a0, a0, 4
    j 3b

4:  la s0, __init_array_start
    la s1, __init_array_end
5:  bgeu s0, s1, 6f
    lw a0, 0(s0)
    addi s0, s0, 4
    jalr a0
    j 5b

6:  li a0, 0
    li a1, 0
    call main
    tail exit
    .size _start, . - _start
