"""Single instructions, against binutils and LLVM. `make sweep` sets SWEEP=all."""

import os
import re
import struct

import pytest

from support.tools import BUILD, CROSS, assemble, cross, halfword, run, to_hex, translate

ENCODINGS = BUILD / "tests" / "encodings"
WHOLE = os.environ.get("SWEEP") == "all"
PARTS = 64 if WHOLE else 0
HALVES = [half for half in range(1 << 16) if half & 3 != 3]

# The ISA manual's definition of each compressed instruction, by its operands' positions.
DEFINITIONS = {
    **{f"c.{name}": name + " {0},{1}" for name in ("lw", "sw", "flw", "fsw", "fld", "fsd", "lui")},
    **{f"c.{name}sp": name + " {0},{1}" for name in ("lw", "sw", "flw", "fsw", "fld", "fsd")},
    **{
        f"c.{name}": name + " {0},{0},{1}"
        for name in ("addi", "andi", "slli", "srli", "srai", "add", "sub", "xor", "or", "and")
    },
    **{f"c.{name}64": name + " {0},{0},0" for name in ("slli", "srli", "srai")},
    "c.addi4spn": "addi {0},{1},{2}",
    "c.addi16sp": "addi sp,sp,{1}",
    "c.li": "addi {0},zero,{1}",
    "c.mv": "add {0},zero,{1}",
    "c.j": "jal zero,{0}",
    "c.jal": "jal ra,{0}",
    "c.jr": "jalr zero,0({0})",
    "c.jalr": "jalr ra,0({0})",
    "c.beqz": "beq {0},zero,{1}",
    "c.bnez": "bne {0},zero,{1}",
    "c.ebreak": "ebreak",
    "c.unimp": "unimp",
}


def is_hint(name, operands):
    return (
        name.endswith("64")
        or (name == "c.addi" and (operands[0] == "zero") != (operands[1] == "0"))
        or (name in ("c.li", "c.lui", "c.mv", "c.add", "c.slli") and operands[0] == "zero")
    )


@pytest.fixture(scope="module")
def reference(tmp_path_factory):
    """{halfword: (word, is a HINT)} as objdump reads it and GNU as writes it again. objdump also
    takes a few reserved ones, so those that LLVM rejects are left out."""
    path = tmp_path_factory.mktemp("halves") / "all.bin"
    path.write_bytes(struct.pack(f"<{len(HALVES)}H", *HALVES))
    llvm = run(
        "llvm-mc-22",
        "--disassemble",
        "-triple=riscv32",
        "-mattr=+c,+f,+d",
        status=None,
        input="".join(f"[{half & 255} {half >> 8}]\n" for half in HALVES),
    )
    rejected = {
        HALVES[int(line) - 1] for line in re.findall(r":(\d+):\d+: warning: invalid", llvm.stderr)
    }
    dump = cross("objdump", "-D", "-b", "binary", "-m", "riscv:rv32", "-M", "no-aliases", path)
    known, source = [], []
    for address, digits, name, rest in re.findall(
        r"(?m)^ *(\w+):\t(\w+) +\t(c\.\w+)\t?(\S*)", dump
    ):
        operands = rest.split(",")
        if name in ("c.j", "c.jal", "c.beqz", "c.bnez"):
            distance = (int(operands[-1], 16) - int(address, 16) + 4096) % 8192 - 4096
            operands[-1] = f".{distance:+}"
        if int(digits, 16) not in rejected:
            known.append((int(digits, 16), is_hint(name, operands)))
            source.append(DEFINITIONS[name].format(*operands))
    words = to_hex(assemble("\n".join(source), march="rv32ifd"))
    assert len(words) == len(known) > 40000
    return {half: (int(word, 16), hint) for (half, hint), word in zip(known, words)}


def test_every_halfword_expands_or_is_rejected_as_the_references_say(reference):
    ours = dict(
        [int(field, 16) for field in line.split()]
        for line in run(ENCODINGS, "expand").stdout.splitlines()
    )
    assert len(ours) == 49152
    assert [f"{half:04x}" for half in HALVES if ours[half] != reference.get(half, [0])[0]] == []


