# Prints N!, modulo 2^32.
#     halfword run factorial.s -- 10

#define PRINT_INT 1
#define PRINT_STRING 4
#define ATOI 5
#define EXIT 10
#define PRINT_CHAR 11
#define EXIT_WITH_CODE 17

.data
usage: .asciiz "usage: factorial N"

.text
.globl main
main:
    li t0 2
    bne a0 t0 wrong_usage
    lw a1 4(a1)
    li a0 ATOI
    ecall
    jal factorial
    mv a1 a0
    li a0 PRINT_INT
    ecall
    li a1 '\n'
    li a0 PRINT_CHAR
    ecall
    li a0 EXIT
    ecall

wrong_usage:
    la a1 usage
    li a0 PRINT_STRING
    ecall
    li a1 2
    li a0 EXIT_WITH_CODE
    ecall

# int factorial(int n)
factorial:
    bgtz a0 recurse
    li a0 1
    ret
recurse:
    addi sp sp -16
    sw ra 12(sp)
    sw s0 8(sp)
    mv s0 a0
    addi a0 a0 -1
    jal factorial
    mul a0 a0 s0
    lw s0 8(sp)
    lw ra 12(sp)
    addi sp sp 16
    ret
