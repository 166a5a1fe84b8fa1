"""The example programs give what their C versions give on the host."""
import re
import subprocess

import pytest
from support.programs import EXAMPLES, run, write_network

MODES = pytest.mark.parametrize(
    "mode", [[], ["--compress"], ["--check"], ["--check", "--compress"]],
    ids=lambda mode: "".join(mode) or "plain")
CLASSIFIER = EXAMPLES / "classifier"


def on_host(folder, source, *arguments):
    subprocess.run(["gcc", "-O1", source, "-o", folder / "reference"], check=True)
    return subprocess.run([folder / "reference", *arguments], cwd=folder, check=True, text=True,
                          capture_output=True).stdout


def assert_quiet(result, mode):
    assert result.returncode == 0, result.stderr
    if "--compress" not in mode:
        assert result.stderr == ""
        return
    [summary] = result.stderr.splitlines()
    before, after = map(int, re.search(r"(\d+) to (\d+) bytes", summary).groups())
    assert before / 2 <= after < before * 0.85


def assert_classifies(folder, source, matrices, *options):
    expected = on_host(folder, CLASSIFIER / "classifier.c", *matrices, "expected.bin")
    result = run(folder, *options, CLASSIFIER / source, "--", *matrices, "output.bin")
    assert_quiet(result, options)
    assert result.stdout == expected
    assert (folder / "output.bin").read_bytes() == (folder / "expected.bin").read_bytes()


@MODES
@pytest.mark.parametrize("suffix", [".s", ".c"])
@pytest.mark.parametrize("name, arguments, output", [("factorial", ["12"], "479001600\n"),
                                                     ("squares", ["3", "-4", "12"], "169\n")])
def test_small_examples(tmp_path, name, arguments, output, suffix, mode):
    result = run(tmp_path, *mode, EXAMPLES / (name + suffix), "--", *arguments)
    assert_quiet(result, mode)
    assert result.stdout == on_host(tmp_path, EXAMPLES / f"{name}.c", *arguments) == output


@MODES
@pytest.mark.parametrize("source", ["main.s", "classifier.c"])
def test_classifier_on_sifive_e(tmp_path, source, mode):
    assert_classifies(tmp_path, source, write_network(tmp_path, 9, 14, 5), *mode)


def test_classifier_with_its_own_sample(tmp_path):
    matrices = [CLASSIFIER / name for name in ("m0.bin", "m1.bin", "input.bin")]
    assert_classifies(tmp_path, "main.s", matrices)


@pytest.mark.parametrize("mode", [[], ["--compress"]], ids=["plain", "compress"])
def test_large_classifier_on_virt(tmp_path, mode):
    matrices = write_network(tmp_path, 128, 784, 10)
    assert_classifies(tmp_path, "main.s", matrices, "--on", "qemu:virt", *mode)


def test_large_classifier_on_sifive_e_says_what_it_needs(tmp_path):
    matrices = write_network(tmp_path, 128, 784, 10)
    result = run(tmp_path, CLASSIFIER / "main.s", "--", *matrices, "output.bin")
    assert (result.returncode, result.stdout) == (1, "out of memory\nExited with error code 1\n")
    assert f"needs {4 * (128 * 784 + 2)} more bytes" in result.stderr
    assert "system.s:26, called from" in result.stderr and "--on qemu:virt" in result.stderr
