"""Each fault loses points, and is told its cause and nothing else."""

import re

import pytest

from support.lab import (BSEARCH, FIB, SORT, STRCONCAT, Grade, deep_in_fib, edited, submission,
                         write)

RIGHT_RESULTS = 25
CMP_BODY = "lw t0, 0(a0); lw t1, 0(a1)"
AFTER_QSORT = "jal qsort; lw ra"
FIB_WITH_T1 = edited(FIB, ("mv s1, a0", "mv t1, a0"), ("add a0, a0, s1", "add a0, a0, t1"))


def fault(name, problem, text, *causes, results=None):
    return pytest.param(problem, text, causes, results, id=name)


def sort(name, *changes, says, **more):
    return fault(name, "sort", edited(SORT, *changes), *says, **more)


def concat(name, *changes, says, **more):
    return fault(name, "strconcat", edited(STRCONCAT, *changes), *says, **more)


def fib(name, *changes, says, **more):
    return fault(name, "fib", edited(FIB, *changes), *says, **more)


def search(name, *changes, says, **more):
    return fault(name, "bsearch", edited(BSEARCH, *changes), *says, **more)


WRONG = "gives a wrong result"

RESULTS = [
    sort("descending", ("sub a0, a0, t2", "sub a0, t2, a0"), says=[WRONG]),
    sort("unsigned-comparator", ("sgt a0", "sgtu a0"), ("slt t2", "sltu t2"), says=[WRONG]),
    sort("halfword-comparator", ("lw t0", "lh t0"), ("lw t1", "lh t1"), says=[WRONG]),
    fault("not-a-permutation", "sort", """
asm_sort_int: beqz a1, 1f; sw zero, 0(a0); addi a0, a0, 4; addi a1, a1, -1; j asm_sort_int
1: ret
""", "asm_sort_int leaves an array that is not a permutation", results=RIGHT_RESULTS),
    concat("changed-input", ("mv a0, s4; lw ra", "li t0, 33; sb t0, 0(s1); mv a0, s4; lw ra"),
           says=["asm_strconcat changes its input"], results=RIGHT_RESULTS),
    concat("static-buffer", ("call malloc", "la a0, buffer"),
           ("    ret\n", "    ret\n.data\nbuffer: .space 100\n.text\n"),
           says=["not a new heap block from malloc"], results=RIGHT_RESULTS),
    concat("freed-result", ("mv a0, s4; lw ra", "mv a0, s4; call free; mv a0, s4; lw ra"),
           says=["asm_strconcat returns 0x.*, a heap block that it has freed"]),
    concat("frees-its-input", ("mv a0, s4; lw ra", "mv a0, s0; call free; mv a0, s4; lw ra"),
           says=[r"asm_strconcat frees 0x.*\(in free\), which did not come from malloc"]),
    fib("fib-of-0", ("ble a0, t0, fib_done", "bgt a0, t0, 1f; li a0, 1; j fib_done\n1:"),
        says=[WRONG]),
    search("upper-middle", ("srai t0", "addi t0, t0, 1; srai t0"), says=[WRONG]),
    search("exclusive-end", ("bgt a2", "bge a2"), says=[WRONG]),
    search("changed-array", ("mv a0, t0", "not t2, t2; sw t2, 0(t1); mv a0, t0"),
           says=["asm_bsearch changes its input"], results=RIGHT_RESULTS),
]

KEPT_REGISTERS = [
    *(search(f"changes-{reg}", ("add t0, a2, a3", f"li {reg}, 7; add t0, a2, a3"),
             says=[f"asm_bsearch changes {reg} and returns without restoring it"],
             results=RIGHT_RESULTS)
      for reg in ["gp", "tp", *(f"s{number}" for number in range(12))]),
    concat("forgets-s4", ("sw s4, 8(sp)", ""), ("lw s4, 8(sp)", ""),
           says=["asm_strconcat changes s4"], results=RIGHT_RESULTS),
    concat("swapped", ("lw s2, 16", "lw s2, 12"), ("lw s3, 12", "lw s3, 16"),
           says=["restores s2 with the value that s3 had", "restores s3 with the value that s2"],
           results=RIGHT_RESULTS),
    concat("never-saved", ("sw s3, 12(sp)", ""),
           says=["restores s3 from a stack slot that it never wrote"], results=RIGHT_RESULTS),
    concat("wrong-slot", ("lw s4, 8", "lw s4, 28"),
           says=["changes s4 .* this stack slot does not hold its old value"],
           results=RIGHT_RESULTS),
    concat("sp-left-low", ("addi sp, sp, 32", "addi sp, sp, 16"),
           says=["asm_strconcat returns without restoring sp, which is 16 bytes lower"]),
    fib("sp-in-recursion", ("addi sp, sp, 16", "addi sp, sp, 12"),
        says=["asm_fib returns without restoring sp, which is 4 bytes lower"]),
    fib("only-in-inner-calls", ("sw s1, 4(sp)", "sw s1, 4(sp); sw s5, 0(sp)"),
        ("fib_done:", "lw s5, 0(sp); j 2f\nfib_done: li s5, 0\n2:"), says=["asm_fib changes s5"]),
    fib("only-for-17", ("mv s0, a0", "mv s0, a0; li t0, 17; bne a0, t0, 1f; li s7, 1\n1:"),
        says=["asm_fib changes s7"], results=RIGHT_RESULTS),
    *(sort(f"comparator-changes-{reg}", (CMP_BODY, f"li {reg}, 0; {CMP_BODY}"),
           says=[f"asm_cmp changes {reg}"]) for reg in ("s0", "s11", "gp")),
    sort("comparator-sp", (CMP_BODY, f"addi sp, sp, -16; {CMP_BODY}"),
         says=["asm_cmp returns without restoring sp"]),
]

