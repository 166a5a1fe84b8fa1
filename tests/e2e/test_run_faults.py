"""Crashes, Ctrl-C, programs that do not fit, and --check."""
import re
import signal
import subprocess

import pytest
from support.board import MACHINES, Board
from support.programs import EXAMPLES, ecall, run, run_source, write
from support.tools import HALFWORD


def function(name, body, size=16):
    return f"{name}: addi sp sp -{size}\nsw ra 0(sp)\n{body}\nlw ra 0(sp)\naddi sp sp {size}\nret\n"


CRASHES = {
    "load": ("jal f\nret\nf: lw a0 8(x0)", ["main.s:3", "loads from 0x00000008", "from main.s:1"]),
    "store": ("li t0 0x10013000\nsw a0 0(t0)", ["main.s:2", "stores to 0x10013000"]),
    "illegal": ("nop\n0x0000000b", ["main.s:2", "illegal instruction"]),
    "jump": ("jal f\nli t0 64\njr t0\nf: ret", ["main.s:3", "jumps to 0x00000040"]),
    "jump into data": ("la t0 x\njr t0\n.data\nx: .word 5", ["main.s:2", "there is no code"]),
    "return into the heap": (function("f", ecall(9, 8) + "sw a0 0(sp)"), ["main.s:", " to 0x8"]),
    "call": ("li t0 64\njalr t0\nret", ["main.s:2", "jumps to 0x00000040"]),
    "ecall": ("li a0 99\necall", ["main.s:2", "a0 is 99"]),
    "heap call": ("li a0 0x3CC\nli a6 9\necall", ["main.s:3", "a6 is 9"]),
    "string": (ecall(4, 16), ["main.s:3", "loads from 0x00000010"]),
    "buffer": (f"lw s0 0(a1)\n{ecall(13, 's0', 0)}{ecall(14, 3, 16, 4)}",
               ["main.s:10", "stores to 0x00000010"]),
    "recursion": (function("f", "jal f"), ["stack overflow", "--on qemu:virt"]),
}


@pytest.mark.parametrize("mode", [[], ["--check"], ["--compress"]], ids=["", "check", "compress"])
@pytest.mark.parametrize("kind", CRASHES)
def test_a_crash_gives_its_cause_line_and_registers(tmp_path, kind, mode):
    source, words = CRASHES[kind]
    result = run_source(tmp_path, source, *mode)
    assert result.returncode == 1
    assert [word for word in words if word not in result.stderr] == [], result.stderr
    assert len(re.findall(r" \w+ +0x[0-9a-f]{8}", result.stderr.split("\n  pc ")[1])) == 31


def test_a_bad_return_is_traced_to_its_epilogue(tmp_path):
    others = "".join(function(f"f{i}", "nop", 32 + 16 * i) for i in range(5))
    source = ecall(11, 33) + "li s3 77\n" + function("g", "jal f0\nsw s3 0(sp)") + others
    result = run_source(tmp_path, source)
    assert (result.returncode, result.stdout) == (1, "!")
    assert "returns to 0x0000004c" in result.stderr and "probably at main.s:11\n" in result.stderr
    assert re.search(r"s3 +0x0000004d", result.stderr)


@pytest.mark.parametrize("mode", [[], ["--check"]], ids=["", "check"])
def test_a_crash_inside_libc_names_the_call(tmp_path, mode):
    source = '#include <stdio.h>\nint main(int n, char **v)\n{\nprintf("%s!", (char *)n);\n}'
    result = run_source(tmp_path, source, *mode, name="main.c")
    assert result.returncode == 1 and "main.c:4" in result.stderr and "0x00000001" in result.stderr


def test_a_stack_that_reaches_the_heap_gives_no_result(tmp_path):
    """Nothing traps here: the frames only overwrite a heap block, and the recursion returns."""
    source = (ecall(9, 6000) + "li a0 DEPTH\njal f\n" + ecall(1, 7) + ecall(10) +
              function("f", "addi a0 a0 -1\nbeqz a0 8\njal f"))
    assert run_source(tmp_path, source, "-DDEPTH=250").stdout == "7"
    result = run_source(tmp_path, source, "-DDEPTH=500")
    assert (result.returncode, result.stdout) == (1, "") and "stack overflow" in result.stderr


def test_a_program_that_does_not_fit(tmp_path):
    source = ".data\n.space 20000\n.text\nli a0 0"
    result = run_source(tmp_path, source)
    needed = int(re.search(r"needs (\d+) bytes", result.stderr).group(1))
    assert result.returncode == 1 and 20000 < needed < 21000 and "--on qemu:virt" in result.stderr
    assert run_source(tmp_path, source, "--on", "qemu:virt").returncode == 0
    assert "needs" in run_source(tmp_path, "li a0 0", "--", "x" * 20000).stderr


def test_the_chips_misalignment_traps_are_emulated(tmp_path):
    """QEMU never raises them. On rev A a program runs in machine mode, so it raises its own."""
    source = """
        .macro trapping cause, instruction:vararg
            csrci mstatus, 8
            li t0, 0x1800
            csrs mstatus, t0
            li t0, \\cause
            csrw mcause, t0
            la t0, 1f
            csrw mepc, t0
            csrr t0, mtvec
            jr t0
        1:  \\instruction
        .endm
        la s0, bytes
        trapping 4, lw s1, 1(s0)
        trapping 4, lh s2, 5(s0)
        trapping 6, sw s1, 7(s0)
        trapping 6, sh s2, 11(s0)
        lw s3, 8(s0)
        .irp register, s1, s2, s3
        li a0, 34
        mv a1, \\register
        ecall
        .endr
        lbu a0, 12(s0)
        ret
        .data
        bytes: .byte 0, 1, 2, 3, 4, 5, 0x86, 0, 0, 0, 0, 0, 0"""
    result = run_source(tmp_path, source, "--on", "qemu:hifive1", name="main.S")
    assert (result.returncode, result.stdout) == (0x86, "0x040302010xFFFF86050x05040302")


