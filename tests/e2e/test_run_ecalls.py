"""Starting, ending, printing and memory, as Venus does them. test_run_files.py has the files."""
import random

import pytest
from support.programs import ecall, run_source, run_steps


def heap(call, *arguments):
    return f"li a6 {call}\n" + ecall(0x3CC, *arguments)


def malloc(size):
    return heap(1, size)


def free(block):
    return heap(4, block)


COUNT = heap(5)


def test_printing(tmp_path):
    space = ecall(11, 32)
    source = '.data\ntext: .string "naïve\\t€"\n.text\n' + space.join([
        ecall(1, 0), ecall(1, -2**31), ecall(1, 2**31 - 1), ecall(34, 0xBEEF), ecall(34, -1),
        ecall(4, "text"), ecall(11, 0x141), ecall(10)])
    result = run_source(tmp_path, source)
    assert result.stdout == "0 -2147483648 2147483647 0x0000BEEF 0xFFFFFFFF naïve\t€ A "
    assert (result.returncode, result.stderr) == (0, "")


def test_atoi_takes_only_a_whole_number_that_fits(tmp_path):
    cases = {"42": 42, "-2147483648": -2**31, "+007": 7, "2147483648": 0, "12x": 0, " 1": 0, "": 0}
    data = "\n".join(f't{i}_: .string "{text}"' for i, text in enumerate(cases))
    run_steps(tmp_path, [(ecall(5, f"t{i}_"), value) for i, value in enumerate(cases.values())],
              data=data)


@pytest.mark.parametrize("source, status, output", [
    ("li a1 9\n" + ecall(10) + ecall(1, 1), 0, ""),
    (ecall(17, 75) + ecall(1, 1), 75, "\nExited with error code 75\n"),
    (ecall(17, -1), 255, "\nExited with error code -1\n"),
    ("li a0 1\nret\n.globl main\nmain: li a0 5\nret", 5, ""),
    ("li a0 6\nret\nmain: li a0 1\nret", 6, ""),
    ("li a0 7\nebreak", 7, ""),
    ("li a0 8\nj end\nli a0 1\nend:", 8, ""),
], ids=["exit", "exit2", "negative", "global main", "private main", "off the end", "last label"])
def test_ways_to_start_and_end(tmp_path, source, status, output):
    result = run_source(tmp_path, source)
    assert (result.returncode, result.stdout, result.stderr) == (status, output, "")


def test_arguments_are_on_the_stack(tmp_path):
    source = f"""
        mv s0 a1
        mv s1 a0
        bne sp a1 end
    next:
        lw s2 0(s0)
        beqz s2 end
        {ecall(4, "s2")}{ecall(11, ord("|"))}
        addi s0 s0 4
        j next
    end: mv a0 s1"""
    arguments = ["two words", "", "--check", "$(x) é", "--"]
    result = run_source(tmp_path, source, "--", *arguments)
    assert (result.returncode, result.stdout) == (6, "|".join(["main.s", *arguments, ""]))


def test_an_ecall_changes_only_a0(tmp_path):
    others = [n for n in range(1, 32) if n not in (2, 10)]
    fill = "".join(f"li x{n} {n + 100}\n" for n in others)
    compare = "".join(f"addi x{n} x{n} -{n + 100}\nbnez x{n} end\n" for n in others)
    calls = "".join(f"li a0 {number}\necall\n" for number in (1, 9, 11, 16, 19, 34))
    assert run_source(tmp_path, f"{fill}{calls}{compare}li a0 0\nend:").returncode == 0


def test_sbrk(tmp_path):
    result = run_steps(tmp_path, [
        (ecall(9, 5) + "mv s0 a0", None),
        (ecall(9, 0) + "sub a0 a0 s0", 5),
        (ecall(9, 100000), -1),
        (ecall(9, -1), -1),
        (malloc(8) + "mv s1 a0\nsgtu a0 a0 s0", 1),
        (ecall(9, 4) + "sub a0 a0 s1\nsltiu a0 a0 8", 0),
        (malloc(8) + free("s1") + COUNT, 1),
    ])
    assert "needs 100000 more bytes of heap" in result.stderr


