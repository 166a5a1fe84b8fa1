"""The firmware passes its own tests after the passes have rewritten it."""

import os
import sys

import pytest

from support import corpus
from support.agreement import ALONE
from support.board import MACHINES
from support.tools import BUILD, ROOT, halfword, run
from test_self_hosting import SAMPLE

WAYS = [("-Oz",), ("-Os",), *ALONE] if os.environ.get("SHRINK") == "all" else [("-Oz",)]


@pytest.mark.parametrize("way", WAYS, ids=lambda way: way[0])
def test_the_firmware_shrinks_itself(way, tmp_path):
    for name in MACHINES:
        before, after = BUILD / "firmware" / f"{name}.elf", tmp_path / f"{name}.elf"
        halfword("compress", *way, "--on", "qemu:virt", before, "-o", after)
        if way == ("-Oz",):
            assert corpus.code_size(after) < 0.95 * corpus.code_size(before)
    run(sys.executable, "-m", "pytest", *(f"tests/e2e/{test}" for test in SAMPLE), cwd=ROOT,
        env={**os.environ, "HALFWORD_FIRMWARE": str(tmp_path)}, timeout=3000)
