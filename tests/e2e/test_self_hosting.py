"""The firmware, built without C and compressed by itself on the target, passes its own tests."""

import os
import sys

from support import corpus
from support.board import MACHINES
from support.tools import BUILD, ROOT, cross, halfword, make, run

# Tests of every service, on every board. `make self-hosting` runs all that boot an image.
SAMPLE = ["test_console.py", "test_lab_board.py",
          "test_link.py::test_each_image_boots_on_noise_and_translates",
          "test_run_examples.py::test_small_examples"]
ALL = ["test_console.py", "test_link.py", "test_mixed_jobs.py",
       *(path.name for path in sorted(ROOT.glob("tests/e2e/test_lab_*.py"))),
       *(path.name for path in sorted(ROOT.glob("tests/e2e/test_run_*.py")))]


def test_the_firmware_compresses_itself(tmp_path):
    plain = BUILD / "rv32im" / "firmware"
    make("MARCH=rv32im", f"BUILD={plain.parent}", "firmware")
    on_plain = {**os.environ, "HALFWORD_FIRMWARE": str(plain)}
    on_result = {**os.environ, "HALFWORD_FIRMWARE": str(tmp_path)}
    for name in MACHINES:
        before, after = plain / f"{name}.elf", tmp_path / f"{name}.elf"
        assert "RVC" not in cross("readelf", "-h", before)
        halfword("compress", "--on", f"qemu:{name}".removesuffix(":sifive_e"), before, "-o", after,
                 env=on_plain)
        assert corpus.image_size(after) < 0.76 * corpus.image_size(before)

    again = halfword("compress", "--on", "qemu", plain / "sifive_e.elf", "-o", "-", text=False,
                     env=on_result)
    assert again.stdout == (tmp_path / "sifive_e.elf").read_bytes()

    tests = ALL if os.environ.get("SELF_HOSTING") == "all" else SAMPLE
    run(sys.executable, "-m", "pytest", *(f"tests/e2e/{test}" for test in tests), cwd=ROOT,
        env=on_result, timeout=3000)
