// Start-up by copy and zero tables, whose sizes count words.
    .section .init, "ax"
    .globl _start
_start:
    .option push
    .option norelax
    la gp, __global_pointer$
    .option pop
    la sp, __stack

    la s0, __copy_table_start
    la s1, __copy_table_end
1:  bgeu s0, s1, 3f
    lw a0, 0(s0)
    lw a1, 4(s0)
    lw a2, 8(s0)
    addi s0, s0, 12
2:  beqz a2, 1b
    lw a3, 0(a0)
    sw a3, 0(a1)
    addi a0, a0, 4
    addi a1, a1, 4
    addi a2, a2, -1
    j 2b

3:  la s0, __zero_table_start
    la s1, __zero_table_end
4:  bgeu s0, s1, 6f
    lw a0, 0(s0)
    lw a1, 4(s0)
    addi s0, s0, 8
5:  beqz a1, 4b
    sw zero, 0(a0)
    addi a0, a0, 4
    addi a1, a1, -1
    j 5b

6:  .4byte 0x0000100f // fence.i
    la s0, __init_array_start
    la s1, __init_array_end
7:  bgeu s0, s1, 8f
    lw a0, 0(s0)
    addi s0, s0, 4
    jalr a0
    j 7b

8:  call main
    tail exit
