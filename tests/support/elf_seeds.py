"""Writes small ELF files of every kind into a folder, for the fuzzer to start from."""

import shutil
import sys
from pathlib import Path

from support import corpus
from support.tools import ROOT, cross

TARGET = ROOT / "tests" / "target"
SMALL = "-n", "--unresolved-symbols=ignore-all", "--defsym=printf=main", "--defsym=exit=main"


def main(folder):
    folder.mkdir(parents=True, exist_ok=True)
    builds = [("gcc", "ld", "rv32im"), ("clang", "lld", "rv32imc")]
    for compiler, linker, march in builds:
        def build(source, *flags):
            return corpus.compile_source(source, compiler=compiler, march=march, flags=flags)

        def link(objects, **options):
            return corpus.link(objects, linker=linker, march=march, libraries=[], **options)

        objects = [build(source) for source in sorted((TARGET / "layout").glob("*.S"))]
        files = [*objects, *(link([each], link_flags=[*SMALL, "-emain"]) for each in objects)]
        firmware = [build(TARGET / "firmware" / name) for name in ("start.S", "main.c")]
        files.append(link(firmware, script=TARGET / "firmware" / "sdk.ld", link_flags=SMALL))
        files.append(build(TARGET / "firmware" / "main.c", "-g", "-fasynchronous-unwind-tables"))
        for index, file in enumerate(files):
            shutil.copy(file, folder / f"{compiler}-{index}")
        cross("ar", "rc", folder / f"{compiler}.a", *objects[:2])


if __name__ == "__main__":
    main(Path(sys.argv[1]))
