"""A QEMU that stays up between commands, as a real board does.

    with Board("sifive_e") as board:
        halfword("compress", "--on", board.target, ...)
"""

import json
import os
import random
import socket
import subprocess
import tempfile
from pathlib import Path

from support.tools import BUILD

# No board has atomics in use, and rev A has neither user mode nor PMP.
MACHINES = {
    "sifive_e": ["-M", "sifive_e"],
    "virt": ["-M", "virt"],
    "hifive1": ["-M", "sifive_e", "-cpu", "rv32,a=false,pmp=false,u=false,s=false,h=false"],
    "hifive1-revb": ["-M", "sifive_e,revb=true", "-cpu", "rv32,a=false"],
}


def image_of(name):
    return Path(os.environ.get("HALFWORD_FIRMWARE", BUILD / "firmware"), f"{name}.elf")


class Board:
    """RAM starts full of noise, as on a chip."""

    def __init__(self, name="sifive_e", image=None, options=("-icount", "shift=0")):
        self.noise = tempfile.NamedTemporaryFile()
        self.noise.write(random.Random(1).randbytes(16384))
        self.noise.flush()
        ram = 0x80100000 if name == "virt" else 0x80000000
        with socket.create_server(("127.0.0.1", 0)) as uart:
            self.address = uart.getsockname()
            self.process = subprocess.Popen(
                ["qemu-system-riscv32", *MACHINES[name], *options, "-nodefaults", "-display",
                 "none", "-bios", "none", "-kernel", image or image_of(name), "-qmp", "stdio",
                 "-device", f"loader,file={self.noise.name},addr={ram},force-raw=on",
                 "-chardev", f"socket,id=uart,fd={uart.fileno()},server=on,wait=off,nodelay=on",
                 "-serial", "chardev:uart"],
                pass_fds=[uart.fileno()], stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True)
        self.target = "tcp:%s:%d" % self.address
        self.ask("qmp_capabilities")

    def ask(self, command, **arguments):
        print(json.dumps({"execute": command, "arguments": arguments}), file=self.process.stdin,
              flush=True)
        while "return" not in (answer := json.loads(self.process.stdout.readline())):
            assert "error" not in answer, answer
        return answer["return"]

    def reset(self):
        self.ask("system_reset")

    def connect(self):
        """A socket on the UART. QEMU serves one at a time."""
        uart = socket.create_connection(self.address, timeout=60)
        uart.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
        return uart

    def __enter__(self):
        return self

    def __exit__(self, *_):
        self.process.kill()
        self.process.communicate()
        self.noise.close()


def read_until(uart, ending):
    seen = b""
    while not seen.endswith(ending):
        more = uart.recv(1)
        assert more, seen
        seen += more
    return seen.decode("latin-1")
