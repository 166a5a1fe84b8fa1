"""The text console, as a terminal or a script sees it."""

import os
import pty
import select
import subprocess
import sys
import termios

import pytest

from support import samples
from support.board import Board, image_of, read_until
from support.tools import HALFWORD, ROOT, as_text, cross, halfword, run, to_bits, translate


def results(typed):
    shown = halfword("console", input=typed).stdout
    return [part.split("\n> ")[0].splitlines() for part in shown.split("# result\n")[1:]]


def test_help_and_info():
    shown = halfword("console", "--on", "qemu:virt", input="help\n INFO \nwhat\n").stdout
    assert (
        "Type or paste a listing" in shown and "board: virt" in shown and "not a command" in shown
    )


@pytest.mark.parametrize("line_end", ["\n", "\r", "\r\n"])
def test_a_long_paste_gives_the_hosts_result(line_end):
    lines = to_bits(samples.real_code(500))
    (result,) = results(line_end.join([*lines, "end", ""]))
    assert result[:-1] == translate(lines) and result[-1].startswith("# 500 instructions")


def test_modes_editing_and_endings():
    assert [
        result[:-1]
        for result in results(
            "0001x\x7f0\x1b[D113\n\n.\ncourse\n00010113 # " + "long " * 40 + "\n\x04expand\n0505"
        )
    ] == [["810a"], ["00010113"], ["00150513"]]


@pytest.mark.parametrize(
    "typed, message",
    [
        ("00150513\n0015x513\ninfo\n", "error: line 2: not a hex digit"),
        ("0015051\n00150513\n", "error: line 1: a line has"),
        (
            "0060006f\n00000013\n00000013\n",
            "error: instruction 1, 0060006f: this points into the middle",
        ),
        ("00150513\n" * 600, "error: line 513: more instructions than the console holds"),
    ],
    ids=range(4),
)
def test_a_bad_listing_gives_only_its_error(typed, message):
    (error,), (result, _) = results(typed + "end\n00150513\nend\n")
    assert error.startswith(message) and result == "0505"


def test_ctrl_c_abandons_a_listing():
    with Board() as board, board.connect() as uart:
        uart.sendall(b"00008067\r")
        read_until(uart, b"00008067\r\n")
        uart.sendall(b"\x0300150513\rend\r")
        assert "8082" not in read_until(uart, b"# result\r\n0505\r\n# 1 instruction")


def test_on_a_terminal_ctrl_bracket_leaves_and_restores_it():
    master, slave = pty.openpty()
    before = termios.tcgetattr(slave)
    console = subprocess.Popen([HALFWORD, "console"], stdin=slave, stdout=slave, stderr=slave)
    shown = b""
    for awaited, keys in [(b"\n> ", b"info\r"), (b"board: sifive_e", b"\x1d")]:
        while awaited not in shown:
            shown += os.read(master, 999)
        os.write(master, keys)
    assert console.wait(60) == 0 and termios.tcgetattr(slave) == before
    os.close(master)
    os.close(slave)


def test_from_a_pipe_nothing_is_sent_while_the_board_answers(tmp_path):
    master, slave = pty.openpty()
    (tmp_path / "in").write_text("00150513\nend\n00008067\n")
    with open(tmp_path / "in") as source:
        console = subprocess.Popen([HALFWORD, "console", "--on", os.ttyname(slave)], stdin=source)
    for last in b"end\n", b"\x04":
        sent = b""
        while last not in sent:
            sent += os.read(master, 999)
        assert sent.endswith(last) and not select.select([master], [], [], 0.2)[0]
        os.write(master, b"\r\n> ")
    assert console.wait(60) == 0
    os.close(master)
    os.close(slave)


@pytest.mark.parametrize(
    "content, status, shown",
    [
        ("00150513".encode("utf-16"), 0, "0505\n# 1 instruction,"),
        ("# \xc0 faire\n00150513".encode("latin-1"), 0, "0505\n"),
        (b"", 0, "# 0 instructions"),
        (b"oops\n00150513", 1, "error: "),
    ],
    ids=range(4),
)
def test_the_pyserial_script_with_untidy_files(content, status, shown, tmp_path):
    (tmp_path / "in").write_bytes(content)
    with Board() as board:
        script = [sys.executable, ROOT / "examples/session.py", "socket://%s:%d" % board.address]
        done = run(*script, tmp_path / "in", status=status)
    assert (done.stdout or done.stderr.splitlines()[-1]).startswith(shown)


def test_the_pyserial_script(tmp_path):
    lines = samples.real_code(300)
    (tmp_path / "in").write_text(as_text(lines))
    with Board() as board:
        script = [sys.executable, ROOT / "examples/session.py", "socket://%s:%d" % board.address]
        sample = run(*script)
        assert "board: sifive_e" in sample.stderr and sample.stdout.split()[:3] == [
            "e011",
            "0505",
            "8082",
        ]
        assert (
            translate(lines, "--on", board.target)
            == run(*script, tmp_path / "in").stdout.splitlines()[:-1]
        )


def test_a_trap_reports_its_cause_and_the_monitor_comes_back(tmp_path):
    symbols = {
        line.split()[-1]: line.split()[0] for line in cross("nm", image_of("sifive_e")).splitlines()
    }
    place, entry = int(symbols["translate_serve"], 16), int(symbols["_start"], 16)
    cross("objcopy", "-O", "binary", "-j", ".text", image_of("sifive_e"), tmp_path / "text")
    with open(tmp_path / "text", "r+b") as text:
        text.seek(place - entry)
        text.write(bytes(2))
    cross(
        "objcopy",
        "--update-section",
        f".text={tmp_path}/text",
        image_of("sifive_e"),
        tmp_path / "broken.elf",
    )
    with Board(image=tmp_path / "broken.elf") as board:
        done = halfword(
            "compress", "--on", board.target, "-", "-o", "-", input="00150513\n", status=1
        )
        assert f"trap: illegal instruction, mcause 0x00000002, mepc 0x{place:08x}" in done.stderr
        assert "board: sifive_e" in halfword("console", "--on", board.target, input="info\n").stdout
