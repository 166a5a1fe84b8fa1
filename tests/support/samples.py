"""Listings to translate: real compiled code, and the worst cases for layout."""

import functools
import tempfile
from pathlib import Path

from support.tools import assemble, cross, to_hex

PICOLIBC = "/usr/lib/picolibc/riscv64-unknown-elf/lib/rv32im/ilp32/libc.a"


@functools.cache
def _all_of_picolibc():
    with tempfile.TemporaryDirectory() as folder:
        cross("gcc", "-march=rv32im", "-mabi=ilp32", "-nostdlib", "-Wl,--whole-archive", PICOLIBC,
              "-Wl,--no-whole-archive,--unresolved-symbols=ignore-all,-z,muldefs,-e0", "-lgcc",
              "-o", "all.elf", cwd=folder)
        cross("objcopy", "-O", "binary", "-j", ".text", "all.elf", "all.bin", cwd=folder)
        return to_hex(Path(folder, "all.bin").read_bytes())


def real_code(count):
    """The first `count` words of Debian's picolibc, linked whole; or 65,536 of them, repeated."""
    if count <= 65536:
        return _all_of_picolibc()[:count]
    return (real_code(65536) * (count // 65536 + 1))[:count]


def chain(count, backward=False):
    """Branches at the very end of their short reach, each of which spans the next. The last does
    not reach, so all grow, one at a time."""
    if backward:
        body = "1: nop\n" + ".rept 200\nnop\n.endr\n" + "beqz a0, 1b\n"
        step = ".rept 99\nnop\n.endr\nbeqz a0, .-4*128\n"
        return to_hex(assemble(body + step)[:-400]) + to_hex(assemble(step)) * (count - 1)
    step = to_hex(assemble("beqz a0, .+4*127\n.rept 99\nnop\n.endr"))
    return step * (count - 1) + to_hex(assemble("beqz a0, 1f\n.rept 200\nnop\n.endr\n1: nop"))
