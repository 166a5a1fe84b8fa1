#!/usr/bin/env python3
"""Holds a session with Halfword's text console, and compresses a listing on the chip.

    session.py /dev/ttyUSB1 [LISTING]
    session.py socket://localhost:5555 [LISTING]
"""

import sys
from pathlib import Path

import serial

PROMPT = b"\n> "
SAMPLE = "00041463\n00150513\n00008067"  # bnez s0, +8; addi a0, a0, 1; ret


def read_until(port: serial.Serial, ending: bytes) -> str:
    seen = b""
    while not seen.endswith(ending):
        byte = port.read(1)
        if not byte:
            sys.exit(f"{port.name}: no answer from the board")
        seen += byte
    return seen.removesuffix(ending).decode(errors="replace").replace("\r", "")


def main(url: str, listing: str) -> int:
    with serial.serial_for_url(url, baudrate=115200, timeout=10) as port:
        # Enter ends a session that a killed host left open, and Ctrl-C an unfinished listing.
        port.write(b"\r\r\r\x03compress\rinfo\r")
        read_until(port, b"> info\r\n")
        print(read_until(port, PROMPT), file=sys.stderr)

        port.write(listing.encode() + b"\nend\n")
        read_until(port, b"\n# result\r\n")
        result = read_until(port, PROMPT)
    print(result)
    return 1 if result.startswith("error") else 0


if __name__ == "__main__":
    if len(sys.argv) not in (2, 3):
        sys.exit(__doc__)
    try:
        sys.exit(main(sys.argv[1], Path(sys.argv[2]).read_text() if sys.argv[2:] else SAMPLE))
    except OSError as error:
        sys.exit(str(error))
