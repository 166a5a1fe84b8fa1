"""ELF files: speed beside GNU as, growth with size, and code size beside recompiling."""

import math
import re
import tempfile
from pathlib import Path

from support import corpus
from support.tools import BUILD, CROSS, HALFWORD, cross, halfword

FUNCTIONS = 2000


def small_functions():
    """The assembly of the corpus's functions that are about as large as the goal's average."""
    found = []
    for source in sorted(corpus.SOURCES.glob("*.c")):
        assembly = corpus.compile_source(source, opt="-O2", flags=["-S", "-fno-inline"]).read_text()
        for name, body in re.findall(r"\t\.type\t(\S+), @function\n\1:\n(.*?)\t\.size\t\1,",
                                     assembly, re.S):
            if ".section" not in body and 4 <= len(re.findall(r"^\t\w", body, re.M)) <= 80:
                found.append(body)
    return found


def write_object_source(path, bodies, count):
    with open(path, "w") as out:
        for index in range(count):
            body = re.sub(r"\.L(\d+)", rf".L{index}_\1", bodies[index % len(bodies)])
            body = re.sub(r"\.L(?=[A-Z])", "constant", body)
            out.write(f'\t.section .text.f{index},"ax",@progbits\n\t.globl f{index}\n'
                      f"\t.type f{index}, @function\nf{index}:\n{body}"
                      f"\t.size f{index}, .-f{index}\n")


def write_chain(path, count):
    """Each branch that grows takes the one before it out of reach."""
    add = "addi a1, a1, 1\n"
    path.write_text("".join(f"beqz a0, .L{i + 1}\n{add * 40}.L{i}:\n{add * 45}"
                            for i in range(count)) + f"{add * 42}.L{count}: ret\n")


def assembler(source, march):
    return [CROSS + "as", f"-march={march}", "-mabi=ilp32", source, "-o", source.with_suffix(".o")]


def measure_speed(report, folder):
    source, result = folder / "code.s", folder / "result"
    plain = folder / "plain.o"
    compress = [HALFWORD, "compress", plain, "-o", result]
    bodies = small_functions()

    def prepare():
        cross("as", "-march=rv32im", "-mabi=ilp32", source, "-o", plain)

    report.section("An object, beside GNU as assembling the same code with C")
    costs = []
    for scale in (1, 10):
        write_object_source(source, bodies, scale * FUNCTIONS)
        prepare()
        ours, peer = report.seconds(compress, assembler(source, "rv32imc"), runs=20 // scale + 1)
        costs.append((ours, report.peak_bytes(compress)))
        report.figure(f"{corpus.code_size(plain) // 1000} KB in {scale * FUNCTIONS:,} sections",
                      f"{ours * 1e3:.1f} ms, {peer / ours:.1f} x as fast",
                      "at least 5; the goal is 10" * (scale == 1))
    report.figure("ten times the object", growth(costs))

    costs = []
    for count in (1000, 10_000):
        write_chain(source, count)
        prepare()
        costs.append((report.seconds(compress)[0], report.peak_bytes(compress)))
    report.figure("chains of 1,000 and 10,000 branches", growth(costs))

    report.section("Other ELF files")
    costs = []
    for copies in (1, 10):
        command = [HALFWORD, "compress", corpus.combined(copies), "-o", result]
        costs.append((report.seconds(command)[0], report.peak_bytes(command)))
    report.figure(f"an executable with {corpus.code_size(corpus.combined(1)) // 1000} KB of code",
                  f"{costs[0][0] * 1e3:.1f} ms")
    report.figure("ten times the executable", growth(costs))
    library = corpus.library_folder("picolibc") / "libc.a"
    ours, peer = report.seconds([HALFWORD, "compress", library, "-o", result],
                                [CROSS + "objcopy", library, result], runs=3)
    report.figure("picolibc's libc.a, with its DWARF",
                  f"{ours * 1e3:.0f} ms, {ours / peer:.2f} x objcopy")


def growth(costs):
    (time, memory), (large_time, large_memory) = costs
    return f"{large_time / time:.1f} x the time, {large_memory / memory:.1f} x the memory"


def measure_size(report, folder):
    report.section("compress with no passes, in geometric mean over the corpus at gcc -Os")
    ours, peers = [], []
    for name in corpus.PROGRAMS:
        plain, recompiled = corpus.build(name), corpus.build(name, march="rv32imc")
        halfword("compress", plain, "-o", folder / "result")
        code, image = corpus.code_size(plain), corpus.image_size(plain)
        ours.append(1 - (image - corpus.image_size(folder / "result")) / code)
        peers.append(1 - (image - corpus.image_size(recompiled)) / code)
    for name, shares in (("compressed", ours), ("recompiled for C", peers)):
        report.figure(f"code, {name}, by the bytes that the image loses",
                      f"{math.prod(shares) ** (1 / len(shares)):.4f} of rv32im")


def run(report):
    with tempfile.TemporaryDirectory(dir=BUILD) as folder:
        measure_speed(report, Path(folder))
        measure_size(report, Path(folder))
