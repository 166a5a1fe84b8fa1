"""Real and random programs behave the same after compress, expand, -Os, -Oz and each pass alone.

This is a sample in which every build occurs. `make corpus` and `make csmith` run the rest.
"""

import pytest

from support import agreement, corpus
from support.agreement import ALONE, BUILDS, LEVELS, TOOLS

# Each program with and without C, and the tools in turn.
SAMPLE = [(name, {**TOOLS[(index + shift) % len(TOOLS)], "march": march})
          for index, name in enumerate(corpus.PROGRAMS)
          for shift, march in ((0, "rv32im"), (5, "rv32imc"))]


def label(value):
    return "-".join(value.values()).replace("--", "-") if isinstance(value, dict) else value


@pytest.mark.parametrize("name, build", SAMPLE, ids=label)
def test_program_is_the_same_and_smaller_at_each_level(name, build):
    results = agreement.check_program(name, build, LEVELS)
    plain, small, smallest = (results[level][0] for level in LEVELS)
    assert smallest < small < plain


@pytest.mark.parametrize("name, build", [SAMPLE[14], SAMPLE[19], SAMPLE[20]], ids=label)
def test_program_is_the_same_with_each_pass_alone(name, build):
    agreement.check_program(name, build, ALONE)


@pytest.mark.parametrize("march, abi", [("rv32imfc", "ilp32f"), ("rv32imfd", "ilp32d"),
                                        ("rv32em", "ilp32e"), ("rv32i", "ilp32")])
def test_other_instruction_sets(march, abi):
    agreement.check(corpus.build("text-picolibc", march=march, abi=abi), LEVELS)


@pytest.mark.parametrize("options", [
    {"stock": True},
    {"flags": ["-msave-restore", "-mcmodel=medany"]},
    {"flags": ["-mno-relax", "-fno-omit-frame-pointer", "-fasynchronous-unwind-tables"]},
    {"libc": "picolibc-release", "link_flags": ["--no-relax"]},
], ids=["stock-script", "millicode", "frame-pointers", "release-library"])
def test_other_options(options):
    agreement.check(corpus.build("text-picolibc", **options), LEVELS)


@pytest.mark.parametrize("first", range(len(BUILDS)))
def test_random_program(first):
    seeds = range(first, 1000, len(BUILDS))  # one build; the first program that ends is enough
    ways = [*LEVELS, ALONE[first % len(ALONE)]]
    assert any(agreement.check_csmith([seed], BUILDS[first], ways) for seed in seeds)