def test_a_reserved_halfword_is_an_error_naming_its_line():
    done = halfword("expand", "-", "-o", "-", input="0505\n6101\n", status=1)
    assert ":2: this halfword is reserved" in done.stderr and done.stdout == ""


def test_a_word_compresses_exactly_when_a_halfword_has_its_effect(reference, tmp_path):
    table = tmp_path / "table"
    table.write_bytes(
        b"".join(struct.pack("<II", *reference.get(half, (0, 0))) for half in range(1 << 16))
    )
    report = run(ENCODINGS, "sweep", table, 1 if WHOLE else 37, timeout=3000).stdout
    words, compressed = map(int, re.findall(r"\d+", report))
    assert (words == 1 << 30 or not WHOLE) and compressed > 10000


ASSEMBLERS = {
    "gnu": [CROSS + "as", "-march=rv32ifdc", "-mabi=ilp32", "-mno-relax"],
    "llvm": ["llvm-mc-22", "-triple=riscv32", "-mattr=+c,+f,+d", "-filetype=obj"],
}


@pytest.mark.parametrize("part", range(PARTS or 1))
@pytest.mark.parametrize("assembler", ASSEMBLERS)
def test_no_assembler_compresses_more(assembler, part, tmp_path):
    source = run(ENCODINGS, "source", part, PARTS, text=False).stdout
    run(*ASSEMBLERS[assembler], "-o", tmp_path / "a.o", input=source, text=False, timeout=600)
    cross("ld", "-m", "elf32lriscv", "-e0", "--no-relax", "a.o", "-o", "a.elf", cwd=tmp_path)
    cross("objcopy", "-O", "binary", "-j", ".text", "a.elf", "a.bin", cwd=tmp_path)
    with open(tmp_path / "a.bin") as code:
        report = run(ENCODINGS, "compare", part, PARTS, stdin=code).stdout
    assert int(report.split()[0]) > 0
    for path in list(tmp_path.iterdir()):
        path.unlink()


COURSE = [
    ("add t0,t0,t6", "c.add t0,t6"),
    ("add t0,x0,t6", "c.mv t0,t6"),
    ("jalr x0,0(t1)", "c.jr t1"),
    ("jalr x1,0(t1)", "c.jalr t1"),
    ("addi t0,x0,-32", "c.li t0,-32"),
    ("addi t0,x0,0", "c.li t0,0"),
    ("lui t0,31", "c.lui t0,31"),
    ("lui t0,0xfffe0", "c.lui t0,0xfffe0"),
    ("addi sp,sp,16", "c.addi sp,16"),
    ("slli t0,t0,0", "c.slli64 t0"),
    ("srli a0,a0,0", "c.srli64 a0"),
    ("srai a0,a0,31", "c.srai a0,31"),
    ("andi a0,a0,0", "c.andi a0,0"),
    ("lw a0,124(a5)", "c.lw a0,124(a5)"),
    ("sw s0,0(s1)", "c.sw s0,0(s1)"),
    *[(f"{name} a0,a0,s0", f"c.{name} a0,s0") for name in ("and", "or", "xor", "sub")],
    ("beq a0,x0,.", "c.beqz a0,."),
    ("bne a0,x0,.", "c.bnez a0,."),
    ("jal x0,.", "c.j ."),
    ("jal x1,.", "c.jal ."),
]
NOT_COURSE = [
    "addi a0,a1,0",
    "addi a0,a0,0",
    "nop",
    "add a0,a1,a0",
    "add a0,x0,x0",
    "add a0,a0,x0",
    "beq x0,a0,.",
    "lw a0,0(sp)",
    "sw a0,0(sp)",
    "addi sp,sp,-64",
    "addi a0,sp,4",
    "lui sp,1",
    "lui a0,0",
    "mul a0,a0,a1",
    "ebreak",
    "and a0,a1,a0",
    "lw a0,128(a5)",
    "jalr x0,0(x0)",
]


def test_the_course_profile_takes_its_21_spellings_and_no_others():
    kept = to_hex(assemble("\n".join(NOT_COURSE)))
    long, short = ("\n".join(column) for column in zip(*COURSE))
    assert (
        translate(to_hex(assemble(long)) + kept, "--profile", "course")
        == to_hex(assemble(short, march="rv32imc"))[: len(COURSE)] + kept
    )
