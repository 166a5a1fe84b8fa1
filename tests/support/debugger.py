"""Asks GDB, binutils and LLVM what a file's debug data says."""

import itertools
import json
import re
import shlex
import tempfile
from pathlib import Path

from elftools.elf.elffile import ELFFile

from support import corpus
from support.tools import CROSS, ROOT, halfword, run

DEBUGGEE = ROOT / "tests" / "target" / "debuggee.c"
SCRIPT = Path(__file__).with_name("gdb_script.py")
GNU, LLVM = CROSS + "addr2line", "llvm-addr2line-22"

# name: (what the input is built for, the command)
REWRITES = {
    "compress": ("rv32im", ["compress"]),
    "expand": ("rv32imc", ["expand"]),
    "Os": ("rv32im", ["compress", "-Os"]),
    "Oz": ("rv32im", ["compress", "-Oz"]),
}


def rewrite(path, how, folder):
    """The new file. Fails if any debug data was dropped."""
    output = folder / f"{how}-{path.name}"
    assert "dropped" not in halfword(*REWRITES[how][1], path, "-o", output).stderr
    return output


def _gdb(elf, call):
    qemu = ["none" if part == "stdio" else part for part in corpus.qemu_command(elf)]
    with tempfile.NamedTemporaryFile("w", suffix=".py") as script:
        script.write(f"{SCRIPT.read_text()}\n{call}\n")
        script.flush()
        done = run("gdb-multiarch", "-nx", "-batch", elf,
                   "-ex", "set breakpoint always-inserted on",
                   "-ex", f"target remote | exec {shlex.join(qemu)} -S -gdb stdio",
                   "-x", script.name, "-ex", "kill", status=None, timeout=600)
    assert "RESULT " in done.stdout, done.stdout[-2000:] + done.stderr[-2000:]
    return json.loads(done.stdout.partition("RESULT ")[2].splitlines()[0])


def backtraces(elf, *places):
    """For each stop, its frames: [function, line, {variable: value, or None if unknown}]."""
    return _gdb(elf, f"backtraces({list(places)})")


def unwind_everywhere(elf, addresses):
    """{address: [whether GDB got back to the caller of main, the functions on the way]}"""
    found = _gdb(elf, f"unwind_everywhere({list(addresses)})")
    return {int(address): result for address, result in found.items()}


def instructions(elf):
    """Their addresses, without the nops that align code."""
    listing = run("llvm-objdump-22", "-d", "--mattr=+c", "--no-show-raw-insn", elf).stdout
    return [int(address, 16) for address, name in re.findall(r"^ *(\w+): +\t(\w+)", listing, re.M)
            if name not in ("nop", "unimp")]


def source_places(elf, addresses, tool=GNU):
    """For each address: its function and line, and those that it was inlined into."""
    names = "--functions=short" if tool == LLVM else "-f"  # or LLVM prefers labels such as .LBB4
    lines = "".join(f"{address:#x}\n" for address in addresses)
    text = run(tool, "-a", names, "-i", "-e", elf, input=lines).stdout
    return [tuple(part.splitlines()) for part in re.split(r"^0x\w+\n", text, flags=re.M)[1:]]


def source_order(elf, **options):
    """The places that the code passes through, from its first instruction to its last."""
    places = source_places(elf, instructions(elf), **options)
    return [place for place, _ in itertools.groupby(places)
            if place[0] != "??" and not place[1].endswith((":?", "??:0"))]


def _has_call_site_in_block(listing):
    tags = {}
    for depth, tag in re.findall(r"^ <(\d+)><\w+>: Abbrev Number: \d+ \((\w+)", listing, re.M):
        tags[int(depth)] = tag
        if tag.endswith("call_site") and tags[int(depth) - 1] == "DW_TAG_lexical_block":
            return True
    return False


def complaints(path):
    """The kinds of warning and error that readelf and llvm-dwarfdump give."""
    readelf = run(CROSS + "readelf", "-a", "-w", "-W", path, status=None)
    lines = readelf.stderr.splitlines()
    # LLVM 22's verifier never ends on such a call site, which GCC writes when it optimises.
    if not _has_call_site_in_block(readelf.stdout):
        llvm = run("llvm-dwarfdump-22", "--verify", path, status=None, timeout=60)
        lines += re.findall(r"^(?:error|warning): .*", llvm.stdout + llvm.stderr, re.M)
    return {re.sub(r"0x\w+|\d+", "N", line.replace(str(path), ""))
            for line in lines if "occurred" not in line and "Aggregated" not in line}


def section_names(path):
    with open(path, "rb") as file:
        return {section.name for section in ELFFile(file).iter_sections()}
