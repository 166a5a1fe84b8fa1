"""Writes small programs and runs them with `halfword run`."""
import random
import struct

from support.tools import ROOT, halfword

EXAMPLES = ROOT / "examples" / "programs"

# Routines for test programs, in the Venus dialect. `show` prints a0 on a line and keeps it.
LIBRARY = """
.text
.globl show
show:
    mv a7 a1
    mv a1 a0
    li a0 1
    ecall
    mv t6 a1
    li a1 '\\n'
    li a0 11
    ecall
    mv a0 t6
    mv a1 a7
    ret
"""


def write(folder, files):
    for name, content in files.items():
        path = folder / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(content if isinstance(content, bytes) else content.encode())


def run(folder, *arguments, stdin=""):
    return halfword("run", *arguments, cwd=folder, input=stdin, status=None, encoding="utf-8")


def run_source(folder, source, *arguments, name="main.s", stdin=""):
    write(folder, {name: source})
    return run(folder, name, *arguments, stdin=stdin)


def ecall(number, *arguments):
    """Venus text for an ecall. An argument is a number, a register or a label."""
    lines = []
    for index, argument in enumerate(arguments, 1):
        is_register = argument in ("sp", "s0", "s1", "s2", "s3")
        how = "li" if isinstance(argument, int) else "mv" if is_register else "la"
        lines.append(f"{how} a{index} {argument}")
    return "\n".join([*lines, f"li a0 {number}", "ecall\n"])


def run_steps(folder, steps, *arguments, data=""):
    """Runs (code, expected a0) pairs as one program, and asserts each value that is not None."""
    code = "".join(text + ("\n" if value is None else "\njal show\n") for text, value in steps)
    write(folder, {"library.s": LIBRARY})
    source = f".import library.s\n.data\n{data}\n.text\n{code}{ecall(10)}"
    result = run_source(folder, source, *arguments)
    wanted = [(text, str(value)) for text, value in steps if value is not None]
    assert result.returncode == 0, result.stderr
    assert list(zip([text for text, _ in wanted], result.stdout.split())) == wanted
    return result


def write_network(folder, hidden, inputs, outputs):
    """Writes random matrices for the classifier, and returns their names."""
    generator = random.Random(hidden * inputs)
    shapes = {"m0.bin": (hidden, inputs), "m1.bin": (outputs, hidden), "input.bin": (inputs, 1)}
    for name, (rows, columns) in shapes.items():
        values = [generator.randint(-128, 255) for _ in range(rows * columns)]
        (folder / name).write_bytes(struct.pack(f"<{2 + len(values)}i", rows, columns, *values))
    return list(shapes)
