"""Legal code loses no points: students' habits, the notes, and what compilers make."""

import re

import pytest

from support.lab import BSEARCH, FIB, SORT, STRCONCAT, Grade, edited, write
from support.tools import BUILD, CROSS, run

CMP_END = "sgt a0, t0, t1; slt t2, t0, t1; sub a0, a0, t2"

HABITS = {
    "sort: tail call": edited(SORT, ("jal qsort; lw ra, 12(sp); addi sp, sp, 16; ret",
                                     "addi sp, sp, 16; tail qsort")),
    "sort: plain jump": edited(SORT, ("jal qsort; lw ra, 12(sp); addi sp, sp, 16; ret",
                                      "addi sp, sp, 16; j qsort")),
    "sort: call through a register": edited(SORT, ("jal qsort", "la t0, qsort; jalr t0")),
    "sort: local comparator": edited(SORT, (", asm_cmp\nasm_sort", "\nasm_sort"),
                                     ("asm_cmp", "compare")),
    "sort: s-register kept in another": edited(SORT, ("lw t0, 0(a0)", "mv t5, s0; lw s0, 0(a0)"),
                                               ("sgt a0", "mv t0, s0; mv s0, t5; sgt a0")),
    "sort: comparator with a helper": edited(SORT, ("asm_cmp:", """asm_cmp:
        mv t6, ra; jal compare; mv ra, t6; ret\ncompare:""")),
    "sort: ra in an s-register": edited(SORT, ("sw ra, 12(sp)", "sw s5, 0(sp); mv s5, ra"),
                                        ("lw ra, 12(sp)", "mv ra, s5; lw s5, 0(sp)")),
    "strconcat: memcpy's result": edited(STRCONCAT, ("add a0, s4, s2", "add a0, a0, s2")),
    "strconcat: calloc": edited(STRCONCAT, ("call malloc", "li a1, 1; call calloc"),
                                ("addi a2, s3, 1", "mv a2, s3")),
    "strconcat: a large block": edited(STRCONCAT, ("addi a0, a0, 1", "li a0, 2048")),
    "strconcat: strcpy and strcat": edited(
        STRCONCAT, ("call memcpy         /* a */; add a0, s4, s2", "call strcpy"),
        ("call memcpy         /* b */", "call strcat")),
    "strconcat: strdup and realloc": edited(
        STRCONCAT, ("call malloc", "sw a0, 0(sp); mv a0, s0; call strdup; "
                    "lw a1, 0(sp); call realloc")),
    "strconcat: its own strlen, which keeps t3": edited(
        STRCONCAT, ("mv s1, a1", "mv s1, a1; mv t3, a1"), ("mv a0, s1", "mv a0, t3"),
        ("call strlen", "call length")) + """
length: mv t0, a0
1:      lbu t1, 0(a0); addi a0, a0, 1; bnez t1, 1b
        sub a0, a0, t0; addi a0, a0, -1; ret
""",
    "strconcat: saves registers that hold nothing": edited(
        STRCONCAT, ("call malloc", "sw t0, 0(sp); sw a5, 4(sp); call malloc; lw t0, 0(sp); "
                    "lw a5, 4(sp)")),
    "strconcat: a leftover printf": edited(
        STRCONCAT, ("mv a0, s4; lw ra", "la a0, format; mv a1, s4; call printf; mv a0, s4; lw ra")
    ) + '.section .rodata\nformat: .string "got %s\\n"\n',
    "strconcat: a leftover write": edited(
        STRCONCAT, ("mv a0, s4; lw ra",
                    "li a0, 1; mv a1, s4; mv a2, s2; call write; mv a0, s4; lw ra")),
    "fib: jal as a goto": edited(FIB, ("ble a0, t0, fib_done", "bgt a0, t0, 1f; jal fib_done\n1:"),
                                 ("add a0, a0, s1", "add a0, a0, s1; jal ra, fib_done")),
    "fib: jal as a goto, before the calls": edited(
        FIB, ("mv s0, a0", "jal deeper\ndeeper: mv s0, a0")),
    "fib: t-registers saved by the caller": edited(
        FIB, ("mv s1, a0", "mv t1, a0; sw t1, 0(sp)"),
        ("add a0, a0, s1", "lw t1, 0(sp); add a0, a0, t1")),
    "fib: a frame pointer": edited(
        FIB, ("mv s0, a0; addi a0, s0, -1", "addi s0, sp, 16; sw a0, -16(s0); addi a0, a0, -1"),
        ("addi a0, s0, -2", "lw a0, -16(s0); addi a0, a0, -2")),
    "fib: a wrapper and a recursive helper": "asm_fib: j helper\n" + edited(
        FIB, (".global asm_fib", ""), ("asm_fib", "helper")),
    "fib: helpers that push and pop for it": edited(
        FIB, ("addi sp, sp, -16; sw ra, 12(sp); sw s0, 8(sp); sw s1, 4(sp)", "mv t0, ra; jal push"),
    ) + "push: addi sp, sp, -16; sw t0, 12(sp); sw s0, 8(sp); sw s1, 4(sp); ret\n",
    "fib: a helper that uses its caller's s1": edited(FIB, ("mv s1, a0", "jal keep"))
    + "keep: mv s1, a0; ret\n",
    "fib: such a helper makes the call": edited(FIB, ("jal asm_fib; mv s1, a0", "jal first")) + """
first:  addi sp, sp, -16; sw ra, 0(sp); jal asm_fib; mv s1, a0; lw ra, 0(sp); addi sp, sp, 16; ret
""",
    "fib: a load that is never used": edited(FIB, ("li t0, 1", "lw t4, 0(sp); li t0, 1")),
    "fib: stores before moving sp": edited(FIB, ("addi sp, sp, -16; sw ra, 12(sp)",
                                                 "sw ra, -4(sp); addi sp, sp, -16")),
    "fib: jalr ra as the return": edited(FIB, ("addi sp, sp, 16; ret", "addi sp, sp, 16; jalr ra")),
    "fib: a leftover printf in every call": edited(
        FIB, ("mv s0, a0", "mv s0, a0; mv a1, a0; la a0, format; call printf")
    ) + '.data\nformat: .string "fib(%d)\\n"\n',
    "fib: large frames": edited(FIB, ("sp, -16", "sp, -128"), ("sp, 16", "sp, 128")),
    "fib: saves every s-register": edited(
        FIB, ("sp, -16", "sp, -64"), ("sp, 16", "sp, 64"),
        ("li t0, 1", "".join(f"sw s{n}, {8 + 4 * n}(sp); mv s{n}, a0; " for n in range(2, 12))
         + "li t0, 1"),
        ("lw ra", "".join(f"lw s{n}, {8 + 4 * n}(sp); " for n in range(2, 12)) + "lw ra")),
    "fib: slow": edited(FIB, ("li t0, 1", ".rept 150; nop; .endr; li t0, 1")),
    "fib: compressed instructions": edited(FIB, ("mv s0, a0", "c.mv s0, a0")),
    "bsearch: tail calls": edited(BSEARCH, ("call asm_bsearch; j search_done",
                                            "addi sp, sp, 16; j asm_bsearch")),
    "bsearch: jal as a goto": edited(BSEARCH, ("j search_done", "jal search_done"),
                                     ("j again", "jal ra, again")),
    "bsearch: loads before it checks the bounds": edited(
        BSEARCH, ("bgt a2, a3, absent", ""), ("beq t2", "bgt a2, a3, absent; beq t2")),
    "bsearch: divides": edited(BSEARCH, ("srai t0, t0, 1", "li t1, 2; div t0, t0, t1")),
    "bsearch: subtracts to compare": edited(BSEARCH, ("blt t2, a1", "sub t2, t2, a1; bltz t2")),
    "bsearch: clears a register by itself": edited(
        BSEARCH, ("li a0, -1", "xor t5, t5, t5; andi t6, t6, 0; add a0, t5, t6; addi a0, a0, -1")),
}


