# The network's arithmetic.

.globl multiply, relu, argmax

.data
mismatch: .asciiz "the matrices do not fit each other"

.text
# int dot(int *row, int *column, int length, int bytes_between_column_elements)
dot:
    li t0 0
dot_next:
    blez a2 dot_done
    lw t1 0(a0)
    lw t2 0(a1)
    mul t1 t1 t2
    add t0 t0 t1
    addi a0 a0 4
    add a1 a1 a3
    addi a2 a2 -1
    j dot_next
dot_done:
    mv a0 t0
    ret

# matrix *multiply(matrix *left, matrix *right)
multiply:
    lw t0 4(a0)
    lw t1 0(a1)
    bne t0 t1 cannot_multiply
    addi sp sp -32
    sw ra 28(sp)
    sw s0 24(sp)
    sw s1 20(sp)
    sw s2 16(sp)
    sw s3 12(sp)
    mv s0 a0
    mv s1 a1
    lw a0 0(s0)
    lw a1 4(s1)
    jal new_matrix
    mv s2 a0
    li s3 0                 # the index of the product's element
multiply_next:
    lw t0 0(s2)
    lw t1 4(s2)
    mul t0 t0 t1
    bge s3 t0 multiply_done
    lw a2 4(s0)
    div a0 s3 t1
    mul a0 a0 a2
    slli a0 a0 2
    add a0 a0 s0
    addi a0 a0 8
    rem a1 s3 t1
    slli a1 a1 2
    add a1 a1 s1
    addi a1 a1 8
    slli a3 t1 2
    jal dot
    slli t0 s3 2
    add t0 t0 s2
    sw a0 8(t0)
    addi s3 s3 1
    j multiply_next
multiply_done:
    mv a0 s2
    lw s3 12(sp)
    lw s2 16(sp)
    lw s1 20(sp)
    lw s0 24(sp)
    lw ra 28(sp)
    addi sp sp 32
    ret
cannot_multiply:
    la a0 mismatch
    j give_up

# void relu(matrix *m): makes the negative elements zero
relu:
    lw t0 0(a0)
    lw t1 4(a0)
    mul t0 t0 t1
relu_next:
    blez t0 relu_done
    lw t1 8(a0)
    bgez t1 relu_keep
    sw zero 8(a0)
relu_keep:
    addi a0 a0 4
    addi t0 t0 -1
    j relu_next
relu_done:
    ret

# int argmax(matrix *m): the index of the first of the largest elements
argmax:
    lw t0 0(a0)
    lw t1 4(a0)
    mul t0 t0 t1
    addi t1 a0 8
    li t2 0
    li t3 0x80000000
    li a0 0
argmax_next:
    bge t2 t0 argmax_done
    lw t4 0(t1)
    ble t4 t3 argmax_keep
    mv t3 t4
    mv a0 t2
argmax_keep:
    addi t1 t1 4
    addi t2 t2 1
    j argmax_next
argmax_done:
    ret
