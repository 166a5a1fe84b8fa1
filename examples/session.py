#!/usr/bin/env python3
"""Holds a session with Halfword's text console, and compresses a listing on the chip.

    session.py /dev/ttyUSB1 [LISTING]
    session.py socket://localhost:5555 [LISTING]
"""

import codecs
import sys
from pathlib import Path

import serial

PROMPT = b"\n> "
SAMPLE = b"00041463\n00150513\n00008067"  # bnez s0, +8; addi a0, a0, 1; ret


def read_until(port: serial.Serial, ending: bytes, seconds: float = 10) -> str:
    port.timeout = seconds
    seen: bytes = port.read_until(ending)
    if not seen.endswith(ending):
        sys.exit(f"{port.name}: no answer from Halfword's console")
    return seen.removesuffix(ending).decode(errors="replace").replace("\r", "")


def read_listing(path: str) -> bytes:
    """As UTF-8: the bytes C0 and C1 of another encoding would start a frame."""
    data = Path(path).read_bytes()
    is_utf16 = data.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE))
    return data.decode("utf-16" if is_utf16 else "utf-8", errors="replace").encode()


def main(url: str, listing: bytes) -> None:
    with serial.serial_for_url(url, baudrate=115200) as port:
        # Enter ends a session that a killed host left open, and Ctrl-C an unfinished listing.
        port.write(b"\r\r\r\x03compress\rinfo\r")
        read_until(port, b"> info\r\n")
        print(read_until(port, PROMPT), file=sys.stderr)

        port.write(listing + b"\nend\n")
        echo = read_until(port, b"\n# result\r\n", 60)
        result = read_until(port, PROMPT, 60)
    # The console takes words before the first instruction for commands.
    if "\nerror: " in echo:
        result = "error: the listing starts with a line that is not an instruction"
    if result.startswith("error"):
        sys.exit(result)
    print(result)


if __name__ == "__main__":
    if len(sys.argv) not in (2, 3) or sys.argv[1].startswith("-"):
        sys.exit(__doc__)
    try:
        main(sys.argv[1], read_listing(sys.argv[2]) if sys.argv[2:] else SAMPLE)
    except OSError as error:
        sys.exit(str(error))
