"""Jobs on a target, over good and bad connections."""

import os
import pty
import re
import signal
import socket
import subprocess
import threading
import time
import zlib
from pathlib import Path

import pytest

from support import samples
from support.board import Board, read_until
from support.cable import Cable
from support.tools import HALFWORD, as_text, halfword, translate


def on_target_as_on_host(lines, *options):
    assert translate(lines, *options) == translate(lines)


def start_job(tmp_path, target, words=30000, **options):
    (tmp_path / "in").write_text(as_text(samples.real_code(words)))
    return subprocess.Popen(
        [HALFWORD, "compress", "--on", target, "in", "-o", "out"],
        cwd=tmp_path,
        **{"stderr": subprocess.PIPE, "text": True, **options},
    )


def frame(body):
    """As docs/protocol.md describes it."""
    plain = body + zlib.crc32(body).to_bytes(4, "little")
    return (
        b"\xc0"
        + re.sub(b"[\xc0\xc1\r\n]", lambda found: bytes([0xC1, found[0][0] ^ 0x20]), plain)
        + b"\xc0"
    )


def test_65536_real_words_go_through_16_kib_at_no_more_than_5_5_bytes_each():
    with Board() as board, Cable(board) as cable:
        on_target_as_on_host(samples.real_code(65536), "--on", cable.port)
    assert 65536 < cable.to_board.count <= 5.5 * 65536


def test_too_many_words_are_refused_before_any_is_sent():
    with Board() as board, Cable(board) as cable:
        done = halfword(
            "compress", "--on", cable.port, "-", "-o", "-", input="00150513\n" * 70000, status=1
        )
    assert re.search(r"the 68\d\d\d that sifive_e can hold; use --on host", done.stderr)
    assert cable.to_board.count < 1000


@pytest.mark.parametrize("name", ["sifive_e", "virt", "hifive1", "hifive1-revb"])
def test_each_image_boots_on_noise_and_translates(name):
    lines = samples.real_code(3000)
    with Board(name) as board:
        on_target_as_on_host(lines, "--on", board.target)
        short = translate(lines, "--profile", "course", "--on", board.target)
        assert translate(short, "--on", board.target, command="expand") == lines


def test_one_damaged_byte_in_2000_changes_nothing():
    with Board() as board, Cable(board, fault_rate=1 / 2000) as cable:
        on_target_as_on_host(samples.real_code(20000), "--on", cable.port)
    assert cable.to_board.faults > 20 and cable.to_host.faults > 10


def test_chatter_from_a_bootloader_is_skipped():
    with Board("hifive1-revb") as board, Cable(board) as cable:
        os.write(
            cable.master, b"Bench Clock Reset Complete\r\n\r\nATE0-->ATE0\r\nOK\r\n\xc0\x83\xff\x00"
        )
        cable.uart.sendall(b"AT+BLEINIT=0\r\n\xc0\x83junk")
        on_target_as_on_host(samples.real_code(500), "--on", cable.port)


@pytest.mark.parametrize("mishap", ["reset", "kill"])
def test_the_next_job_works_after(mishap, tmp_path):
    with Board() as board, Cable(board, baud=460800) as cable:
        job = start_job(tmp_path, cable.port)
        cable.wait_for_bytes(5000)
        board.reset() if mishap == "reset" else job.kill()
        error = job.communicate()[1]
        assert mishap == "kill" or (job.returncode == 1 and "the board restarted" in error)
        assert not (tmp_path / "out").exists()
        on_target_as_on_host(samples.real_code(2000), "--on", cable.port)


def test_a_person_gets_the_console_back_after_a_killed_host(tmp_path):
    with Board() as board:
        with Cable(board, baud=460800) as cable:
            job = start_job(tmp_path, cable.port)
            cable.wait_for_bytes(3000)
            job.kill()
            job.communicate()
        assert (
            "board: sifive_e"
            in halfword("console", "--on", board.target, input="info\n", errors="replace").stdout
        )


def test_an_unplugged_port_is_named_and_the_output_is_untouched(tmp_path):
    (tmp_path / "out").write_text("precious")
    with Board() as board, Cable(board, baud=460800) as cable:
        job = start_job(tmp_path, cable.port)
        cable.wait_for_bytes(3000)
        cable.unplug()
        assert f"{cable.port}: the port is gone" in job.communicate()[1]
    assert job.returncode == 1 and (tmp_path / "out").read_text() == "precious"


