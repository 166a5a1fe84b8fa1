// Functions in assembly. Copy this file, fill in the five functions, and run
//     halfword lab YOUR_FILE.S

    .equ    TEST_SORT, 1
    .equ    TEST_STRCONCAT, 2
    .equ    TEST_FIB, 4
    .equ    TEST_BSEARCH, 8
    .equ    TEST_ALL, 15

    .data
    .global test, login_name, puid
    .balign 4
test:       .word   TEST_ALL        // while you work: TEST_FIB, or TEST_SORT | TEST_FIB
login_name: .string ""
puid:       .string ""

    .text

// void asm_sort_int(int32_t *arr, uint32_t n)
// Sorts arr in ascending order, by calling qsort(arr, n, 4, asm_cmp).
    .global asm_sort_int
asm_sort_int:
    ret

// int asm_cmp(const void *left, const void *right)
// Returns less than, equal to or more than 0, as *left is to *right.
    .global asm_cmp
asm_cmp:
    ret

// char *asm_strconcat(char *a, char *b)
// Returns a new string that holds a and then b. Use strlen, malloc and memcpy.
    .global asm_strconcat
asm_strconcat:
    ret

// uint32_t asm_fib(uint32_t n)
// Returns F(n) = F(n - 1) + F(n - 2), with F(0) = 0 and F(1) = 1, by calling itself twice.
    .global asm_fib
asm_fib:
    ret

// int asm_bsearch(int *arr, int key, int start, int end)
// Looks for key in the sorted arr[start] to arr[end], recursively. It probes (start + end) / 2, and
// returns the first index at which it finds the key, or -1.
    .global asm_bsearch
asm_bsearch:
    ret
