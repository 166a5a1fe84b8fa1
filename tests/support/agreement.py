"""Checks that a program behaves the same after each way of rewriting it.

As a script, it checks the whole corpus in every build, or a range of csmith programs:

    agreement.py corpus
    agreement.py csmith FIRST COUNT
"""

import itertools
import os
import re
import subprocess
import sys
import tempfile
from concurrent.futures import ProcessPoolExecutor
from pathlib import Path

from support import corpus
from support.tools import halfword

PASSES = ["prune", "fold", "gp", "reuse", "compare", "rename", "tails", "branches", "blocks",
          "order", "rebase", "frames", "constants", "outline", "stubs"]
LEVELS = [(), ("-Os",), ("-Oz",)]
ALONE = [(f"--passes={name}",) for name in PASSES]
TOOLS = [{"opt": opt, "compiler": compiler, "linker": linker} for compiler, linker, opt in
         itertools.product(["gcc", "clang"], ["ld", "lld"], ["-Os", "-O2", "-O0"])]
BUILDS = [{**tools, "march": march} for tools in TOOLS for march in ("rv32im", "rv32imc")]

# A csmith program that runs for longer is skipped. The watchdog stops it at twice as many.
CSMITH_INSTRUCTIONS = 10_000_000


def check(elf, ways, *, expand=False, expected=None, counts=True):
    """Asserts that each way of compressing keeps the behaviour. Returns each one's size and run.

    `counts` is false where the work depends on the layout, as with interrupts or unwinding.
    """
    expected = expected or corpus.run(elf)
    results, runs = {}, {Path(elf).read_bytes(): expected}
    with tempfile.TemporaryDirectory() as folder:
        output = Path(folder, "out.elf")
        for way in ways:
            halfword("compress", *way, elf, "-o", output)
            data = output.read_bytes()
            result = runs[data] = runs.get(data) or corpus.run(output, timeout=30)
            assert result == expected, f"{elf} differs after compress {' '.join(way)}"
            if counts and way in ((), ("-Os",)):
                assert result.instructions <= expected.instructions, f"{elf} {way} runs longer"
            results[way] = corpus.code_size(output), result
        if expand:
            halfword("expand", elf, "-o", output)
            assert corpus.run(output, rvc=False) == expected, f"{elf} differs after expand"
    return results


def savings(elf, level):
    """The bytes that `explain` credits to each pass."""
    table = re.search(r"saved  pass\n((?:.+\n)+)", halfword("explain", level, elf).stdout)[1]
    return {name: int(saved) for saved, name in map(str.split, table.splitlines())}


def check_program(name, build, ways=(*LEVELS, *ALONE)):
    return check(corpus.build(name, **build), ways, expand=build["march"] == "rv32imc")


def check_csmith(seed, ways=(*LEVELS, *ALONE)):
    """Each seed has a build of its own. Returns None for a program that does not end."""
    build = BUILDS[seed % len(BUILDS)]
    elf = corpus.build([corpus.csmith(seed), corpus.RUNTIME / "watchdog.S"], **build,
                       link_flags=["--defsym=vfprintf=__i_vfprintf", "-u", "__i_vfprintf"])
    expected = corpus.run(elf)
    if expected.instructions > CSMITH_INSTRUCTIONS:
        return None
    return check(elf, ways, expand=build["march"] == "rv32imc", expected=expected)


def attempt(job):
    try:
        return "agreed" if job[0](*job[1:]) else "never ended"
    except (AssertionError, RuntimeError, subprocess.TimeoutExpired) as error:
        print(f"{job[1:]}: {error}", flush=True)
        return "failed"
    finally:
        if job[0] is check_csmith:
            for path in corpus.CACHE.glob(f"csmith{job[1]}[.-]*"):
                path.unlink()


def corpus_batches(_tally):
    """Each batch has every program, so that a run that is cut short has still covered them all."""
    for turn in range(len(BUILDS)):
        yield [(check_program, name, BUILDS[(turn + 7 * index) % len(BUILDS)])
               for index, name in enumerate(corpus.PROGRAMS)]


def csmith_batches(tally, first, count):
    """Goes on until `count` programs have really run."""
    seeds = itertools.count(int(first))
    while left := int(count) - tally["agreed"] - tally["failed"]:
        yield [(check_csmith, next(seeds)) for _ in range(min(left, 100))]


def main(kind, *arguments):
    tally = {"agreed": 0, "failed": 0, "never ended": 0}
    batches = {"corpus": corpus_batches, "csmith": csmith_batches}[kind]
    with ProcessPoolExecutor(int(os.environ.get("JOBS") or os.cpu_count())) as pool:
        for jobs in batches(tally, *arguments):
            for outcome in pool.map(attempt, jobs):
                tally[outcome] += 1
            print(", ".join(f"{number} {outcome}" for outcome, number in tally.items()), flush=True)
    return tally["failed"] > 0


if __name__ == "__main__":
    sys.exit(main(*sys.argv[1:]))
