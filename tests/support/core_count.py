"""The instructions that the firmware's build of the core retires for a listing."""

import collections
import struct
import subprocess
import tempfile

from support.tools import BUILD, QEMU_VIRT, to_bytes

Counts = collections.namedtuple("Counts", "status scan translate size steps")
ARENA_END = 0x84100000


def count_core(lines):
    with tempfile.NamedTemporaryFile() as words:
        words.write(struct.pack("<I", len(lines)) + to_bytes(lines))
        words.flush()
        command = [*QEMU_VIRT, "-kernel", BUILD / "tests" / "count_core.elf",
                   "-device", f"loader,file={words.name},addr={ARENA_END},force-raw=on"]
        with subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE) as qemu:
            answer = qemu.stdout.read(20)
            qemu.kill()
    return Counts(*struct.unpack("<5I", answer))