@pytest.mark.parametrize("habit", HABITS)
def test_a_legal_habit_is_never_reported(tmp_path, habit):
    grade = Grade(write(tmp_path, HABITS[habit]), "--strict", "--tests", habit.split(":")[0])
    assert (grade.score, grade.faults, grade.notes) == (25, [], []), grade.text


UNALIGNED = "makes a call while sp is not aligned to 16 bytes"
NOTES = [
    ("fib", edited(FIB, ("sp, -16", "sp, -20"), ("sp, 16", "sp, 20")), [f"asm_fib {UNALIGNED}"]),
    ("sort", edited(SORT, ("sp, -16", "sp, -4"), ("sp, 16", "sp, 4"), ("12(sp)", "0(sp)")),
     [f"asm_sort_int {UNALIGNED}"]),
    ("strconcat", edited(STRCONCAT, ("sp, -32", "sp, -36"), ("sp, 32", "sp, 36")), [UNALIGNED]),
    ("sort", edited(SORT, (CMP_END, "sub a0, t0, t1")), ["asm_cmp .* a subtraction overflows"]),
    ("sort", edited(SORT, (CMP_END, "sub t0, t0, t1; li a0, 1; bgez t0, 1f; li a0, -1\n1:")),
     ["asm_cmp does not return 0 for equal values", "overflows"]),
    ("sort", edited(SORT, (CMP_END, "li a0, 1; bgt t0, t1, 1f; li a0, -1\n1:")),
     ["does not return 0"]),
    ("sort", """
asm_sort_int: slli a1, a1, 2; add a1, a1, a0
1:  addi a1, a1, -4; mv t0, a0; bgtu a1, a0, 2f; ret
2:  lw t1, 0(t0); lw t2, 4(t0); ble t1, t2, 3f; sw t2, 0(t0); sw t1, 4(t0)
3:  addi t0, t0, 4; bltu t0, a1, 2b; j 1b
""", ["asm_sort_int never calls qsort"]),
    ("fib", """
asm_fib: li t0, 0; li t1, 1
1:  beqz a0, 2f; add t1, t1, t0; sub t0, t1, t0; addi a0, a0, -1; j 1b
2:  mv a0, t0; ret
""", ["asm_fib is not recursive"]),
    ("bsearch", edited(BSEARCH, ("bgt a2", "loop: bgt a2"), ("call asm_bsearch", "j loop")),
     ["asm_bsearch is not recursive"]),
]