@pytest.mark.parametrize("name", MACHINES)
def test_ctrl_c_leaves_the_monitor_ready(tmp_path, name):
    write(tmp_path, {
        "spin.s": ecall(11, 10) + "spin: j spin",
        "calls.s": f"{ecall(11, 10)}again: {ecall(9, 0)}j again",
        "flood.s": f"li s0 30000\nflood: {ecall(11, 10)}addi s0 s0 -1\nbnez s0 flood\nj 0",
        "wait.c": '#include <stdio.h>\nint main(void) { puts(""); return getchar(); }',
    })
    with Board(name) as board:
        for program in (["spin.s"], ["--check", "spin.s"], ["calls.s"], ["--check", "calls.s"],
                        ["flood.s"], ["wait.c"]):
            with subprocess.Popen([HALFWORD, "run", "--on", board.target, *program], cwd=tmp_path,
                                  stdin=subprocess.PIPE, stdout=subprocess.PIPE) as process:
                assert process.stdout.read(1) == b"\n", "output comes while the program runs"
                process.send_signal(signal.SIGINT)
                assert process.wait(60) == -signal.SIGINT
            result = run(tmp_path, "--on", board.target, EXAMPLES / "factorial.s", "--", "5")
            assert (result.returncode, result.stdout) == (0, "120\n")


def test_a_full_standard_output_stops_the_program(tmp_path):
    write(tmp_path, {"flood.s": f"flood: {ecall(11, 10)}j flood"})
    with open("/dev/full", "w") as full:
        result = subprocess.run([HALFWORD, "run", "flood.s"], cwd=tmp_path, stdout=full, text=True,
                                stderr=subprocess.PIPE, timeout=60)
    assert result.returncode == 1
    assert result.stderr == "halfword: cannot write standard output: No space left on device\n"


MALLOC = "li a6 1\n" + ecall(0x3CC, 8)
PRINT = "li a0 1\necall\n"
FAULTS = {
    "saved register": (function("f", "li s2 1"), "main.s:6: f changes s2"),
    "temporary": (function("f", f"li t1 5\njal g\nmv a1 t1\n{PRINT}") + "g: ret",
                  "f uses t1 after the call at main.s:7"),
    "unwritten stack": (function("f", f"lw a1 8(sp)\n{PRINT}"), "main.s:6: f depends on stack"),
    "unwritten heap": (f"f: {MALLOC}lw a1 0(a0)\n{PRINT}ret", "main.s:8: f depends on heap"),
    "overrun": (f"f: {MALLOC}sw x0 8(a0)\nret", "main.s:8: f overruns a heap block"),
    "freed": (f"f: {MALLOC}mv t0 a0\nmv a1 a0\nli a6 4\nli a0 0x3CC\necall\nsw x0 0(t0)\nret",
              "main.s:13: f overruns a heap block or uses a freed one"),
}


@pytest.mark.parametrize("kind", FAULTS)
def test_check_finds_each_fault_once(tmp_path, kind):
    body, sentence = FAULTS[kind]
    source = f"jal f\njal f\nj end\n{body}\nend: {ecall(10)}"
    assert run_source(tmp_path, source).returncode == 0
    result = run_source(tmp_path, source, "--check")
    [line] = result.stderr.splitlines()
    assert result.returncode == 1 and sentence in line


def test_check_says_nothing_more_of_values_that_a_fault_has_spoilt(tmp_path):
    fill = "".join(f"sw t1 {4 * i}(sp)\n" for i in range(20))
    source = (f"addi sp sp -80\nli t1 5\njal f\nbeqz t1 4\n{fill}lw a1 0(sp)\n{PRINT}{ecall(10)}"
              "f: ret")
    [line] = run_source(tmp_path, source, "--check").stderr.splitlines()
    assert "main.s:4: the program uses t1 after the call" in line


@pytest.mark.parametrize("size, faults", [(8, 1), (0, 0)])
def test_check_finds_a_second_free_in_c(tmp_path, size, faults):
    source = (f"#include <stdlib.h>\nint main(void) {{ void *volatile p = malloc({size});\n"
              f"void *volatile q = malloc(8); free(p); free(q);\nif ({size}) free(p); }}")
    result = run_source(tmp_path, source, "--check", name="main.c")
    assert result.returncode == faults == len(result.stderr.splitlines())
    assert result.stderr.count("main.c:4: main frees") == faults


@pytest.mark.parametrize("move", ["la sp top", "la t0 top\nmv sp t0"])
def test_check_lets_a_program_keep_its_own_stack(tmp_path, move):
    source = f".data\n.space 256\ntop:\n.text\n{move}\njal f\n{ecall(10)}{function('f', 'nop')}"
    result = run_source(tmp_path, source, "--check")
    assert (result.returncode, result.stderr) == (0, "")


def test_check_leaves_return_values_and_the_status_alone(tmp_path):
    source = (f"addi sp sp -4\njal pair\nadd a1 a0 a1\n{PRINT}{ecall(17, 9)}"
              "pair: li a0 40\nli a1 2\nret")
    result = run_source(tmp_path, source, "--check")
    assert (result.returncode, result.stdout) == (9, "42\nExited with error code 9\n")
    [line] = result.stderr.splitlines()
    assert line.startswith("halfword: note: main.s:2") and "not aligned" in line
