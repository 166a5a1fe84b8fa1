"""Code size and executed instructions on the corpus, beside recompiling. Draws docs/size.svg."""

import resource
import statistics
import tempfile
from collections import Counter
from pathlib import Path

from support import agreement, corpus
from support.tools import ROOT, halfword, run as run_command

RECOMPILED = "gcc -Os, recompiled for C"
PEERS = {
    RECOMPILED: {},
    "the same with -msave-restore": {"flags": ["-msave-restore"]},
    "clang-19 -Oz -msave-restore": {"compiler": "clang-19", "linker": "lld-19", "opt": "-Oz",
                                    "flags": ["-msave-restore"], "link_flags": ["--relax-gp"]},
}
OURS = {"halfword compress": (), "halfword compress -Os": ("-Os",),
        "halfword compress -Oz": ("-Oz",)}
PLAIN, SMALL, SMALLEST = OURS
BASE, ON_RVC = "gcc -Os, rv32im", "-Oz on the build for C"


def measure(name):
    """The size of each build of one program, and the instructions that ours run."""
    elf = corpus.build(name)
    rvc = corpus.build(name, march="rv32imc")
    sizes = {peer: corpus.code_size(corpus.build(name, march="rv32imc", **options))
             for peer, options in PEERS.items()}
    sizes[BASE] = corpus.code_size(elf)
    results = agreement.check(elf, OURS.values())
    runs = {}
    for label, way in OURS.items():
        sizes[label], result = results[way]
        runs[label] = result.instructions / corpus.run(elf).instructions
    sizes[ON_RVC], result = agreement.check(rvc, [("-Oz",)])[("-Oz",)]
    runs[ON_RVC] = result.instructions / corpus.run(rvc).instructions
    return sizes, runs


def draw(shares):
    row, left, scale = 30, 230, 420
    height = row * len(shares) + 44
    lines = [f'<svg xmlns="http://www.w3.org/2000/svg" width="720" height="{height}" '
             'font-family="sans-serif" font-size="14" role="img">',
             '<rect width="100%" height="100%" fill="#fff"/>',
             f'<text x="10" y="22" font-weight="bold">Code size, geometric mean of '
             f'{len(corpus.PROGRAMS)} programs</text>']
    for index, (label, share) in enumerate(shares.items()):
        top, colour = 36 + row * index, "#1a7f5a" if label in OURS else "#9aa3ad"
        lines += [f'<text x="{left - 8}" y="{top + 16}" text-anchor="end">{label}</text>',
                  f'<rect x="{left}" y="{top}" width="{share * scale:.0f}" height="22" '
                  f'fill="{colour}"/>',
                  f'<text x="{left + share * scale + 6:.0f}" y="{top + 16}">{share:.3f}</text>']
    (ROOT / "docs" / "size.svg").write_text("\n".join([*lines, "</svg>", ""]))


def cpu_seconds(elf, output):
    before = resource.getrusage(resource.RUSAGE_CHILDREN)
    halfword("compress", "-Oz", elf, "-o", output)
    after = resource.getrusage(resource.RUSAGE_CHILDREN)
    return after.ru_utime + after.ru_stime - before.ru_utime - before.ru_stime


def report_speed(report):
    report.section("Processor time of compress -Oz")
    with tempfile.TemporaryDirectory() as folder:
        output, times = Path(folder, "out.elf"), []
        for copies, goal in ((1, "at most 2 s"), (10, "about ten times that")):
            elf = corpus.combined(copies)
            times.append(min(cpu_seconds(elf, output) for _ in range(3)))
            assert corpus.run(output) == corpus.run(elf)
            report.figure(f"{corpus.code_size(elf):,} bytes of code", f"{times[-1]:.2f} s", goal)


def report_passes(report, sizes):
    report.section("What each pass saves under -Oz, as a share of the size after plain compress")
    shares = Counter()
    for name in corpus.PROGRAMS:
        for step, saved in agreement.savings(corpus.build(name), "-Oz").items():
            shares[step] += saved / sizes[name][PLAIN] / len(sizes)
    for step, share in shares.most_common():
        report.figure(step, f"{share:.2%}")


def run(report):
    run_command(ROOT / "scripts" / "setup.sh", "test", "bench", timeout=None)
    sizes, runs = {}, {}
    report.section("Bytes of code: rv32im, recompiled for C, best peer, ours at -Oz; instructions")
    for name in corpus.PROGRAMS:
        size, runs[name] = sizes[name], _ = measure(name)
        size["best"] = min(size[peer] for peer in PEERS)
        columns = "".join(f"{size[label]:8}" for label in (BASE, RECOMPILED, "best", SMALLEST))
        report.figure(name, f"{columns}  {runs[name][SMALLEST]:.3f}")

    def ratio(label, base):
        return statistics.geometric_mean(size[label] / size[base] for size in sizes.values())

    report.section(f"Code size as a share of {BASE}, in geometric mean")
    shares = {label: ratio(label, BASE) for label in (BASE, *PEERS, *OURS)}
    for label, share in shares.items():
        report.figure(label, f"{share:.3f}")
    draw(shares)
    report.section("Code size beside the peers")
    for label, goal in ((PLAIN, "at most 1"), (SMALL, ""), (SMALLEST, "at most 0.90; goal 0.80"),
                        (ON_RVC, "at most 0.91")):
        report.figure(f"{label} / {RECOMPILED}", f"{ratio(label, RECOMPILED):.3f}", goal)
    report.figure(f"{SMALLEST} / each program's best peer", f"{ratio(SMALLEST, 'best'):.3f}",
                  "at most 0.96")
    report.section("Executed instructions, after / before")
    for label, goal in ((SMALL, "1"), (SMALLEST, "1.10"), (ON_RVC, "1.10")):
        mean = statistics.geometric_mean(each[label] for each in runs.values())
        report.figure(label, f"{mean:.3f}", f"at most {goal}")
    report_passes(report, sizes)
    report_speed(report)
