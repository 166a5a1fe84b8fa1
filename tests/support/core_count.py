"""The instructions that the firmware's build of the core retires for a listing."""

import collections
import struct
import subprocess
import tempfile

from support.tools import BUILD, to_bytes

Counts = collections.namedtuple("Counts", "status scan translate size steps")
ARENA_END = 0x84100000


def count_core(lines):
    with tempfile.NamedTemporaryFile() as words:
        words.write(struct.pack("<I", len(lines)) + to_bytes(lines))
        words.flush()
        with subprocess.Popen(
            [
                "qemu-system-riscv32",
                "-M",
                "virt",
                "-bios",
                "none",
                "-nodefaults",
                "-display",
                "none",
                "-icount",
                "shift=0",
                "-serial",
                "stdio",
                "-kernel",
                BUILD / "tests" / "count_core.elf",
                "-device",
                f"loader,file={words.name},addr={ARENA_END},force-raw=on",
            ],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
        ) as qemu:
            answer = qemu.stdout.read(20)
            qemu.kill()
    return Counts(*struct.unpack("<5I", answer))
