"""Jobs of every kind, in a seeded random order, on one boot. `make soak` runs 1,000."""

import math
import os
import random
import re
import signal
import subprocess
import time
from pathlib import Path

from support import lab
from support.board import Board, read_until
from support.programs import EXAMPLES, ecall, run, write, write_network
from support.samples import real_code
from support.tools import HALFWORD, as_text, halfword, translate

FILES = {
    "right.S": lab.RIGHT,
    "endless.S": lab.ENDLESS,
    "wrong.S": lab.edited(lab.BSEARCH, ("mv a0, t0", "mv s5, t0; mv a0, t0")),
    "crash.s": "li sp 4\nli t0 0x80000000\nsw t0 0(t0)",
    "reader.s": f"lw s0 0(a1)\n{ecall(11, 10)}again: {ecall(13, 's0', 0)}mv s1 a0\n"
                f"{ecall(14, 's1', 'buffer', 900)}{ecall(16, 's1')}j again\n"
                ".data\nbuffer: .space 900",
    "leaky.c": """
        #include <stdio.h>
        #include <stdlib.h>
        int main(void)
        {
            int blocks = 0;
            printf("%d ", rand() + fgetc(fopen("leaky.c", "r")));
            while (malloc(1))
                blocks++;
            printf("%d", blocks);
        }""",
    "sbrk.s": f"more: addi s0 s0 1\n{ecall(9, 1)}addi a0 a0 1\nbnez a0 more\n"
              f"{ecall(1, 's0')}{ecall(10)}",
}


class Jobs:
    def __init__(self, board, folder):
        self.board, self.folder, self.on = board, folder, ["--on", board.target]
        self.random = random.Random(7)
        write(folder, {**FILES, "long.hex": as_text(real_code(60000))})
        self.classify = [EXAMPLES / "classifier/main.s", "--", *write_network(folder, 8, 40, 4)]
        self.first_free_memory = self.free_memory()
        self.class_number = run(folder, *self.classify, "expected.bin").stdout

    def some_options(self):
        return self.on + [name for name in ("--check", "--compress") if self.random.random() < 0.3]

    def free_memory(self):
        """As a Venus program and a C program find it. The C one shows newlib's state too."""
        return [halfword("run", *self.on, name, cwd=self.folder).stdout
                for name in ("sbrk.s", "leaky.c")]

    def console(self, line):
        with self.board.connect() as uart:
            uart.sendall(f"\r\r{line}\r".encode())
            read_until(uart, f"> {line}\r\n".encode())
            return read_until(uart, b"> ")

    def compress(self):
        lines = real_code(self.random.randrange(1, 1500))
        assert translate(lines, *self.on) == translate(lines)

    def grade(self):
        problem = self.random.choice(["sort", "strconcat", "bsearch"] * 3 + ["fib"])
        files = self.random.choice([[], [self.folder / "right.S"]])
        halfword("lab", "--strict", "--tests", problem, *self.on, *files)

    def grade_wrong(self):
        grade = lab.Grade(self.folder / "wrong.S", "--tests", "bsearch", *self.on)
        assert grade.results_only == 25 > grade.score and "s5" in grade.faults[0]

    def factorial(self):
        n, name = self.random.randrange(13), self.random.choice(["factorial.s", "factorial.c"])
        result = run(self.folder, *self.some_options(), EXAMPLES / name, "--", n)
        assert (result.returncode, result.stdout) == (0, f"{math.factorial(n)}\n"), result.stderr

    def classifier(self):
        output = self.folder / "output.bin"
        output.unlink(missing_ok=True)
        result = run(self.folder, *self.some_options(), *self.classify, output)
        assert (result.returncode, result.stdout) == (0, self.class_number), result.stderr
        assert output.read_bytes() == (self.folder / "expected.bin").read_bytes()

    def crash(self):
        result = run(self.folder, *self.some_options(), "crash.s")
        assert result.returncode == 1 and "crash.s:3" in result.stderr

    def leak(self):
        assert self.free_memory() == self.first_free_memory

    def abort(self, *arguments):
        """Each of these jobs lasts for seconds at least, so the signal meets it at some point."""
        number = self.random.choice([signal.SIGINT, signal.SIGKILL])
        with subprocess.Popen([HALFWORD, *arguments], cwd=self.folder, stdout=subprocess.DEVNULL,
                              env={**os.environ, "TMPDIR": str(self.folder)}) as process:
            time.sleep(self.random.uniform(0.01, 0.2))
            process.send_signal(number)
            assert process.wait(60) == -number

    def abort_compress(self):
        self.abort("compress", *self.on, "long.hex", "-o", "never.hex")

    def abort_lab(self):
        self.abort("lab", *self.on, *["endless.S"] * 50)

    def abort_run(self):
        self.abort("run", *self.some_options(), "reader.s")


def test_mixed_jobs_on_one_boot(tmp_path):
    with Board("sifive_e") as board:
        jobs = Jobs(board, tmp_path)
        kinds = [jobs.compress, jobs.compress, jobs.grade, jobs.grade_wrong, jobs.factorial,
                 jobs.classifier, jobs.crash, jobs.leak, jobs.abort_compress, jobs.abort_lab,
                 jobs.abort_run]
        count = int(os.environ.get("JOB_COUNT", 3 * len(kinds)))
        order = [kinds[i % len(kinds)] for i in range(count)]
        jobs.random.shuffle(order)

        jobs.console("course")  # a reset would forget this
        info = jobs.console("info")
        assert "course" in info
        assert re.fullmatch(r"\d{4} \d+ \d{3}", " ".join(jobs.first_free_memory))
        for job in order:
            job()
        assert jobs.free_memory() == jobs.first_free_memory
        assert jobs.console("info") == info


def test_qemu_sleeps_between_jobs(tmp_path):
    with Board("sifive_e") as board:
        def ticks():
            return sum(map(int, Path(f"/proc/{board.process.pid}/stat").read_text().split()[13:15]))

        run(tmp_path, "--on", board.target, EXAMPLES / "factorial.s", "--", 3).check_returncode()
        before = ticks()
        time.sleep(1)
        assert ticks() - before < os.sysconf("SC_CLK_TCK") // 10