SCRATCH_REGISTERS = [
    search("t3-across-recursion",
           ("call asm_bsearch", "li t3, 0; call asm_bsearch; add a0, a0, t3"),
           says=[r"asm_bsearch uses t3 after the call at lab.S:\d+, but a call may change t3"],
           results=RIGHT_RESULTS),
    search("key-across-recursion", ("call asm_bsearch", "call asm_bsearch; beqz a1, search_done"),
           says=["asm_bsearch uses a1 after the call"], results=RIGHT_RESULTS),
    fib("t0-across-recursion", ("addi a0, s0, -2", "sub a0, s0, t0; sub a0, a0, t0"),
        says=["asm_fib uses t0 after the call"], results=RIGHT_RESULTS),
    fault("t1-across-recursion", "fib", FIB_WITH_T1, "asm_fib uses t1 after the call", WRONG),
    concat("t4-across-strlen", ("mv s1, a1", "mv t4, a1; mv s1, a1"), ("mv a0, s1", "mv a0, t4"),
           says=[r"asm_strconcat uses t4 after the call"], results=RIGHT_RESULTS),
    concat("t4-across-puts", ("mv s1, a1", "mv t4, a1; call puts; mv a0, s0; mv s1, t4"),
           says=["asm_strconcat uses t4 after the call"], results=RIGHT_RESULTS),
    concat("a1-across-strlen", ("mv a0, s1", "mv a0, a1"),
           says=["asm_strconcat uses a1 after the call"], results=RIGHT_RESULTS),
    concat("a2-set-too-early", ("mv a2, s2", ""), ("mv s2, a0", "mv s2, a0; mv a2, a0"),
           says=[r"uses a2 \(in memcpy\) after the call", "|".join([WRONG, "overruns", "traps"])]),
    concat("saved-too-late", ("mv s0, a0", "mv s0, a0; mv t5, a1"),
           ("mv s2, a0", "mv s2, a0; sw t5, 0(sp)"), ("mv a1, s1", "lw a1, 0(sp)"),
           says=["asm_strconcat uses t5 after the call"], results=RIGHT_RESULTS),
    sort("t3-across-qsort", ("li a2, 4", "li a2, 4; mv t3, a1"),
         (AFTER_QSORT, "jal qsort; beqz t3, 1f\n1: lw ra"), says=["uses t3 after the call"],
         results=RIGHT_RESULTS),
    sort("comparator-reads-a2", (CMP_BODY, f"beqz a2, 1f\n1: {CMP_BODY}"),
         says=["asm_cmp uses a2 without setting it first"], results=RIGHT_RESULTS),
    concat("t6-across-strlen", ("mv s1, a1", "mv t6, a1; mv s1, a1"), ("mv a0, s1", "mv a0, t6"),
           says=["asm_strconcat uses t6 after the call"], results=RIGHT_RESULTS),
    sort("ra-across-qsort", ("lw ra, 12(sp)", ""), says=["asm_sort_int cannot return: the call"]),
    fib("ra-across-recursion", ("lw ra, 12(sp)", ""), says=["asm_fib cannot return: the call"]),
    sort("size-never-set", ("li a2, 4", ""),
         says=[r"uses a2 \(in qsort\) without setting it", "traps", WRONG]),
    fib("s2-never-set", ("add a0, a0, s1", "add a0, a0, s1; add a0, a0, s2"),
        says=["asm_fib uses s2 without setting it first", WRONG]),
]

