# Memory, printing and the two ways to end.

#define PRINT_INT 1
#define PRINT_STRING 4
#define EXIT 10
#define PRINT_CHAR 11
#define EXIT_WITH_CODE 17
#define HEAP 0x3CC
#define MALLOC 1

.globl new_matrix, print_line, finish, give_up

.data
no_memory: .asciiz "out of memory"

.text
# matrix *new_matrix(int rows, int columns)
new_matrix:
    mv t0 a0
    mv t1 a1
    mul a1 t0 t1
    addi a1 a1 2
    slli a1 a1 2
    li a0 HEAP
    li a6 MALLOC
    ecall
    beqz a0 failed
    sw t0 0(a0)
    sw t1 4(a0)
    ret
failed:
    la a0 no_memory
    j give_up

# void print_line(int number)
print_line:
    mv a1 a0
    li a0 PRINT_INT
    ecall
    li a1 '\n'
    li a0 PRINT_CHAR
    ecall
    ret

# noreturn finish(void)
finish:
    li a0 EXIT
    ecall

# noreturn give_up(char *reason)
give_up:
    mv a1 a0
    li a0 PRINT_STRING
    ecall
    li a1 1
    li a0 EXIT_WITH_CODE
    ecall