@pytest.mark.parametrize("problem, text, notes", NOTES, ids=[case[2][0] for case in NOTES])
def test_a_note_costs_points_only_when_strict(tmp_path, problem, text, notes):
    path = write(tmp_path, text)
    grade = Grade(path, "--tests", problem)
    assert (grade.score, grade.faults, len(grade.notes)) == (25, [], len(notes)), grade.text
    assert all(map(re.search, notes, grade.notes)), grade.notes
    assert Grade(path, "--tests", problem, "--strict").score < 25


IN_C = """
#include <stdint.h>
#include <stdlib.h>
#include <string.h>

int asm_cmp(const void *left, const void *right)
{
    int32_t a = *(const int32_t *)left, b = *(const int32_t *)right;
    return (a > b) - (a < b);
}

void asm_sort_int(int32_t *arr, uint32_t n)
{
    qsort(arr, n, sizeof *arr, asm_cmp);
}

char *asm_strconcat(char *a, char *b)
{
    size_t first = strlen(a), second = strlen(b);
    char *both = malloc(first + second + 1);
    if (both) {
        memcpy(both, a, first);
        memcpy(both + first, b, second + 1);
    }
    return both;
}

uint32_t asm_fib(uint32_t n)
{
    return n < 2 ? n : asm_fib(n - 1) + asm_fib(n - 2);
}

int asm_bsearch(int *arr, int key, int start, int end)
{
    if (start > end)
        return -1;
    int middle = (start + end) / 2;
    if (arr[middle] == key)
        return middle;
    return arr[middle] < key ? asm_bsearch(arr, key, middle + 1, end)
                             : asm_bsearch(arr, key, start, middle - 1);
}
"""

GCC = [CROSS + "gcc", "-fno-ipa-ra"]
CLANG = ["clang-22", "--target=riscv32-unknown-elf", "-fno-addrsig"]
LEVELS = ["-O0", "-O1", "-O2", "-O3", "-Os", "-Oz", "-Og", "-Os -msave-restore"]


@pytest.mark.parametrize("compiler, options", [
    *((compiler, level) for compiler in (GCC, CLANG) for level in LEVELS),
    (GCC, "-O2 -g -march=rv32imc"),
], ids=lambda value: value if isinstance(value, str) else value[0])
def test_compiled_code_has_no_fault(tmp_path, compiler, options):
    text = run(*compiler, "-march=rv32im", "-mabi=ilp32", *options.split(), "-isystem",
               BUILD / "share/halfword/libc/include", "-S", "-xc", "-", "-o", "-",
               input=IN_C).stdout
    grade = Grade(write(tmp_path, text))
    assert (grade.score, grade.faults) == (100, []), grade.text
    assert all("not recursive" in note for note in grade.notes)