MEMORY = [
    fib("unwritten-stack", ("add a0, a0, s1", "lw t2, 0(sp); add a0, a0, t2; add a0, a0, s1"),
        says=["asm_fib depends on stack memory at 0x8.* that it never wrote"],
        results=RIGHT_RESULTS),
    search("unwritten-flag", ("bgt a2", "lw t4, 4(sp); bnez t4, absent; bgt a2"),
           says=["asm_bsearch depends on stack memory"], results=RIGHT_RESULTS),
    concat("below-sp", ("mv s1, a1", "mv s1, a1; sw a1, -4(sp)"), ("mv a0, s1", "lw a0, -4(sp)"),
           says=["below sp"], results=RIGHT_RESULTS),
    concat("no-terminator", ("addi a2, s3, 1", "mv a2, s3"),
           says=["does not end its string with a zero byte"], results=RIGHT_RESULTS),
    concat("strcat-onto-fresh-heap", ("call memcpy         /* a */", "call strcat"),
           says=[r"depends on heap memory at .* \(in strcat\) that was never written"],
           results=RIGHT_RESULTS),
    concat("block-one-short", ("add a0, s2, s3; addi a0, a0, 1", "add a0, s2, s3"),
           says=[r"overruns a heap block.*\(in memcpy\)"]),
    concat("byte-past-the-block", ("mv a0, s4; lw ra", "add t0, s4, s2; add t0, t0, s3; "
                                   "sb zero, 1(t0); mv a0, s4; lw ra"),
           says=["asm_strconcat overruns a heap block"], results=RIGHT_RESULTS),
    sort("one-too-many", ("li a2, 4", "li a2, 4; addi a1, a1, 1"),
         says=["overruns its input array", f"{WRONG}|permutation"]),
    sort("sentinel", ("li a2, 4", "slli t0, a1, 2; add t0, t0, a0; sw a1, 0(t0); li a2, 4"),
         says=["asm_sort_int overruns its input array: it writes"], results=RIGHT_RESULTS),
    search("reads-past-the-end", ("bgt a2, a3", "slli t4, a2, 2; add t4, t4, a0; lw t4, 0(t4); "
                                  "beq t4, a1, 1f\n1: bgt a2, a3"),
           says=["asm_bsearch overruns its input array: it reads"], results=RIGHT_RESULTS),
    sort("callers-frame", ("sw ra, 12", "sw ra, 16"), ("lw ra, 12", "lw ra, 16"),
         says=["asm_sort_int writes into its caller's frame", "stack memory"]),
    fib("callers-frame-in-recursion", ("li t0, 1", "sw zero, 16(sp); li t0, 1"),
        says=["asm_fib writes into its caller's frame"], results=RIGHT_RESULTS),
    sort("comparator-in-qsorts-frame", (CMP_BODY, f"lw t3, 0(sp); sw t3, 0(sp); {CMP_BODY}"),
         says=["asm_cmp writes into its caller's frame"], results=RIGHT_RESULTS),
    search("callers-frame-by-pointer", ("bgt a2", "addi t4, sp, 16; sw a0, 4(t4); bgt a2"),
           says=["asm_bsearch writes into its caller's frame"], results=RIGHT_RESULTS),
]

CRASHES = [
    search("null-load", ("lw t2, 0(t1)", "lw t2, 0(zero)"), says=["loads from 0x00000000"]),
    search("store-to-uart", ("lw t2, 0(t1)", "li t2, 0x10013000; sw t2, 0(t2)"),
           says=["stores to 0x10013000"]),
    search("misaligned", ("slli t1, t0, 2", "mv t1, t0"), says=["misaligned address", WRONG]),
    search("illegal", ("srai t0, t0, 1", "csrw mtvec, t0"), says=["an illegal instruction"]),
    search("ecall", ("srai t0, t0, 1", "ecall"), says=["asm_bsearch traps on an ecall"]),
    search("ebreak", ("srai t0, t0, 1", "ebreak"), says=["asm_bsearch traps on an ebreak"]),
    search("no-ret", ("addi sp, sp, 16; ret", "addi sp, sp, 16"), says=["a ret is missing"]),
    sort("runs-into-the-comparator", ("addi sp, sp, 16; ret", "addi sp, sp, 16"),
         says=["asm_sort_int runs on into asm_cmp: a ret is missing"]),
    sort("comparator-loaded", ("la a3, asm_cmp", "lw a3, asm_cmp"),
         says=["the comparator that it passes in a3 is 0x.*, where there is no code"]),
    fib("li-for-addi", ("addi sp, sp, -16", "li sp, -16"),
        says=[r"^lab.S:4: asm_fib makes sp \(x2\) point outside its memory"]),
    search("wild-jump", ("srai t0, t0, 1", "jr t0"), says=["jumps to 0x000000"]),
    fib("ra-from-the-wrong-slot", ("lw ra, 12", "lw ra, 8"),
        says=["ra did not hold the return address"]),
    search("ra-overwritten-by-the-array", ("sw ra, 12(sp)", "sw ra, 12(sp); sw a0, 12(sp)"),
           says=["ra did not hold the return address"]),
    fib("misspelt-label", ("call asm_fib", "call asm_fibb"),
        says=["asm_fib needs asm_fibb, which is not defined"]),
    fib("no-base-case", ("ble a0, t0, fib_done", ""), says=["asm_fib causes a stack overflow"]),
    fib("base-case-misses-0", ("ble a0", "beq a0"), says=["asm_fib causes a stack overflow"]),
    search("endless-recursion", ("addi a2, t0, 1", "mv a2, t0"), says=["stack overflow", WRONG]),
    search("endless-loop", ("j again", "1: j 1b"), says=["asm_bsearch does not return within"]),
    sort("endless-comparator", (CMP_BODY, "1: j 1b"), says=["asm_sort_int does not return"]),
    concat("null-to-strlen", ("mv a0, s1", "li a0, 0"), says=[r"traps \(in strlen\)"]),
    concat("exits", ("call malloc", "call exit"), says=[r"traps \(in exit\) on an ecall"]),
]


