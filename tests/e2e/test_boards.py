"""The images, and flashing and debugging as far as they go without a board."""

import os
import re
import shutil
import socket

import pytest

from support.board import MACHINES, image_of
from support.tools import CROSS, ROOT, cross, halfword, make, run

ENTRIES = {"hifive1": 0x20400000, "hifive1-revb": 0x20010000}
TARGET = ["-march=rv32imc", "-mabi=ilp32", "-nostdlib", "-Os"]


@pytest.mark.parametrize("name", MACHINES)
def test_an_image_is_rv32imc_with_no_atomics(name):
    assert re.search(r'"rv32i2p._m2p0_c2p0(_zmmul1p0)?"', cross("readelf", "-A", image_of(name)))


def test_the_link_fails_over_the_ram_budget(tmp_path):
    done = run(
        CROSS + "gcc",
        *TARGET,
        "-L",
        ROOT / "linker",
        "-T",
        "hifive1.ld",
        "-xc",
        "-",
        "-o",
        tmp_path / "a",
        input="char big[3000]; void _start(void) { big[0] = 1; }",
        status=1,
    )
    assert "RAM budget exceeded" in done.stderr


@pytest.mark.parametrize(
    "body, message",
    [
        ("volatile char big[1000]; big[0] = 1;", ""),
        (
            "volatile char big[1000]; big[0] = 1; deep(); n++;",
            "stack budget of 1280 bytes is exceeded",
        ),
        ("if (n) leaf(); n++;", "leaf is recursive"),
        ("pointer(); n++;", "leaf calls through a register"),
        ("volatile char sized[n]; sized[0] = 1;", "leaf has a frame of unknown size"),
    ],
)
def test_the_stack_check(body, message, tmp_path):
    source = (
        "volatile int n; void (*pointer)(void);"
        "__attribute__((noipa)) void deep(void) { volatile char big[900]; big[0] = 1; }"
        f"__attribute__((noipa)) void leaf(void) {{ {body} }} void _start(void) {{ leaf(); n++; }}"
    )
    cross(
        "gcc",
        *TARGET,
        "-Wl,--defsym=stack_size=1280",
        "-xc",
        "-",
        "-o",
        tmp_path / "a",
        input=source,
    )
    done = run(
        "awk",
        "-f",
        ROOT / "scripts/stack-depth.awk",
        ROOT / "linker/calls.txt",
        "-",
        input=cross("objdump", "-td", "--no-show-raw-insn", tmp_path / "a"),
        status=int(message != ""),
    )
    assert message in done.stderr and (message or done.stdout.startswith("1024 of 1280"))


@pytest.fixture
def fake_openocd(tmp_path):
    """Puts a script in front of OpenOCD, so that no test ever reaches a board."""

    def install(script):
        (tmp_path / "openocd").write_text(f"#!/bin/sh\n{script}\n")
        (tmp_path / "openocd").chmod(0o755)
        return {**os.environ, "PATH": f"{tmp_path}:{os.environ['PATH']}"}

    return install


OPENOCD = shutil.which("openocd")


@pytest.mark.parametrize("name, driver", [("hifive1", "ftdi"), ("hifive1-revb", "jlink")])
def test_the_real_openocd_takes_our_configuration_and_finds_no_board(name, driver, fake_openocd):
    path = fake_openocd(f"exec {OPENOCD} -c 'adapter driver {driver}; adapter serial 9876' \"$@\"")
    done = halfword("flash", "--board", name, env=path, status=1)
    assert f"no {name} board is on USB" in done.stderr


STAND_INS = """
foreach name {init halt reset flash verify_image resume adapter jtag target ftdi transport
              riscv.cpu.0 riscv.cpu jlink} {
    proc $name {args} "puts \\"$name \\$args\\""
}
"""


@pytest.mark.parametrize("name", ENTRIES)
def test_the_real_openocd_runs_our_commands(name, fake_openocd, tmp_path):
    """Its own `program` runs, over stand-ins for the commands that need a chip."""
    (tmp_path / "stand-ins.cfg").write_text(STAND_INS)
    awkward = tmp_path / "a [exit] {$b}; c.elf"
    shutil.copy(image_of(name), awkward)
    path = fake_openocd(
        f"cmp image.elf {image_of(name)} &&"
        f' exec {OPENOCD} -f {tmp_path}/stand-ins.cfg "$@" >{tmp_path}/log'
    )
    assert "verified" in halfword("flash", "--board", name, awkward, env=path).stderr
    steps = [
        "flash write_image erase image.elf",
        "verify_image image.elf",
        f"resume {ENTRIES[name]:#x}",
    ]
    assert [line.strip() for line in (tmp_path / "log").read_text().splitlines()[-3:]] == steps


@pytest.mark.parametrize(
    "log, message",
    [
        (
            "Error: libusb_open() failed with LIBUSB_ERROR_ACCESS\n"
            "Error: unable to open ftdi device",
            "udev rules",
        ),
        ("** Verify Failed **", "Verify Failed"),
    ],
)
def test_openocds_failures_are_explained(log, message, fake_openocd):
    path = fake_openocd(f"echo '{log}' >&2; exit 1")
    assert message in halfword("flash", "--board", "hifive1", env=path, status=1).stderr


@pytest.mark.parametrize(
    "board, image, message",
    [
        ("hifive1", image_of("hifive1-revb"), "below hifive1's entry"),
        ("hifive1-revb", image_of("hifive1"), "does not lie within"),
        ("hifive1", image_of("virt"), "does not lie within"),
        ("hifive1", ROOT / "Makefile", "not an RV32 ELF"),
    ],
    ids=range(4),
)
def test_a_wrong_image_never_reaches_openocd(board, image, message, fake_openocd, tmp_path):
    path = fake_openocd(f"touch {tmp_path}/started")
    assert message in halfword("flash", "--board", board, image, env=path, status=1).stderr
    assert not (tmp_path / "started").exists()


def test_make_debug_stops_in_main():
    with socket.create_server(("127.0.0.1", 0)) as probe:
        port = probe.getsockname()[1]
    shown = make(
        "debug",
        f"UART_PORT={port}",
        "GDB_OPTIONS=-batch -ex 'break main' -ex continue -ex kill",
        status=None,
    ).stdout
    assert re.search(r"Breakpoint 1, main \(\) at firmware/monitor/main.c", shown)


def test_make_run_compresses_real_code_on_sifive_e():
    done = make("run")
    assert "compress --on qemu" in done.stdout and re.search(
        r"\d{4} instructions.*\(\d\d\.\d%\)", done.stderr
    )
