"""Translation on a target."""

import tempfile
from pathlib import Path

from support import samples
from support.board import Board
from support.cable import Cable
from support.core_count import count_core
from support.tools import HALFWORD, as_text

WORDS = 20000


def run(report):
    report.section("Translation on a target")
    counts = count_core(samples.real_code(65536))
    for name, count, goal in [
        ("in the steps of a job from the host", counts.steps, "at most 80"),
        ("in rvc_translate", counts.translate, "at most 80"),
        ("in rvc_scan, for a pasted listing", counts.scan, ""),
    ]:
        report.figure(f"instructions retired {name}", f"{count / 65536:.1f} a word", goal)
    with tempfile.TemporaryDirectory() as folder, Board(options=()) as board:
        source = Path(folder, "in")
        command = [HALFWORD, "compress", source, "-o", "-", "--on"]
        source.write_text(as_text(samples.real_code(WORDS)))
        for name, baud, latency, faults, goal in [
            ("115200 baud", 115200, 0, 0, "at most 1.4"),
            ("115200 baud, 4 ms latency", 115200, 0.004, 0, ""),
            ("115200 baud, 1 byte in 2,000 damaged", 115200, 0, 1 / 2000, ""),
            ("1 Mbaud", 10**6, 0, 0, ""),
        ]:
            with Cable(board, baud=baud, latency=latency, fault_rate=faults) as cable:
                (seconds,) = report.seconds([*command, cable.port], runs=1)
            report.figure(
                f"{WORDS:,} words at {name}",
                f"{seconds / (40 * WORDS / baud):.2f} x wire time, "
                f"{cable.to_board.count / WORDS:.2f} bytes a word",
                goal,
            )
        for words in (100, 65536):
            source.write_text(as_text(samples.real_code(words)))
            for target in ("qemu", "qemu:virt"):
                (seconds,) = report.seconds([*command, target], runs=2)
                report.figure(f"{words:,} words with --on {target}", f"{seconds:.2f} s")
