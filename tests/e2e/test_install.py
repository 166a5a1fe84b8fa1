"""An installed Halfword, away from its clone, and the recipes in docs/recipes.md."""

import json
import os
import shutil

import pytest

from support.tools import BUILD, CROSS, ROOT, cross, make, run

RESULT = ["0505", "15fd", "fdf5", "8082"]
VIRT = "-Wl,--defsym=__flash=0x80000000,--defsym=__ram=0x80100000"


def on_path(prefix):
    return {
        **os.environ,
        "PATH": f"{prefix}/bin:{os.environ['PATH']}",
        "PKG_CONFIG_PATH": f"{prefix}/lib/pkgconfig",
    }


@pytest.fixture(scope="module")
def prefix(tmp_path_factory):
    """Installed in one place, then moved to another."""
    folder = tmp_path_factory.mktemp("install")
    make("install", "PREFIX=~/with space", f"HOME={folder}", umask=0o077)
    return (folder / "with space").rename(folder / "moved")


def run_on_virt(elf, *options):
    machine = ["-M", "virt", "-bios", "none", "-nodefaults", "-display", "none", "-serial", "stdio"]
    return run("qemu-system-riscv32", *machine, *options, "-kernel", elf)


def check_stands_alone(prefix, folder):
    links = [path for path in prefix.rglob("*") if path.is_symlink()]
    assert all(path.resolve().is_relative_to(prefix) for path in links)
    (folder / "in.hex").write_text("00150513\n")
    (folder / "hello.c").write_text('#include <stdio.h>\nint main(void) { puts("hi"); return 3; }')
    shutil.copy(ROOT / "firmware/lab/functions.S", folder / "lab.S")
    here = {"cwd": folder, "env": on_path(prefix)}
    assert (
        run("halfword", "compress", "--on", "qemu", "in.hex", "-o", "-", **here).stdout == "0505\n"
    )
    assert "100.00" in run("halfword", "lab", "lab.S", **here).stdout
    assert run("halfword", "run", "hello.c", status=3, **here).stdout == "hi\n"
    assert list(prefix.glob("share/halfword/**/template.S"))


def test_an_installed_tree_stands_alone(prefix, tmp_path):
    check_stands_alone(prefix, tmp_path)
    assert [path for path in prefix.rglob("*") if not path.stat().st_mode & 0o004] == []
    page = run("man", "--warnings", "-l", prefix / "share/man/man1/halfword.1")
    assert "SYNOPSIS" in page.stdout and page.stderr == ""


def test_uninstall_leaves_no_file(prefix, tmp_path):
    shutil.copytree(prefix, tmp_path / "copy", symlinks=True)
    make("uninstall", f"PREFIX={tmp_path}/copy")
    assert [path for path in tmp_path.rglob("*") if not path.is_dir()] == []


def test_the_debian_package_stands_alone(tmp_path):
    make("deb")
    (package,) = BUILD.glob("halfword_*.deb")
    assert "libelf1" in run("dpkg-deb", "--field", package, "Depends").stdout
    run("dpkg-deb", "--extract", package, tmp_path / "root")
    check_stands_alone(tmp_path / "root/usr", tmp_path)


@pytest.mark.parametrize(
    "commands", [["make"], ["cmake -B .", "cmake --build ."]], ids=["make", "cmake"]
)
def test_a_post_link_step(commands, prefix, tmp_path):
    project = shutil.copytree(ROOT / "examples/post-link", tmp_path / "project")
    for command in commands:
        run(*command.split(), cwd=project, env=on_path(prefix))
    assert "RVC" in cross("readelf", "-h", project / "firmware.elf")
    assert run_on_virt(project / "firmware.elf").stdout == "a halfword has 16 bits\n"


EXAMPLE = ROOT / "examples/embedded-core/compress_in_ram.c"


def test_the_core_in_a_host_program(prefix, tmp_path):
    flags = run("pkg-config", "--cflags", "--libs", "halfword", env=on_path(prefix)).stdout.split()
    run("cc", "-Wall", "-Wextra", "-Werror", EXAMPLE, *flags, "-o", tmp_path / "example")
    assert run(tmp_path / "example").stdout.split() == RESULT


def test_the_core_in_another_firmware(prefix, tmp_path):
    target = ["-march=rv32imac", "-mabi=ilp32", "--specs=picolibc.specs", "--oslib=semihost", VIRT]
    core = [f"-I{prefix}/include", f"-L{prefix}/lib/halfword/rv32imc", "-lhalfword"]
    run(CROSS + "gcc", *target, "--crt0=hosted", EXAMPLE, *core, "-o", tmp_path / "example.elf")
    assert run_on_virt(tmp_path / "example.elf", "-semihosting").stderr.split() == RESULT


@pytest.mark.parametrize("name, score", [("my lab/Lab 6.S", 100), ("notes.txt", 0)])
def test_the_gradescope_autograder(name, score, prefix, tmp_path):
    (tmp_path / "submission/my lab").mkdir(parents=True)
    (tmp_path / "results").mkdir()
    shutil.copy(ROOT / "firmware/lab/functions.S", tmp_path / "submission" / name)
    run(
        ROOT / "examples/gradescope/run_autograder",
        env={**on_path(prefix), "AUTOGRADER": str(tmp_path)},
    )
    assert json.loads((tmp_path / "results/results.json").read_text())["score"] == score
