"""The lab on a board that stays up between commands."""

import re
import subprocess

import pytest

from support.board import Board, read_until
from support.lab import (ENDLESS, FIB, RIGHT, STRCONCAT, Grade, deep_in_fib, edited, submission,
                         write)
from support.tools import HALFWORD, halfword, translate

WRECKERS = {
    "endless": ENDLESS,
    "overflows": submission(fib=edited(FIB, ("ble a0, t0, fib_done", ""))),
    "overflows-late": submission(fib=deep_in_fib("1: addi sp, sp, -16; sw ra, 0(sp); j 1b")),
    "fills-ram": submission(
        fib="asm_fib: li t0, 0x80000000\n1: sw t0, 0(t0); addi t0, t0, 4; j 1b"),
    "breaks-malloc": submission(strconcat=edited(STRCONCAT, ("mv a0, s4; lw ra", """
        li t0, -1; sw t0, -4(s4); sw t0, -8(s4); mv a0, s4; call free
        la t0, _impure_ptr; sw zero, 0(t0); mv a0, s4; lw ra"""))),
}


@pytest.mark.parametrize("name", ["sifive_e", "hifive1"])
def test_one_submission_never_affects_the_next(tmp_path, name):
    right = write(tmp_path, RIGHT)
    paths = [path for kind, text in WRECKERS.items()
             for path in (write(tmp_path, text, f"{kind}.S"), right)]
    with Board(name) as board:
        output = halfword("lab", "--csv", "--on", board.target, *paths, status=1).stdout
        assert translate(["00150513"], "--on", board.target) == ["0505"]
    scores = [float(row.split(",")[7]) for row in output.splitlines()[1:]]
    assert scores[1::2] == [100] * len(WRECKERS)
    assert scores[0] == 0 and all(75 <= score < 100 for score in scores[2::2]), output


def test_without_pmp_a_wrecked_monitor_costs_one_problem(tmp_path):
    path = write(tmp_path, submission(fib=deep_in_fib(
        "li t0, 0x80000000; li t1, 0x80001000\n1: sw zero, 0(t0); addi t0, t0, 4; bne t0, t1, 1b")))
    with Board("hifive1") as board:
        grade = Grade(path, "--on", board.target)
    assert grade.scores == {"sort": 25, "strconcat": 25, "fib": 0, "bsearch": 25}
    assert "asm_fib stopped the target" in grade.text


def test_a_run_that_is_cut_short_leaves_the_board_ready(tmp_path):
    path = write(tmp_path, ENDLESS)
    with Board("sifive_e") as board:
        with pytest.raises(subprocess.TimeoutExpired):
            subprocess.run([HALFWORD, "lab", "--on", board.target, *[path] * 500], timeout=1)
        halfword("lab", "--strict", "--on", board.target)


def test_budgets_hold_where_instructions_are_not_counted(tmp_path):
    with Board("sifive_e", options=()) as board:
        assert Grade(write(tmp_path, RIGHT), "--on", board.target).score == 100
        grade = Grade(write(tmp_path, ENDLESS), "--on", board.target, "--tests", "bsearch")
    assert grade.score == 0 and "does not return" in grade.faults[0]


def test_the_console_grades_the_built_in_functions():
    with Board("hifive1-revb") as board, board.connect() as uart:
        def answer(line):
            uart.sendall(line.encode() + b"\r")
            read_until(uart, line.encode() + b"\r\n")
            return read_until(uart, b"> ")

        assert re.search(r"total +100.00 +100.00\r\n> $", answer("lab"))
        some = answer("LAB sort, bsearch")
        assert re.findall(r"(\w+) +(\d+).00 +\2.00", some) == [
            ("sort", "25"), ("bsearch", "25"), ("total", "50")]
        assert "warning: not every problem was run" in some
        assert answer("lab fibonacci").startswith("error: the problems are")
        assert answer("label").startswith("error: not a command")
