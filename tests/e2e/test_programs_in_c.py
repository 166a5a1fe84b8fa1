"""The unit tests, and a few seeded seconds of each fuzz target."""

import pytest

from support.tools import BUILD, ROOT, run


def names(pattern):
    return sorted(path.stem for path in ROOT.glob(pattern))


@pytest.mark.parametrize("name", names("tests/unit/test_*.c"))
def test_unit(name):
    run(BUILD / "tests" / name, timeout=300)


@pytest.mark.parametrize("name", names("tests/fuzz/fuzz_*.c"))
def test_fuzz(name, tmp_path):
    short = name.removeprefix("fuzz_")
    seeds = [*ROOT.glob(f"tests/fuzz/seeds/{short}"), *BUILD.glob(f"fuzz/seeds/{short}")]
    done = run(BUILD / "tests" / name, "-seed=1", "-max_total_time=4", "-timeout=60", tmp_path,
               *seeds, cwd=tmp_path, timeout=300, errors="replace")
    assert "DONE" in done.stderr
