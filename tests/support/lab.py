"""Lab submissions, written as students write them, and a way to grade them."""

import json
import re

from support.tools import halfword

SORT = """
    .global asm_sort_int, asm_cmp
asm_sort_int:
    addi sp, sp, -16
    sw ra, 12(sp)
    li a2, 4
    la a3, asm_cmp
    jal qsort
    lw ra, 12(sp)
    addi sp, sp, 16
    ret
asm_cmp:
    lw t0, 0(a0)
    lw t1, 0(a1)
    sgt a0, t0, t1
    slt t2, t0, t1
    sub a0, a0, t2
    ret
"""

STRCONCAT = """
    .global asm_strconcat
asm_strconcat:
    addi sp, sp, -32
    sw ra, 28(sp)
    sw s0, 24(sp)
    sw s1, 20(sp)
    sw s2, 16(sp)
    sw s3, 12(sp)
    sw s4, 8(sp)
    mv s0, a0
    mv s1, a1
    call strlen         # of a
    mv s2, a0
    mv a0, s1
    call strlen         // of b
    mv s3, a0
    add a0, s2, s3
    addi a0, a0, 1
    call malloc
    mv s4, a0
    mv a1, s0
    mv a2, s2
    call memcpy         /* a */
    add a0, s4, s2
    mv a1, s1
    addi a2, s3, 1
    call memcpy         /* b */
    mv a0, s4
    lw ra, 28(sp)
    lw s0, 24(sp)
    lw s1, 20(sp)
    lw s2, 16(sp)
    lw s3, 12(sp)
    lw s4, 8(sp)
    addi sp, sp, 32
    ret
"""

FIB = """
    .global asm_fib
asm_fib:
    addi sp, sp, -16
    sw ra, 12(sp)
    sw s0, 8(sp)
    sw s1, 4(sp)
    li t0, 1
    ble a0, t0, fib_done
    mv s0, a0
    addi a0, s0, -1
    jal asm_fib
    mv s1, a0
    addi a0, s0, -2
    call asm_fib
    add a0, a0, s1
fib_done:
    lw ra, 12(sp)
    lw s0, 8(sp)
    lw s1, 4(sp)
    addi sp, sp, 16
    ret
"""

BSEARCH = """
    .global asm_bsearch
asm_bsearch:
    addi sp, sp, -16
    sw ra, 12(sp)
    bgt a2, a3, absent
    add t0, a2, a3
    srai t0, t0, 1
    slli t1, t0, 2
    add t1, t1, a0
    lw t2, 0(t1)
    beq t2, a1, found
    blt t2, a1, higher
    addi a3, t0, -1
    j again
higher:
    addi a2, t0, 1
again:
    call asm_bsearch
    j search_done
found:
    mv a0, t0
    j search_done
absent:
    li a0, -1
search_done:
    lw ra, 12(sp)
    addi sp, sp, 16
    ret
"""

SOLUTIONS = {"sort": SORT, "strconcat": STRCONCAT, "fib": FIB, "bsearch": BSEARCH}
RIGHT = "".join(SOLUTIONS.values())


def edited(text, *changes):
    """The text with each (old, new) made. A semicolon in either stands for a line break."""
    for old, new in changes:
        old, new = (part.replace("; ", "\n    ") for part in (old, new))
        assert old in text, old
        text = text.replace(old, new)
    return text


def submission(**functions):
    """A right submission, but for the problems that are named."""
    return "".join({**SOLUTIONS, **functions}.values())


def deep_in_fib(misdeed):
    """A fib that does this at its 500,000th call, long after the checker has let it run."""
    return edited(FIB, ("li t0, 1", "la t1, calls; lw t0, 0(t1); addi t0, t0, 1; sw t0, 0(t1); "
                        f"li t1, 500000; bne t0, t1, 2f; {misdeed}\n2: li t0, 1")
                  ) + ".data\ncalls: .word 0\n.text\n"


ENDLESS = "".join(f"    .global {name}\n{name}:\n    j {name}\n"
                  for name in ("asm_sort_int", "asm_strconcat", "asm_fib", "asm_bsearch"))


def write(folder, text, name="lab.S"):
    path = folder / name
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(text)
    return path


class Grade:
    """What `halfword lab --json` says of a file."""

    def __init__(self, path, *options):
        done = halfword("lab", "--json", *options, path, status=None)
        results = json.loads(done.stdout)
        self.score = results["score"]
        self.results_only = results["extra_data"]["results_only"]
        self.scores = {test["name"]: test["score"] for test in results["tests"]}
        self.text = results["output"] + "".join(test["output"] for test in results["tests"])
        self.faults = re.findall(r"^  fault: (.*)", self.text, re.M)
        self.notes = re.findall(r"^  note: (.*)", self.text, re.M)
        assert done.returncode == (0 if self.score == 25 * len(self.scores) else 1), done.stderr
