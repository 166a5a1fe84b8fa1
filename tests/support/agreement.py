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
from collections import Counter
from concurrent.futures import ProcessPoolExecutor
from pathlib import Path

from support import corpus
from support.tools import halfword

PASSES = ["prune", "fold", "reuse", "compare", "rename", "tails", "hoist", "branches",
          "blocks", "order", "rebase", "frames", "constants", "outline", "stubs"]
LEVELS = [(), ("-Os",), ("-Oz",)]
ALONE = [(f"--passes={name}",) for name in PASSES]
TOOLS = [{"opt": opt, "compiler": compiler, "linker": linker} for compiler, linker, opt in
         itertools.product(["gcc", "clang"], ["ld", "lld"], ["-Os", "-O2", "-O0"])]
BUILDS = [{**tools, "march": march} for tools in TOOLS for march in ("rv32im", "rv32imc")]

# A csmith program that runs for longer is skipped. The watchdog stops it at twice as many.
CSMITH_INSTRUCTIONS = 10_000_000
# So many share an executable, since starting QEMU takes longer than running one.
CSMITH_GROUP = 10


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


def check_csmith(seeds, build, ways=(*LEVELS, *ALONE)):
    """Checks the programs that end, all in one executable. Returns how many those are."""
    objects = [corpus.csmith(seed, build) for seed in seeds]
    while objects:
        elf = corpus.csmith_executable(objects, build)
        expected = corpus.run(elf)
        ended = expected.output.count("checksum")
        if expected.instructions <= CSMITH_INSTRUCTIONS:
            assert ended == len(objects) and expected.status == 0, f"{elf} fails as it is"
            check(elf, ways, expand=build["march"] == "rv32imc", expected=expected)
            break
        del objects[min(ended, len(objects) - 1)]
    return len(objects)


def attempt(job):
    """A tally of one job."""
    try:
        if job[0] is check_program:
            check_program(*job[1:])
            return Counter(agreed=1)
        agreed = check_csmith(*job[1:])
        for seed in job[1]:
            for path in corpus.CACHE.glob(f"csmith{seed}[.-]*"):
                path.unlink()
        return Counter(agreed=agreed, skipped=len(job[1]) - agreed)
    except (AssertionError, RuntimeError, subprocess.TimeoutExpired) as error:
        print(f"{job[1:]}: {error}", flush=True)
        return Counter(failed=1)


def corpus_batches(_tally):
    """Each batch has every program, so that a run that is cut short has still covered them all."""
    for turn in range(len(BUILDS)):
        yield [(check_program, name, BUILDS[(turn + 7 * index) % len(BUILDS)])
               for index, name in enumerate(corpus.PROGRAMS)]


def csmith_batches(tally, first, count):
    """Goes on until `count` programs have really run."""
    seed, builds = int(first), itertools.cycle(BUILDS)
    while (left := int(count) - tally["agreed"] - tally["failed"]) > 0:
        seeds = range(seed, seed + min(left, 10 * CSMITH_GROUP))
        yield [(check_csmith, seeds[start:start + CSMITH_GROUP], next(builds))
               for start in range(0, len(seeds), CSMITH_GROUP)]
        seed = seeds.stop


def main(kind, *arguments):
    tally = Counter(agreed=0, failed=0)
    batches = {"corpus": corpus_batches, "csmith": csmith_batches}[kind]
    with ProcessPoolExecutor(int(os.environ.get("JOBS") or os.cpu_count())) as pool:
        for jobs in batches(tally, *arguments):
            for outcome in pool.map(attempt, jobs):
                tally.update(outcome)
            print(", ".join(f"{number} {outcome}" for outcome, number in tally.items()), flush=True)
    return tally["failed"] > 0


if __name__ == "__main__":
    sys.exit(main(*sys.argv[1:]))
