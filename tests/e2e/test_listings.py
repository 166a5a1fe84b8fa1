"""Listing formats, bad input, and what the commands print."""

import os
import re
import resource
import signal
import subprocess
from pathlib import Path

import pytest

from support import samples
from support.tools import (
    HALFWORD,
    ROOT,
    TRANSLATOR,
    as_text,
    assemble,
    cross,
    halfword,
    make,
    run,
    to_bits,
    to_bytes,
    to_hex,
    translate,
)

WORDS = ["00041463", "00150513", "02b50533", "00008067"]
RESULT = ["e011", "0505", "02b50533", "8082"]

HABITS = {
    "crlf": lambda lines: "\r\n".join(lines).encode() + b"\r\n",
    "cr": lambda lines: "\r".join(lines).encode(),
    "no final newline": lambda lines: "\n".join(lines).encode(),
    "bom": lambda lines: as_text(lines).encode("utf-8-sig"),
    "utf-16": lambda lines: as_text(lines).encode("utf-16"),
    "tabs and blank lines": lambda lines: "".join(
        f"\n  {line}\t\t\n \n" for line in lines
    ).encode(),
    "comments": lambda lines: (
        "# à faire\n" + "".join(f"{line} // x # y\n" for line in lines)
    ).encode("latin-1"),
    "spaced": lambda lines: as_text(
        f"{line[:4]} {line[4:7]}_{line[7:]}" for line in lines
    ).encode(),
    "no-break spaces": lambda lines: as_text(f"\xa0{line}\xa0" for line in lines).encode(),
    "upper case": lambda lines: as_text(lines).upper().encode(),
}


@pytest.mark.parametrize("habit", HABITS)
@pytest.mark.parametrize("spell", [list, to_bits], ids=["hex", "bits"])
def test_ordinary_habits_give_the_clean_result(habit, spell):
    done = halfword("compress", "-", "-o", "-", input=HABITS[habit](spell(WORDS)), text=False)
    assert done.stdout.decode() == as_text(spell(RESULT))


def test_prefixes_and_partly_compressed_input():
    assert translate(["0x00041363", "0X0505", "02b50533", "0x8082"]) == RESULT


def test_an_empty_listing_gives_an_empty_one():
    assert translate(["# nothing"]) == translate([], "--on", "qemu") == []


def test_formats_convert():
    raw = halfword("compress", "--from", "bin", "-", "-o", "-", input=to_bytes(WORDS), text=False)
    assert raw.stdout == to_bytes(RESULT)
    assert translate(WORDS, "--to", "bits") == to_bits(RESULT)
    assert (
        halfword(
            "expand", "--from", "bin", "--to", "hex", "-", "-o", "-", input=raw.stdout, text=False
        )
        .stdout.decode()
        .split()
        == WORDS
    )


@pytest.mark.parametrize(
    "content, message",
    [
        (
            b"00150513\n\n0015051\n",
            ":3: a line of a hex listing has 8 or 4 hex digits, and this one has 7",
        ),
        (b"00150513\r\n0015g513\r\n", ":2: 'g' in column 5 is not a hex digit"),
        (b"0" * 30 + b"11\n" + b"0" * 29 + b"211\n", ":2: '2' in column 30 is not a binary digit"),
        (b"00150510\n", ":1: not an instruction"),
        (b"0513\n", ":1: half of an instruction"),
        (b"13 05 15 03\n", ":1: separate bytes could be in either order"),
        (b"main:\n  addi a0, a0, 1\n", "assembly source"),
        (b"# sum\nadd a0,a0,a1\n", ":2: this is assembly source"),
        (b".text\n", "assembly source"),
        (b"ADDI A0,A0,1\n", "assembly source"),
        (b"00000000 <main>:\n", "a disassembly"),
        (b"0x00400000  0x00150513  addi x10,x10,1\n", "a disassembly"),
        (b"00150513 00008067\n", "one instruction a line"),
        (b"00000000 00010101 00000101 0001001\n", "this one has 31"),
        (b":020000042040 9A\n".replace(b" ", b""), "Intel HEX, a flash image"),
        (b"S00600004844521B\n", "S-record file, a flash image"),
        (to_bytes(WORDS) * 9, "raw code needs --from bin"),
    ],
)
def test_a_bad_line_is_named_and_the_output_is_untouched(content, message, tmp_path):
    source, output = tmp_path / "in.s", tmp_path / "out.s"
    source.write_bytes(content)
    output.write_text("precious")
    error = halfword("compress", source, "-o", output, status=1).stderr
    assert f"{source}:" in error and message in error
    assert output.read_text() == "precious" and len(list(tmp_path.iterdir())) == 2