@pytest.mark.parametrize("fastest, words", [(4_000_000, ""), (115200, "going on at 115200")])
def test_a_faster_rate_is_used_or_given_up(fastest, words):
    lines = samples.real_code(2000)
    with Board() as board, Cable(board, fastest=fastest) as cable:
        done = halfword(
            "compress",
            "--on",
            cable.port,
            "--baud",
            "1000000",
            "-",
            "-o",
            "-",
            input=as_text(lines),
        )
    assert done.stdout.split() == translate(lines) and 1_000_000 in cable.speeds_seen
    assert words in done.stderr


def test_a_silent_port_is_an_error():
    master, slave = pty.openpty()
    done = halfword(
        "compress",
        "--on",
        os.ttyname(slave),
        "-",
        "-o",
        "-",
        input="00150513\n",
        status=1,
        timeout=30,
    )
    assert f"{os.ttyname(slave)}: no answer" in done.stderr
    os.close(master)
    os.close(slave)


@pytest.mark.parametrize(
    "target, message",
    [
        ("/dev/null", "not a serial port"),
        ("qemo", "no such serial port"),
        ("qemu:pi", "no such board"),
        ("tcp:localhost", "tcp:HOST:PORT"),
    ],
)
def test_a_wrong_target_is_explained(target, message):
    assert (
        message
        in halfword("compress", "--on", target, "-", "-o", "-", input="00150513\n", status=1).stderr
    )


def test_a_board_with_another_protocol_version_is_told_to_reflash():
    def old_board(server):
        with server.accept()[0] as peer:
            hello = re.sub(
                b"(?s)\xc1(.)",
                lambda found: bytes([found[1][0] ^ 0x20]),
                peer.recv(99).split(b"\xc0")[1],
            )
            peer.sendall(frame(b"\x82\x63" + hello[2:6]))
            peer.recv(99)

    with socket.create_server(("127.0.0.1", 0)) as server:
        threading.Thread(target=old_board, args=[server], daemon=True).start()
        done = halfword(
            "compress",
            "--on",
            "tcp:%s:%d" % server.getsockname(),
            "-",
            "-o",
            "-",
            input="00150513\n",
            status=1,
        )
    assert "version 99" in done.stderr and "reflash" in done.stderr


def test_the_board_tells_its_version_to_a_host_with_another():
    with Board() as board, board.connect() as uart:
        uart.sendall(frame(b"\x81\x63abcd"))
        read_until(uart, b"\xc0\x82\x01abcd")


def children(process):
    while not (
        found := Path(f"/proc/{process.pid}/task/{process.pid}/children").read_text().split()
    ):
        time.sleep(0.01)
    return found


def is_running(pid):
    try:
        return Path(f"/proc/{pid}/stat").read_text().split(") ")[1][0] != "Z"
    except OSError:
        return False


@pytest.mark.parametrize("number", [signal.SIGINT, signal.SIGKILL])
def test_no_qemu_outlives_the_command(number, tmp_path):
    job = start_job(tmp_path, "qemu", 65536)
    (qemu,) = children(job)
    job.send_signal(number)
    job.communicate()
    deadline = time.monotonic() + 30
    while is_running(qemu):
        assert time.monotonic() < deadline
        time.sleep(0.01)


def test_a_qemu_that_dies_is_an_error(tmp_path):
    job = start_job(tmp_path, "qemu", 65536)
    os.kill(int(children(job)[0]), signal.SIGKILL)
    assert "QEMU has ended" in job.communicate()[1] and job.returncode == 1


def test_a_long_job_shows_a_bar_on_a_terminal(tmp_path):
    master, slave = pty.openpty()
    with Board() as board, Cable(board, baud=115200) as cable:
        assert start_job(tmp_path, cable.port, 4000, stderr=slave).wait() == 0
    assert re.search(r"\[#+ *\] +\d+%.*4000 instructions", os.read(master, 65536).decode())
    os.close(master)
    os.close(slave)


def test_a_wire_that_echoes_is_not_taken_for_a_board():
    def echo(server):
        with server.accept()[0] as wire:
            while data := wire.recv(4096):
                wire.sendall(data)

    with socket.create_server(("127.0.0.1", 0)) as server:
        threading.Thread(target=echo, args=[server], daemon=True).start()
        done = halfword("compress", "-", "-o", "-", "--on", "tcp:%s:%d" % server.getsockname(),
                        input=as_text(samples.real_code(3)), status=1)
    assert "what answers is not Halfword's firmware" in done.stderr


def test_a_goodbye_without_its_last_flag_does_not_block_the_next_job():
    """The next hello's first flag completes it, and the console echoes the rest of that hello."""
    with Board() as board:
        for _ in range(5):
            with board.connect() as uart:
                uart.sendall(b"\xc0\x85" + zlib.crc32(b"\x85").to_bytes(4, "little"))
                time.sleep(0.05)
            on_target_as_on_host(samples.real_code(3), "--on", board.target)
