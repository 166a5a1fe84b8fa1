"""Listings to translate: real compiled code, and the worst cases for layout."""

import functools
import tempfile
from pathlib import Path

from support.tools import assemble, cross, to_hex

PICOLIBC = "/usr/lib/picolibc/riscv64-unknown-elf/lib/rv32im/ilp32/libc.a"


@functools.cache
def _all_of_picolibc():
    with tempfile.TemporaryDirectory() as folder:
        cross(
            "gcc",
            "-march=rv32im",
            "-mabi=ilp32",
            "-nostdlib",
            "-Wl,--whole-archive",
            PICOLIBC,
            "-Wl,--no-whole-archive,--unresolved-symbols=ignore-all,-z,muldefs,-e0",
            "-lgcc",
            "-o",
            "all.elf",
            cwd=folder,
        )
        cross("objcopy", "-O", "binary", "-j", ".text", "all.elf", "all.bin", cwd=folder)
        return to_hex(Path(folder, "all.bin").read_bytes())


def _leaves(word, index, count, calls_too):
    """Whether a branch, or with `calls_too` a jal, has its target outside the first `count`."""
    if word & 0x7F == 0x63:
        distance = (
            (word >> 7 & 0x1E) | (word >> 20 & 0x7E0) | (word << 4 & 0x800) | -(word >> 31) << 12
        )
    elif word & 0x7F == 0x6F and calls_too:
        distance = (
            (word >> 20 & 0x7FE) | (word >> 9 & 0x800) | (word & 0xFF000) | -(word >> 31) << 20
        )
    else:
        return False
    return not 0 <= index + distance // 4 <= count


@functools.cache
def _slice(count, calls_too):
    return [
        "00000013" if _leaves(int(line, 16), index, count, calls_too) else line
        for index, line in enumerate(_all_of_picolibc()[:count])
    ]


def real_code(count):
    """The first `count` words of Debian's picolibc, linked whole; or 65,536 of them, repeated.
    A jump out of the slice that could not keep its target is a nop."""
    if count <= 65536:
        return _slice(count, False)
    return _slice(65536, True) * (count // 65536) + _slice(count % 65536, True)


def chain(count, backward=False):
    """Branches at the very end of their short reach, each of which spans the next. The last does
    not reach, so all grow, one at a time."""
    if backward:
        body = "1: nop\n" + ".rept 200\nnop\n.endr\n" + "beqz a0, 1b\n"
        step = ".rept 99\nnop\n.endr\nbeqz a0, .-4*128\n"
        return to_hex(assemble(body + step)[:-400]) + to_hex(assemble(step)) * (count - 1)
    step = to_hex(assemble("beqz a0, .+4*127\n.rept 99\nnop\n.endr"))
    return step * (count - 1) + to_hex(assemble("beqz a0, 1f\n.rept 200\nnop\n.endr\n1: nop"))