def test_a_raw_flash_image_is_refused(tmp_path):
    image = tmp_path / "flash.bin"
    cross("objcopy", "-O", "binary", HALFWORD.parents[1] / "firmware/hifive1.elf", image)
    assert "flash image" in halfword("compress", "--from", "bin", image, "-o", "-", status=1).stderr


@pytest.mark.parametrize(
    "arguments",
    [
        [],
        ["shrink"],
        ["compress"],
        ["compress", "a"],
        ["compress", "a", "b", "-o", "c"],
        ["compress", "--profile", "best", "a", "-o", "b"],
        ["compress", "-O2", "a", "-o", "b"],
        ["compress", "--max-size", "-1", "a", "-o", "b"],
        ["compress", "--wrong"],
        ["compress", "a", "-o"],
        ["expand", "-Oz", "a", "-o", "b"],
        ["expand", "--profile", "course", "a", "-o", "b"],
        ["explain", "--max-size", "4", "a"],
        ["flash"],
        ["flash", "--board", "virt"],
        ["console", "x"],
    ],
)
def test_wrong_usage_is_status_2(arguments):
    done = halfword(*arguments, status=2)
    assert done.stdout == "" and "--help" in done.stderr


def test_every_command_has_help_with_an_example():
    commands = re.findall(r"(?m)^  (\w+) ", halfword("--help").stdout)
    assert set(commands) == {"compress", "expand", "explain", "lab", "run", "console", "flash"}
    manual = (ROOT / "docs/halfword.1").read_text().replace("\\-", "-")
    for command in commands:
        text = halfword(command, "--help").stdout
        assert re.search(rf"(?is)example.*halfword {command}", text)
        assert [
            option
            for option in re.findall(r"--[a-z-]+", text)
            if option not in manual + "--emit-relocs"
        ] == []
    assert re.fullmatch(r"halfword \d+\.\d+\.\d+\n", halfword("--version").stdout)
    assert "example: translator" in run(TRANSLATOR, "--help").stdout


def test_the_summary_is_one_line():
    assert (
        halfword("compress", "-", "-o", "-", input=as_text(WORDS)).stderr
        == "standard input: 4 instructions, 3 of them 16-bit; 16 -> 10 bytes (62.5%)\n"
    )


EXPLANATIONS = {
    "addi a0,a0,1": "c.addi",
    "lw a6,0(a0)": "a6 is not one of x8–x15",
    "and a0,a6,a0": "a6 is not one of x8–x15",
    "beq zero,t0,.+0": "t0 is not one of x8–x15",
    "sw t1,0(a0)": "t1 is not one of x8–x15",
    "addi a0,a0,32": "32 is outside c.addi's range, -32 to 31",
    "lw a0,2(a1)": "c.lw needs a multiple of 4, not 2",
    "add a0,a1,a2": "c.add needs a0 to be the first",
    "beq a0,a1,.+0": "compares only with zero",
    "jal t0,.+0": "links only through ra, not t0",
    "lui sp,0x1": "c.lui cannot name sp",
    "mul a0,a0,a1": "no 16-bit form",
    "ebreak": "trap handler",
    "addi zero,a0,1": "HINT",
    "jal zero,.+8000": "bytes away, and c.j reaches -2048 to 2046",
}


def test_explain_gives_each_instruction_its_result_and_reason():
    words = to_hex(assemble("\n".join(EXPLANATIONS)))
    rows = halfword("explain", "-", input="\n" + as_text(words)).stdout.splitlines()[1:]
    assert len(rows) == len(words)
    for number, (row, word, result, text) in enumerate(
        zip(rows, words, translate(words), EXPLANATIONS)
    ):
        assert row.split()[:2] == [str(number + 2), word]
        assert text in row and result in row and EXPLANATIONS[text] in row


def test_the_output_may_be_the_input_and_keeps_its_mode_and_link(tmp_path):
    file, link = tmp_path / "a $(b) 'c'", tmp_path / "link"
    file.write_text(as_text(WORDS))
    file.chmod(0o640)
    link.symlink_to(file)
    halfword("compress", link, "-o", link)
    assert (
        link.is_symlink()
        and file.read_text() == as_text(RESULT)
        and file.stat().st_mode & 0o777 == 0o640
    )


