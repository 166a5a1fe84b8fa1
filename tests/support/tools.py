"""Runs Halfword's commands and the cross tools."""

import os
import struct
import subprocess
import tempfile
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]
BUILD = ROOT / os.environ.get("BUILD", "build")
HALFWORD = BUILD / "bin" / "halfword"
TRANSLATOR = BUILD / "bin" / "translator"
CROSS = os.environ.get("CROSS", "riscv64-unknown-elf-")

# The UART is on standard I/O, and minstret counts exactly.
QEMU_VIRT = ["qemu-system-riscv32", "-M", "virt", "-bios", "none", "-nodefaults",
             "-display", "none", "-serial", "stdio", "-icount", "shift=0,sleep=off"]


def run(*command, status=0, text=True, timeout=120, **options):
    """The finished process. Fails unless it exits with `status`; None takes any."""
    if "input" not in options:
        options.setdefault("stdin", subprocess.DEVNULL)
    done = subprocess.run([str(part) for part in command], capture_output=True, text=text,
                          timeout=timeout, **options)
    assert status in (None, done.returncode), \
        f"{done.args} gave {done.returncode}:\n{done.stdout[-2000:]}\n{done.stderr[-4000:]}"
    return done


def halfword(*arguments, **options):
    return run(HALFWORD, *arguments, **options)


def cross(tool, *arguments, **options):
    """The standard output of, say, cross("objdump", "-d", path)."""
    return run(CROSS + tool, *arguments, **options).stdout


def make(*arguments, **options):
    """Runs make apart from the one that started the tests."""
    environment = {name: value for name, value in os.environ.items()
                   if name not in ("MAKEFLAGS", "MFLAGS", "MAKELEVEL")}
    return run("make", "--no-print-directory", *arguments,
               **{"cwd": ROOT, "env": environment, "timeout": 600, **options})


def assemble(source, march="rv32im"):
    """The bytes that GNU as and ld make of a piece of assembly."""
    with tempfile.TemporaryDirectory() as folder:
        cross("as", f"-march={march}", "-misa-spec=2.2", "-mabi=ilp32", "-mno-relax", "-o", "a.o",
              input=source + "\n", cwd=folder)
        cross("ld", "-m", "elf32lriscv", "-e0", "-Ttext=0", "a.o", "-o", "a.elf", cwd=folder)
        cross("objcopy", "-O", "binary", "-j", ".text", "a.elf", "a.bin", cwd=folder)
        return Path(folder, "a.bin").read_bytes()


def to_hex(code):
    """Raw code as the lines of a hex listing."""
    halves = iter(struct.unpack(f"<{len(code) // 2}H", code))
    return [f"{next(halves):04x}{half:04x}" if half & 3 == 3 else f"{half:04x}" for half in halves]


def to_bytes(lines):
    return b"".join(bytes.fromhex(line)[::-1] for line in lines)


def to_bits(lines):
    return [f"{int(line, 16):0{4 * len(line)}b}" for line in lines]


def as_text(lines):
    return "".join(line + "\n" for line in lines)


def translate(lines, *options, command="compress"):
    """A listing's lines after `halfword compress`."""
    return halfword(command, "-", "-o", "-", *options, input=as_text(lines)).stdout.split()
