# A two-layer network: writes M1 x relu(M0 x INPUT) to OUTPUT, and prints where its largest
# element is.
#     halfword run main.s -- m0.bin m1.bin input.bin output.bin
#
# In a file and in memory alike, a matrix is its rows, its columns and its elements, row by row.
# Each is a 32-bit word.

.import files.s
.import layers.s
.import system.s

.data
usage: .asciiz "usage: classifier M0 M1 INPUT OUTPUT"

.text
.globl main
main:
    li t0 5
    bne a0 t0 wrong_usage
    mv s0 a1

    lw a0 4(s0)
    jal read_matrix
    mv s1 a0
    lw a0 12(s0)
    jal read_matrix
    mv a1 a0
    mv a0 s1
    jal multiply
    mv s1 a0
    jal relu

    lw a0 8(s0)
    jal read_matrix
    mv a1 s1
    jal multiply
    mv s1 a0

    lw a0 16(s0)
    mv a1 s1
    jal write_matrix
    mv a0 s1
    jal argmax
    jal print_line
    j finish

wrong_usage:
    la a0 usage
    j give_up
