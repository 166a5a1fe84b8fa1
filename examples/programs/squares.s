# Prints the sum of the squares of its arguments: main calls sum_squares, which calls square.
#     halfword run squares.s -- 3 4 12

#define PRINT_INT 1
#define ATOI 5
#define PRINT_CHAR 11

.globl main
main:
    addi sp, sp, -16
    sw ra, 12(sp)
    addi a0, a0, -1         # leave out the program's name
    addi a1, a1, 4
    jal sum_squares
    mv a1, a0
    li a0, PRINT_INT
    ecall
    li a1, '\n'
    li a0, PRINT_CHAR
    ecall
    li a0, 0
    lw ra, 12(sp)
    addi sp, sp, 16
    ret

# int sum_squares(int count, char **numbers)
sum_squares:
    addi sp, sp, -16
    sw ra, 12(sp)
    sw s0, 8(sp)
    sw s1, 4(sp)
    sw s2, 0(sp)
    mv s0, a0
    mv s1, a1
    li s2, 0
next:
    beqz s0, done
    lw a1, 0(s1)
    li a0, ATOI
    ecall
    jal square
    add s2, s2, a0
    addi s0, s0, -1
    addi s1, s1, 4
    j next
done:
    mv a0, s2
    lw s2, 0(sp)
    lw s1, 4(sp)
    lw s0, 8(sp)
    lw ra, 12(sp)
    addi sp, sp, 16
    ret

# int square(int n)
square:
    mul a0, a0, a0
    ret
