// The lab's five functions, as a model answer. It is part of the firmware, and a valid submission.
    .text

// void asm_sort_int(int32_t *arr, uint32_t n)
    .global asm_sort_int
    .type   asm_sort_int, @function
asm_sort_int:
    addi    sp, sp, -16
    sw      ra, 12(sp)
    li      a2, 4                   // arr and n are already where qsort wants them
    la      a3, asm_cmp
    call    qsort
    lw      ra, 12(sp)
    addi    sp, sp, 16
    ret
    .size   asm_sort_int, . - asm_sort_int

// int asm_cmp(const void *left, const void *right)
// Compares rather than subtracts, since INT_MIN - 1 overflows.
    .global asm_cmp
    .type   asm_cmp, @function
asm_cmp:
    lw      a0, 0(a0)
    lw      a1, 0(a1)
    slt     t0, a0, a1
    slt     a0, a1, a0
    sub     a0, a0, t0              // (left > right) - (left < right)
    ret
    .size   asm_cmp, . - asm_cmp

// char *asm_strconcat(char *a, char *b)
// s0 = a, and later the new string; s1 = b; s2 and s3 = their lengths.
    .global asm_strconcat
    .type   asm_strconcat, @function
asm_strconcat:
    addi    sp, sp, -32
    sw      ra, 28(sp)
    sw      s0, 24(sp)
    sw      s1, 20(sp)
    sw      s2, 16(sp)
    sw      s3, 12(sp)
    mv      s0, a0
    mv      s1, a1

    call    strlen
    mv      s2, a0
    mv      a0, s1
    call    strlen
    mv      s3, a0

    add     a0, s2, s3
    addi    a0, a0, 1               // the zero byte at the end
    call    malloc
    beqz    a0, .Lconcat_done       // no memory: return NULL

    mv      a1, s0
    mv      s0, a0
    mv      a2, s2
    call    memcpy
    add     a0, s0, s2
    mv      a1, s1
    addi    a2, s3, 1               // b, with its zero byte
    call    memcpy
    mv      a0, s0
.Lconcat_done:
    lw      ra, 28(sp)
    lw      s0, 24(sp)
    lw      s1, 20(sp)
    lw      s2, 16(sp)
    lw      s3, 12(sp)
    addi    sp, sp, 32
    ret
    .size   asm_strconcat, . - asm_strconcat

// uint32_t asm_fib(uint32_t n)
// s0 = n and s1 = F(n - 1), because both must outlive a call.
    .global asm_fib
    .type   asm_fib, @function
asm_fib:
    li      t0, 2
    bltu    a0, t0, .Lfib_done      // F(0) = 0 and F(1) = 1
    addi    sp, sp, -16
    sw      ra, 12(sp)
    sw      s0, 8(sp)
    sw      s1, 4(sp)
    mv      s0, a0

    addi    a0, s0, -1
    call    asm_fib
    mv      s1, a0
    addi    a0, s0, -2
    call    asm_fib
    add     a0, a0, s1

    lw      ra, 12(sp)
    lw      s0, 8(sp)
    lw      s1, 4(sp)
    addi    sp, sp, 16
.Lfib_done:
    ret
    .size   asm_fib, . - asm_fib

// int asm_bsearch(int *arr, int key, int start, int end)
// Nothing but ra is needed after the call, so nothing else is saved.
    .global asm_bsearch
    .type   asm_bsearch, @function
asm_bsearch:
    addi    sp, sp, -16
    sw      ra, 12(sp)
    bgt     a2, a3, .Lsearch_absent

    add     t0, a2, a3
    srli    t0, t0, 1               // middle: as unsigned, the sum cannot overflow
    slli    t1, t0, 2
    add     t1, a0, t1
    lw      t1, 0(t1)
    beq     a1, t1, .Lsearch_found
    blt     a1, t1, .Lsearch_below
    addi    a2, t0, 1
    j       .Lsearch_again
.Lsearch_below:
    addi    a3, t0, -1
.Lsearch_again:
    call    asm_bsearch
    j       .Lsearch_done

.Lsearch_found:
    mv      a0, t0
    j       .Lsearch_done
.Lsearch_absent:
    li      a0, -1
.Lsearch_done:
    lw      ra, 12(sp)
    addi    sp, sp, 16
    ret
    .size   asm_bsearch, . - asm_bsearch

// The grader takes all from asm_sort_int to here for the program, and the rest of flash for libc.
    .global lab_functions_end
lab_functions_end:
