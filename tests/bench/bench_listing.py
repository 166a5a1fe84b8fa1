"""Listings on the host."""

import tempfile
from pathlib import Path

from support import samples
from support.tools import BUILD, HALFWORD, TRANSLATOR, as_text, to_bits, to_bytes

SPELLINGS = {
    "bits": lambda lines: as_text(to_bits(lines)).encode(),
    "hex": lambda lines: as_text(lines).encode(),
    "bin": to_bytes,
}


def run(report):
    report.section("Listings on the host, beside `dd bs=1M conv=fsync` of the input")
    with tempfile.TemporaryDirectory(dir=BUILD) as folder:
        source, result = Path(folder, "in"), Path(folder, "out")
        compress = [HALFWORD, "compress", source, "-o", result]

        def beside_dd(name, command, goal=""):
            copy = ["dd", f"if={source}", f"of={folder}/copy", "conv=fsync"]
            ours, plain, blocks = report.seconds(command, copy, [*copy, "bs=1M"])
            report.figure(
                name,
                f"{ours * 1e3:.1f} ms, {ours / blocks:.2f} x dd; "
                f"{ours / plain:.2f} x dd with its default blocks",
                goal,
            )

        for name, spell in SPELLINGS.items():
            source.write_bytes(spell(samples.real_code(1_000_000)))
            beside_dd(
                f"a million words, {name}",
                [*compress, "--from", name],
                "at most 2" * (name == "bits"),
            )
        source.write_bytes(SPELLINGS["bits"](samples.real_code(1_000_000)))
        beside_dd("a million words, translator", [TRANSLATOR, source, result])
        source.write_bytes(source.read_bytes().replace(b"\n", b"\t# note\r\n"))
        beside_dd("a million words, bits with comments", compress)
        source.write_bytes(SPELLINGS["bits"](samples.real_code(100)))
        beside_dd("100 words, bits", compress)

        report.section("Ten times the input")
        for name, make, count in [
            ("1 and 10 million words", samples.real_code, 1_000_000),
            ("chains of 1,000 and 10,000 branches", samples.chain, 1000),
            ("the same, backward", lambda n: samples.chain(n, True), 1000),
        ]:
            costs = []
            for size in (count, 10 * count):
                source.write_bytes(SPELLINGS["hex"](make(size)))
                costs.append((report.seconds(compress, runs=3)[0], report.peak_bytes(compress)))
            report.figure(
                name,
                f"{costs[1][0] / costs[0][0]:.1f} x the time, "
                f"{costs[1][1] / costs[0][1]:.1f} x the memory",
            )
