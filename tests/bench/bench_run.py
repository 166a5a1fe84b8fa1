"""`halfword run`: from source to exit, and reading files."""

import random
import tempfile
from pathlib import Path

from support.board import Board
from support.cable import Cable
from support.programs import EXAMPLES, ecall, write, write_network
from support.tools import HALFWORD

RUN = [HALFWORD, "run"]

# Reads its first argument to the end, PIECE bytes a call.
READER = f"""
    lw s0 4(a1)
    {ecall(13, "s0", 0)}
    mv s0 a0
    {ecall(9, 4096)}
    mv a1 s0
    mv a2 a0
    li a3 PIECE
next:
    li a0 14
    ecall
    bgtz a0 next
    {ecall(10)}"""


def noise(size):
    return random.Random(1).randbytes(size)


def time_programs(report, folder):
    report.section("halfword run, from source to exit on QEMU")
    classifier = EXAMPLES / "classifier"
    small = [classifier / name for name in ("m0.bin", "m1.bin", "input.bin")]
    jobs = {
        "factorial.s": [EXAMPLES / "factorial.s", "--", 10],
        "factorial.s on virt": ["--on", "qemu:virt", EXAMPLES / "factorial.s", "--", 10],
        "factorial.c": [EXAMPLES / "factorial.c", "--", 10],
        "classifier, 4 files": [classifier / "main.s", "--", *small, "out"],
        "classifier, --check": ["--check", classifier / "main.s", "--", *small, "out"],
        "classifier, --compress": ["--compress", classifier / "main.s", "--", *small, "out"],
    }
    times = report.seconds(*(RUN + job for job in jobs.values()), cwd=folder)
    for name, seconds in zip(jobs, times):
        report.figure(name, f"{seconds:.2f} s", "at most 0.5")
    large = ["--on", "qemu:virt", classifier / "main.s", "--", *write_network(folder, 128, 784, 10)]
    times = report.seconds([*RUN, *large, "out"], [*RUN, "--check", *large, "out"], runs=2,
                           cwd=folder)
    report.figure("classifier, 128 x 784 on virt", f"{times[0]:.2f} s")
    report.figure("the same with --check", f"{times[1]:.2f} s")


def read_rates(report, folder, size, *options):
    """Bytes a second at 4,096 and at 4 bytes a call, less the time to start."""
    write(folder, {"reader.s": READER, "empty": b"", "full": noise(size)})
    idle, *times = report.seconds(
        *([*RUN, *options, f"-DPIECE={piece}", "reader.s", "--", name]
          for piece, name in [(4, "empty"), (4096, "full"), (4, "full")]), runs=3, cwd=folder)
    return [size / (seconds - idle) for seconds in times]


def load_rate(report, folder, size, *options):
    """What the link carries when nothing asks for it: the loader takes a program in one stream."""
    write(folder, {"load.S": 'li a0, 10\necall\n.data\n.incbin "full", 0, SIZE',
                   "full": noise(size)})
    idle, loaded = report.seconds(*([*RUN, *options, f"-DSIZE={sent}", "load.S"]
                                    for sent in (1, size)), runs=3, cwd=folder)
    return size / (loaded - idle)


def time_reads(report, folder):
    report.section("halfword run, reading a file at 4,096 and at 4 bytes a call")

    def show(name, rates, link_rate):
        report.figure(name, " and ".join(f"{rate / link_rate:.0%}" for rate in rates) +
                      f" of {link_rate / 1000:.1f} kB/s", "at least 80%")

    for name, latency in [("115200 baud", 0), ("115200 baud, 4 ms of latency", 0.004)]:
        with Board() as board, Cable(board, baud=115200, latency=latency) as cable:
            show(name, read_rates(report, folder, 20000, "--on", cable.port), 115200 / 10)
    on_virt = (report, folder, 200000, "--on", "qemu:virt")
    show("QEMU virt, beside loading a program", read_rates(*on_virt), load_rate(*on_virt))


def run(report):
    with tempfile.TemporaryDirectory() as folder:
        time_programs(report, Path(folder))
        time_reads(report, Path(folder))