@pytest.mark.parametrize(
    "command", [[HALFWORD, "compress", "in", "-o", "out"], [TRANSLATOR, "in", "out"]]
)
def test_a_write_that_fails_half_way_loses_nothing(command, tmp_path):
    (tmp_path / "in").write_text(as_text(to_bits(WORDS) * 5000))
    (tmp_path / "out").write_text("precious")

    def limit():
        resource.setrlimit(resource.RLIMIT_FSIZE, (4096, 4096))

    assert "out: " in run(*command, cwd=tmp_path, preexec_fn=limit, status=1).stderr
    assert (tmp_path / "out").read_text() == "precious" and len(list(tmp_path.iterdir())) == 2


@pytest.mark.parametrize(
    "output, message",
    [("/dev/full", "No space left"), ("missing/out", "No such file"), (".", "Is a directory")],
)
def test_an_unwritable_output_says_why(output, message, tmp_path):
    assert (
        message
        in halfword(
            "compress", "-", "-o", output, input=as_text(WORDS), status=1, cwd=tmp_path
        ).stderr
    )


@pytest.mark.parametrize("output, stream", [("/dev/stderr", 2), ("/dev/fd/1", 1), ("/dev/fd/7", 7)])
def test_an_open_stream_is_written_and_not_replaced(output, stream, tmp_path):
    (tmp_path / "log").write_text("precious\n")
    script = f'"$0" compress - -o {output} {stream}>>log'
    run("sh", "-c", script, HALFWORD, input=as_text(WORDS), cwd=tmp_path)
    assert (tmp_path / "log").read_text().startswith(as_text(["precious", *RESULT]))


@pytest.mark.parametrize("rest", ["--on qemu - -o - >&-", "--help >/dev/full"])
def test_an_unusable_standard_output_is_an_error(rest):
    done = run("sh", "-c", f'"$0" compress {rest}', HALFWORD, input=as_text(WORDS), status=1)
    assert "standard output: " in done.stderr


def test_a_kill_in_mid_write_leaves_the_old_file_and_no_litter(tmp_path):
    (tmp_path / "in").write_bytes(as_text(to_bits(WORDS)).encode() * 1_000_000)
    (tmp_path / "out").write_text("precious")
    process = subprocess.Popen([HALFWORD, "compress", "in", "-o", "out"], cwd=tmp_path)
    while process.poll() is None and "wchar: 0\n" in Path(f"/proc/{process.pid}/io").read_text():
        pass
    process.kill()
    killed = process.wait() == -signal.SIGKILL
    size = (tmp_path / "out").stat().st_size
    assert size == 84_000_000 or (killed and size == len("precious"))
    assert sorted(os.listdir(tmp_path)) == ["in", "out"]
    (tmp_path / "in").unlink()


def test_the_host_takes_16_million_words():
    piece = to_bytes(samples.real_code(131072))
    done = halfword(
        "compress", "--from", "bin", "-", "-o", "/dev/null", input=piece * 128, text=False
    )
    assert b"16777216 instructions" in done.stderr


def test_input_past_the_limits_is_refused_under_a_memory_cap(tmp_path):
    def cap():
        resource.setrlimit(resource.RLIMIT_AS, (400 << 20, 400 << 20))

    for size, options, message in [
        (2 << 30, [], "limit"),
        (140 << 20, ["--from", "bin"], "limit of 33554304"),
    ]:
        with open(tmp_path / "huge", "wb") as file:
            file.truncate(size)
        assert (
            message
            in halfword(
                "compress", *options, tmp_path / "huge", "-o", "-", preexec_fn=cap, status=1
            ).stderr
        )


def test_grade_scores_a_wrong_case_as_wrong(tmp_path):
    for kind, name, lines in [
        ("in", "input_1", WORDS),
        ("ref", "ref_1", RESULT),
        ("in", "input_2", WORDS),
        ("ref", "ref_2", WORDS),
    ]:
        (tmp_path / "my cases" / kind / "full").mkdir(parents=True, exist_ok=True)
        (tmp_path / "my cases" / kind / "full" / f"{name}.s").write_text(
            "\t\n".join(to_bits(lines))
        )
    report = make("grade", f"CASES={tmp_path}/my cases", status=2).stdout
    assert "Score: 1/2 on sifive_e, 1/2 through translator" in report


COURSE_CASES = ROOT.parent / "shared" / "course-cases"


@pytest.mark.skipif(not COURSE_CASES.is_dir(), reason="the course's own cases are not here")
def test_the_courses_own_cases():
    assert "11/11 on sifive_e, 11/11" in make("grade", f"CASES={COURSE_CASES}").stdout
