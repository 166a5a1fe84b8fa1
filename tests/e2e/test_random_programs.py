"""Random programs end in the same state on QEMU before and after translation."""

import os
import random

import pytest

from support.tools import QEMU_VIRT, assemble, cross, run, to_bytes, to_hex, translate

# sp and s1 point at memory, s2 counts down the loops, and ra and t0 may hold code addresses.
VALUES = [
    "zero",
    "gp",
    "tp",
    "t1",
    "t2",
    "s0",
    "a0",
    "a1",
    "a2",
    "a3",
    "a4",
    "a5",
    "a6",
    "s3",
    "t6",
]
PRIME = ["s0", "a0", "a1", "a2", "a3", "a4", "a5"]
OPERATIONS = ["add", "sub", "and", "or", "xor", "sll", "sra", "slt", "sltu", "mul"]
WITH_IMMEDIATE = ["addi", "addi", "andi", "ori", "xori", "slti", "sltiu"]
PROGRAMS_PER_RUN = 6


class Generator:
    def __init__(self, seed):
        self.random = random.Random(seed)
        self.labels = 0

    def label(self):
        self.labels += 1
        return f"L{self.labels}"

    def plain(self):
        pick = self.random.choice
        rd = pick(pick([PRIME, VALUES]))
        rs1, rs2 = pick([rd, rd, "zero", pick(VALUES)]), pick(
            [rd, "zero", pick(PRIME), pick(VALUES)]
        )
        imm = pick([0, 1, -1, 31, 32, -32, -33, self.random.randrange(-2048, 2048)])
        place = f"{pick([0, 4, 124, 128, 252, 256])}({pick(['sp', 's1'])})"
        return pick(
            [
                f"{pick(OPERATIONS)} {rd},{rs1},{rs2}",
                f"{pick(WITH_IMMEDIATE)} {rd},{rs1},{imm}",
                f"{pick(['slli', 'srli', 'srai'])} {rd},{rs1},{imm % 32}",
                f"lui {rd},{imm % (1 << 20)}",
                f"lw {rd},{place}",
                f"sw {rs2},{place}",
                f"addi {rd},sp,{pick([0, 4, 1020, 1024])}",
                # A wrong path shows in s4 even when other registers have collapsed to 0.
                f"addi s4,s4,{self.random.randrange(1, 32)}",
                f"add s4,s4,{rs2}",
                f"add {rd},{rd},s4",
            ]
        )

    def filler(self):
        """Halfwords that put a jump over them at, just inside or just past a short form's reach."""
        count = self.random.choice([128, 128, 128, 1024]) + self.random.randrange(-4, 2)
        return [f"addi s4,s4,{self.random.randrange(1, 32)}" for _ in range(count)]

    def block(self, functions):
        here, there, pick = self.label(), self.label(), self.random.choice
        body = pick(
            [self.filler, lambda: [self.plain() for _ in range(self.random.randrange(150))]]
        )()
        condition = pick(
            [
                f"beq {pick(PRIME)},zero",
                f"bne zero,{pick(PRIME)}",
                f"bne {pick(PRIME)},zero",
                f"blt {pick(VALUES)},{pick(VALUES)}",
            ]
        )
        if len(body) > 900:
            return pick(
                [
                    [f"j {there}", *body, f"{there}:"],
                    [
                        f"li s2,2\n{here}: addi s2,s2,-1\nbeqz s2,{there}x",
                        f"j {here}x",
                        f"{there}x: j {there}\n{here}x:",
                        *body[4:],
                        f"j {here}\n{there}:",
                    ],
                ]
            )
        return pick(
            [
                [f"{condition},{there}", *body, f"{there}:"],
                [
                    f"{condition},{here}",
                    f"{condition},{there}",
                    *body[2:],
                    f"{here}: nop\n{there}:",
                ],
                [f"li s2,3\n{here}:", *body, f"addi s2,s2,-1\nmv a5,s2\nbnez a5,{here}"],
                [pick(["jal {}", "call {}", "la t0,{}\njalr t0"]).format(pick(functions)), *body],
            ]
        )

    def program(self):
        functions = [self.label() for _ in range(4)]
        lines = ["mv s5,ra"]
        for function in functions:
            after = self.label()
            lines += [line for _ in range(5) for line in self.block(functions)]
            lines += [
                f"j {after}\n{function}:",
                *(self.plain() for _ in range(9)),
                f"ret\n{after}:",
            ]
        return "\n".join([*lines, "li t0,0\nmv ra,s5\nli s5,0\nret"])


HARNESS = r"""
    .macro run file
    li sp, 0x80400000
    addi s1, sp, 512
    mv t0, sp
    li t1, 1024
1:  mul t2, t1, t1
    sw t2, 0(t0)
    addi t0, t0, 4
    addi t1, t1, -4
    bnez t1, 1b
    .irp n, 3,4,5,6,7,8,10,11,12,13,14,15,16,17,18,19,20,21,22,23,24,25,26,27,28,29,30,31
    li x\n, \n * 0x01234567
    .endr
    jal 2f
    .irp n, 2,3,4,5,6,7,8,9,10,11,12,13,14,15,16,17,18,19,20,21,22,23,24,25,26,27,28,29,30,31
    sw x\n, 1024 + 4 * \n(sp)
    .endr
    li t1, 0x10000000
    addi t2, sp, 1152
1:  lbu t0, 0(sp)
    sb t0, 0(t1)
    addi sp, sp, 1
    bne sp, t2, 1b
    j 3f
2:  .incbin "\file"
    .balign 4
3:
    .endm
    .option norvc
    la t0, stop
    csrw mtvec, t0
{runs}
    .option rvc
    .balign 4
stop:
    li t0, 0x100000
    li t1, 0x5555
    sw t1, 0(t0)
"""


def final_states(versions, folder):
    for number, lines in enumerate(versions):
        code = to_bytes(lines)
        (folder / f"{number}.bin").write_bytes(code + bytes(len(code) % 4))
    runs = "\n".join(f'run "{number}.bin"' for number in range(len(versions)))
    cross(
        "gcc",
        "-march=rv32im",
        "-misa-spec=2.2",
        "-mabi=ilp32",
        "-mno-relax",
        "-nostdlib",
        "-Wl,-Ttext=0x80000000,-e0x80000000,--nmagic",
        "-xassembler",
        "-",
        "-o",
        "all.elf",
        input=HARNESS.replace("{runs}", runs),
        cwd=folder,
    )
    output = run(*QEMU_VIRT, "-kernel", folder / "all.elf", text=False).stdout
    assert len(output) == 1152 * len(versions)
    return [output[start : start + 1152] for start in range(0, len(output), 1152)]


@pytest.mark.parametrize("seed", range(int(os.environ.get("RANDOM_RUNS", 4))))
def test_same_final_state(seed, tmp_path):
    versions = []
    for number in range(PROGRAMS_PER_RUN):
        source = Generator(seed * PROGRAMS_PER_RUN + number).program()
        original = to_hex(assemble(source))
        full = translate(original)
        assert len(to_bytes(full)) <= len(assemble(source, "rv32imc")) + 4 * source.count("la t0")
        versions += [
            original,
            full,
            translate(original, "--profile", "course"),
            translate(full, command="expand"),
        ]
    assert translate(versions[0], "--on", "qemu") == versions[1]
    states = final_states(versions, tmp_path)
    assert len(set(states)) == PROGRAMS_PER_RUN
    assert states == [state for state in states[::4] for _ in range(4)]