@pytest.mark.parametrize("problem, text, causes, results",
                         RESULTS + KEPT_REGISTERS + SCRATCH_REGISTERS + MEMORY + CRASHES)
def test_a_fault_loses_points_and_is_named(tmp_path, problem, text, causes, results):
    grade = Grade(write(tmp_path, text), "--tests", problem)
    assert grade.score < 25
    assert any(re.search(causes[0], said) for said in grade.faults), grade.text
    assert all(re.search("|".join(causes), said) for said in grade.faults), grade.text
    assert all(re.match(r"lab\.S:\d+: asm_", said) for said in grade.faults), grade.text
    assert results in (None, grade.results_only)


def test_a_finding_is_said_once_with_both_lines(tmp_path):
    lines = FIB_WITH_T1.split("\n")
    call, use = (1 + lines.index(f"    {text}") for text in ("call asm_fib", "add a0, a0, t1"))
    grade = Grade(write(tmp_path, FIB_WITH_T1), "--tests", "fib")
    assert [said for said in grade.faults if "t1" in said] == [
        f"lab.S:{use}: asm_fib uses t1 after the call at lab.S:{call}, but a call may change t1"]
    assert grade.score == 1.67  # fib(0) and fib(1) make no call


def test_a_harmless_looking_fault_fails_the_long_cases_too(tmp_path):
    text = edited(FIB, ("addi a0, s0, -2", "sub a0, s0, t0; sub a0, a0, t0"))
    grade = Grade(write(tmp_path, text), "--tests", "fib")
    assert (grade.results_only, grade.score) == (25, 1.67)


@pytest.mark.parametrize("board", ["sifive_e", "virt", "hifive1", "hifive1-revb"])
@pytest.mark.parametrize("misdeed, cause", [
    ("1: j 1b", "does not return"),
    ("sw a0, 0(zero)", "stores to 0x00000000"),
    ("1: addi sp, sp, -16; sw ra, 0(sp); j 1b", "stack overflow"),
    ("la t0, asm_bsearch; sw zero, 0(t0); unimp", "illegal instruction"),
])
def test_a_crash_fails_only_its_own_case(tmp_path, board, misdeed, cause):
    text = edited(FIB, ("asm_fib:", f"asm_fib: li t0, 30; bne a0, t0, inner; {misdeed}\ninner:"),
                  ("jal asm_fib", "jal inner"), ("call asm_fib", "call inner"))
    grade = Grade(write(tmp_path, submission(fib=text)), "--on", f"qemu:{board}")
    assert grade.scores == {"sort": 25, "strconcat": 25, "fib": 24.17, "bsearch": 25}
    assert len(grade.faults) == 1 and cause in grade.faults[0]


@pytest.mark.parametrize("board", ["sifive_e", "hifive1-revb", "virt"])
@pytest.mark.parametrize("misdeed, cause", [
    ("la t0, calls; li t1, 64; add t0, t0, t1; sw zero, 0(t0)", "stores to"),  # the monitor's
    ("csrci mstatus, 8", "illegal instruction"),
    ("1: addi sp, sp, -16; sw ra, 0(sp); j 1b", "stack overflow"),
])
def test_user_mode_and_pmp_hold_at_full_speed(tmp_path, board, misdeed, cause):
    if board == "virt":
        misdeed = misdeed.replace("li t1, 64", "li t1, 4160")
    grade = Grade(write(tmp_path, submission(fib=deep_in_fib(misdeed))), "--on", f"qemu:{board}")
    assert grade.scores["sort"] == grade.scores["bsearch"] == 25 > grade.scores["fib"] > 20
    assert len(grade.faults) == 1 and cause in grade.faults[0]
