"""Assembly whose layout matters runs the same, rewritten as an object and as an executable."""

import os
import shutil

import pytest

from support import corpus
from support.tools import ROOT, cross, halfword

PROGRAMS = sorted((ROOT / "tests" / "target" / "layout").glob("*.S"))

# name: (compiler, linker, flags). "unmapped" has no $x and $d, like the output of Clang 14.
BUILDS = {
    "gnu": ("gcc", "ld", []),
    "gnu-untyped-norelax": ("gcc", "lld", ["-DUNTYPED", "-mno-relax"]),
    "llvm": ("clang", "lld", []),
    "llvm-norelax-unmapped": ("clang", "ld", ["-mno-relax"]),
}
if os.environ.get("LAYOUT") == "all":
    BUILDS = {"-".join(filter(None, [compiler, linker, *flags, mapping])): (compiler, linker, flags)
              for compiler in ("gcc", "clang") for linker in ("ld", "lld")
              for mapping in ("", "unmapped")
              for flags in ([], ["-DUNTYPED"], ["-mno-relax"], ["-DUNTYPED", "-mno-relax"])}


def assemble(source, build, march, folder):
    compiler, _, flags = BUILDS[build]
    path = folder / "in.o"
    shutil.copy(corpus.compile_source(source, compiler=compiler, march=march, flags=flags), path)
    if build.endswith("unmapped"):
        cross("objcopy", "-w", "-N", "$[xd]*", path)
    return path


def rewritten(command, path, *options):
    output = path.with_stem(f"{path.stem}-{command}{''.join(options)}")
    halfword(command, *options, path, "-o", output)
    assert halfword(command, *options, output, "-o", "-", text=False).stdout == output.read_bytes()
    return output


def link(path, build, march):
    elf = path.with_suffix(".elf")
    shutil.copy(corpus.build(path, linker=BUILDS[build][1], march=march), elf)
    return elf


@pytest.mark.parametrize("build", BUILDS)
@pytest.mark.parametrize("source", PROGRAMS, ids=lambda path: path.stem)
def test_compress(source, build, tmp_path):
    original = assemble(source, build, "rv32im", tmp_path)
    elf = link(original, build, "rv32im")
    expected = corpus.run(elf, timeout=10)
    assert expected.status == 0

    smaller = rewritten("compress", elf)
    result = corpus.run(smaller, timeout=10)
    assert result == expected
    assert result.instructions <= expected.instructions
    assert corpus.image_size(smaller) < corpus.image_size(elf)

    assert corpus.run(rewritten("compress", elf, "-Oz"), timeout=10) == expected

    relinked = link(rewritten("compress", original), build, "rv32im")
    assert corpus.run(relinked, timeout=10) == expected

    # What a rewrite leaves must be as good an input as what an assembler does.
    for again in (smaller, relinked):
        assert corpus.run(rewritten("compress", again, "-Os"), timeout=10) == expected


def cannot_expand(source, build):
    """Where the assembler left a bare distance, or no sign of where a string ends."""
    compiler, _, flags = BUILDS[build]
    return {"offsets": compiler == "clang" or "-mno-relax" in flags,
            "folded": compiler == "clang",
            "stride": compiler == "clang" and "-mno-relax" in flags,
            "arguments": build.endswith("unmapped")}.get(source.stem, False)


@pytest.mark.parametrize("build", BUILDS)
@pytest.mark.parametrize("source", PROGRAMS, ids=lambda path: path.stem)
def test_expand(source, build, tmp_path):
    original = assemble(source, build, "rv32imc", tmp_path)
    elf = link(original, build, "rv32imc")
    expected = corpus.run(elf, timeout=10)
    assert expected.status == 0
    if cannot_expand(source, build):
        for path in (original, elf):
            refusal = halfword("expand", path, "-o", "-", status=1).stderr
            assert "is found by its distance" in refusal and ".option norvc" in refusal
        return
    assert corpus.run(rewritten("expand", elf), rvc=False, timeout=10) == expected
    larger = link(rewritten("expand", original), build, "rv32im")
    assert corpus.run(larger, rvc=False, timeout=10) == expected
