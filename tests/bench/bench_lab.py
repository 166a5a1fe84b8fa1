"""How long grading takes: one submission, one that never returns, and a class."""

import csv
import io
import os
import tempfile
import time
from pathlib import Path

from support.lab import BSEARCH, ENDLESS, FIB, RIGHT, STRCONCAT, edited, submission, write
from support.tools import HALFWORD, halfword

SLOW = submission(fib=edited(FIB, ("li t0, 1", ".rept 60; sw a0, 0(sp); .endr; li t0, 1")))
LOOPS_IN_LARGE_FIB = submission(fib=edited(FIB, ("li t0, 1", """
    li t0, 23; blt a0, t0, 2f\n1: jal 3f; j 1b\n3: ret\n2: li t0, 1""")))

# Each with its score. A fifth of the class is broken.
CLASS = [(RIGHT, "100.00")] * 24 + [
    (ENDLESS, "0.00"),
    (RIGHT + "nonsense\n", "0.00"),
    (submission(fib=edited(FIB, ("ble a0, t0, fib_done", ""))), "75.00"),
    (submission(fib=edited(FIB, ("li t0, 1", "li s2, 0; li t0, 1"))), "75.00"),
    (submission(strconcat=edited(STRCONCAT, ("call malloc", "li a0, 0"))), "75.00"),
    (submission(bsearch=edited(BSEARCH, ("lw ra, 12(sp)", "li ra, 0"))), "75.00"),
]


def grade_class(report, folder, count):
    members = [CLASS[-1 - number % len(CLASS)] for number in range(count)]
    for number, (text, _) in enumerate(members):
        write(folder, text, f"{number}/lab.S")
    start = time.perf_counter()
    output = halfword("lab", "--csv", folder, status=1, timeout=3600).stdout
    seconds = time.perf_counter() - start
    scores = [row["score"] for row in csv.DictReader(io.StringIO(output))]
    assert scores == [score for _, score in members]
    broken = sum(score != "100.00" for score in scores)
    report.figure(f"a folder of {count}, {broken} of them broken, on {os.cpu_count()} cores",
                  f"{seconds:.1f} s")


def run(report):
    report.section("Grading the lab on QEMU, from source to score")
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        for title, text, options, status, goal in [
            ("a right submission", RIGHT, [], 0, "at most 2"),
            ("  on virt", RIGHT, ["--on", "qemu:virt"], 0, ""),
            ("  compressed by the target first", RIGHT, ["--compress"], 0, ""),
            ("  with a fib of five times the instructions", SLOW, [], 0, ""),
            ("all four functions loop forever", ENDLESS, [], 1, "at most 15"),
            ("fib loops forever, only from fib(23) on", LOOPS_IN_LARGE_FIB, [], 1, "at most 15"),
        ]:
            command = ["lab", *options, write(folder, text)]
            halfword(*command, status=status)
            [seconds] = report.seconds([HALFWORD, *command], runs=3, check=False)
            report.figure(title, f"{seconds:.2f} s", goal)
        grade_class(report, folder / "class", 200)
