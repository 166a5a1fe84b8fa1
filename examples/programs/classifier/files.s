# Matrices in and out.

#define FOPEN 13
#define FREAD 14
#define FWRITE 15
#define FCLOSE 16
#define FOR_READING 0
#define FOR_WRITING 1

.globl read_matrix, write_matrix

.data
cannot_read: .asciiz "cannot read a matrix"
cannot_write: .asciiz "cannot write the result"

.text
# matrix *read_matrix(char *path)
read_matrix:
    addi sp sp -16
    sw ra 12(sp)
    sw s0 8(sp)
    mv a1 a0
    li a2 FOR_READING
    li a0 FOPEN
    ecall
    bltz a0 read_failed
    mv s0 a0

    mv a1 s0
    mv a2 sp
    li a3 8
    li a0 FREAD
    ecall
    bne a0 a3 read_failed
    lw a0 0(sp)
    lw a1 4(sp)
    jal new_matrix
    mv t0 a0

    # An element a call, as most course solutions do it.
    lw t1 0(t0)
    lw t2 4(t0)
    mul t1 t1 t2
    mv a1 s0
    addi a2 t0 8
    li a3 4
next:
    beqz t1 done
    li a0 FREAD
    ecall
    bne a0 a3 read_failed
    addi a2 a2 4
    addi t1 t1 -1
    j next
done:
    li a0 FCLOSE
    ecall
    mv a0 t0
    lw s0 8(sp)
    lw ra 12(sp)
    addi sp sp 16
    ret
read_failed:
    la a0 cannot_read
    j give_up

# void write_matrix(char *path, matrix *m)
write_matrix:
    mv t0 a1
    mv a1 a0
    li a2 FOR_WRITING
    li a0 FOPEN
    ecall
    bltz a0 write_failed

    mv a1 a0
    mv a2 t0
    lw a3 0(t0)
    lw t1 4(t0)
    mul a3 a3 t1
    addi a3 a3 2
    li a4 4
    li a0 FWRITE
    ecall
    bne a0 a3 write_failed
    li a0 FCLOSE
    ecall
    bnez a0 write_failed
    ret
write_failed:
    la a0 cannot_write
    j give_up