def test_heap_calls(tmp_path):
    result = run_steps(tmp_path, [
        (COUNT, 0),
        (malloc(0), 0),
        (malloc(-4), 0),
        (malloc(12) + "mv s0 a0\nandi a0 a0 3", 0),
        ("li t0 77\nsw t0 8(s0)\n" + heap(2, 3, 4) + "mv s1 a0\nlw a0 8(s1)", 0),
        (heap(2, 0x10000, 0x10000), 0),
        (COUNT, 2),
        (heap(3, "s0", 400) + "mv s0 a0\nlw a0 8(s0)", 77),
        ("lw a0 396(s0)", 0),
        (heap(3, 0, 4) + "mv s2 a0\nsnez a0 a0", 1),
        (COUNT, 3),
        (heap(3, "s2", 0), 0),
        (free("s0") + free(0) + COUNT, 1),
        ("lw a0 8(s0)", 77),
    ])
    assert result.stderr == ""


def test_a_full_heap_recovers(tmp_path):
    fill = f"fill: mv s0 s1\n{malloc(100)}mv s1 a0\nbeqz a0 full\nsw s0 0(s1)\nj fill\nfull:"
    empty = f"empty: lw s1 0(s0)\n{free('s0')}mv s0 s1\nbnez s0 empty\n"
    result = run_steps(tmp_path, [
        (fill + COUNT + "slti a0 a0 75", 0),
        (heap(3, "s0", 200), 0),
        (empty + COUNT, 0),
        (malloc(8000) + "mv s0 a0\nsnez a0 a0", 1),
        ("lw a0 112(s0)", 0),
    ])
    [warning] = result.stderr.splitlines()
    assert "needs 100 more bytes of heap" in warning and "--on qemu:virt" in warning


def test_a_stack_of_the_programs_own_leaves_the_heap_whole(tmp_path):
    run_steps(tmp_path, [(f"la sp top\n{malloc(8000)}snez a0 a0", 1)], data=".space 64\ntop:")


def test_a_bad_free_is_named_and_harmless(tmp_path):
    result = run_steps(tmp_path, [
        (malloc(8) + "mv s0 a0\n" + malloc(8) + free("s0") + free("s0") + COUNT, 1),
        (free("sp") + free(3) + COUNT, 1),
    ])
    twice, foreign = result.stderr.splitlines()
    assert "freed twice (main.s:" in twice and "malloc did not return it (main.s:" in foreign


def test_random_blocks_never_overlap(tmp_path):
    """Each block is checked to be zero, filled with its slot's number, and checked when freed."""
    generator = random.Random(5)
    plan = " ".join(f"{generator.randrange(24)} {generator.choice([1, 8, 30, 99, 255])}"
                    for _ in range(1500))
    source = f"""
        .data
        slots: .space 192
        plan: .byte {plan} 0 0
        .text
        la s3 plan
    next:
        lbu s2 0(s3)
        lbu s4 1(s3)
        beqz s4 done
        addi s3 s3 2
        la s5 slots
        slli t0 s2 3
        add s5 s5 t0
        lw s0 0(s5)
        lw s1 4(s5)
        addi s2 s2 1
        mv t1 s2
        jal swap
        {free("s0")}
        mv s1 s4
        {malloc("s1")}
        mv s0 a0
        sw s0 0(s5)
        sw s1 4(s5)
        li t1 0
        jal swap
        j next
    swap:
        beqz s1 swapped
        addi s1 s1 -1
        add t0 s0 s1
        lbu t2 0(t0)
        bne t2 t1 wrong
        sb s2 0(t0)
        j swap
    swapped: ret
    wrong: {ecall(17, 99)}
    done: {COUNT}"""
    result = run_source(tmp_path, source)
    assert (result.returncode, result.stderr) == (24, "")


def test_fresh_memory_is_zero_and_alignment_is_free(tmp_path):
    run_steps(tmp_path, [
        ("li t0 -2000\nadd t0 t0 sp\nli a0 0\n"
         "scan: lw t1 0(t0)\nor a0 a0 t1\naddi t0 t0 4\nbne t0 sp scan", 0),
        ("or a0 s0 s11\nor a0 a0 t3\nor a0 a0 a2", 0),
        ("lw a0 word", 0x01020304),
        ("la t0 word\nli t1 -2\nsh t1 2(t0)\nlh a0 2(t0)", -2),
    ], data=".byte 0\nword: .word 0x01020304")
