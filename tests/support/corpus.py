"""Builds real programs for QEMU virt, and runs them.

    elf = corpus.build("image", compiler="clang", linker="lld", opt="-O2", march="rv32imc")
    assert corpus.run(rewritten, rvc=False) == corpus.run(elf)

Everything built is cached under build/corpus, so treat the files as read-only.
"""

import dataclasses
import functools
import hashlib
import os
import subprocess
import tempfile
from pathlib import Path

from elftools.elf.elffile import ELFFile

from support.tools import BUILD, CROSS, QEMU_VIRT, ROOT

SOURCES = ROOT / "tests" / "corpus"
RUNTIME = SOURCES / "runtime"
CACHE = BUILD / "corpus"
PICOLIBC = Path("/usr/lib/picolibc/riscv64-unknown-elf")
FLASH, RAM, REGION_SIZE = 0x80000000, 0x80800000, 0x800000

# name: (source, C library)
PROGRAMS = {
    "image": ("image.c", "picolibc"),
    "truetype": ("truetype.c", "picolibc"),
    "format": ("format.c", "picolibc"),
    "resize": ("resize.c", "newlib"),
    "lexer": ("lexer.c", "newlib"),
    "game": ("game.c", "picolibc"),
    "maths": ("maths.c", "picolibc"),
    "text-newlib": ("text.c", "newlib"),
    "text-picolibc": ("text.c", "picolibc"),
    "search": ("search.c", "picolibc"),
    "shapes": ("shapes.cpp", "picolibc"),
}

# Debian has no rv32imc libraries, and GCC would fall back to the ones without C.
MULTILIBS = {"rv32imc": "rv32imac", "rv32ic": "rv32iac", "rv32emc": "rv32emac",
             "rv32imfc": "rv32imafc", "rv32imfdc": "rv32imafdc"}


@dataclasses.dataclass(frozen=True)
class Result:
    """Two results are equal if the program printed the same and ended the same way."""

    output: str
    status: int
    instructions: int = dataclasses.field(compare=False)


def _output(*command):
    done = subprocess.run([str(part) for part in command], capture_output=True, text=True)
    if done.returncode:
        raise RuntimeError(f"{' '.join(map(str, command))}\n{done.stderr}")
    return done.stdout.strip()


@functools.lru_cache(maxsize=None)
def _digest(path, _modified):
    return hashlib.sha256(Path(path).read_bytes()).digest()


def _cached(name, command, inputs=()):
    """The file that `command -o FILE` makes, made again only if the command or an input changes."""
    digest = hashlib.sha256(repr([str(part) for part in command]).encode())
    for path in inputs:
        digest.update(_digest(path, os.stat(path).st_mtime_ns))
    stem, suffix = os.path.splitext(name)
    path = CACHE / f"{stem}-{digest.hexdigest()[:12]}{suffix}"
    if not path.exists():
        CACHE.mkdir(parents=True, exist_ok=True)
        partial = path.with_suffix(f".{os.getpid()}{suffix}")
        _output(*command, "-o", partial)
        partial.rename(path)
    return path


@functools.lru_cache(maxsize=None)
def _newlib(march):
    return Path(_output(ROOT / "scripts" / "newlib.sh", march))


@functools.lru_cache(maxsize=None)
def libgcc(march="rv32im", abi="ilp32"):
    return Path(_output(CROSS + "gcc", f"-march={MULTILIBS.get(march, march)}", f"-mabi={abi}",
                        "-print-libgcc-file-name"))


def library_folder(libc, march="rv32im", abi="ilp32"):
    """Where libc.a is. `libc` is "newlib", "picolibc" or "picolibc-release"."""
    if libc == "newlib":
        return _newlib(march) / "lib"
    variant = "release" if libc == "picolibc-release" else ""
    return PICOLIBC / "lib" / variant / MULTILIBS.get(march, march) / abi


def compile_source(source, *, compiler="gcc", opt="-Os", march="rv32im", abi="ilp32",
                   libc="picolibc", flags=()):
    """An object file from C, C++ or assembly. `compiler` is "gcc", "clang" or "clang-19"."""
    source = Path(source)
    command = {"gcc": [CROSS + "gcc", "-misa-spec=2.2"],
               "clang": ["clang-22", "--target=riscv32-unknown-elf"],
               "clang-19": ["clang-19", "--target=riscv32-unknown-elf"]}[compiler]
    include = (_newlib(march) if libc == "newlib" else PICOLIBC) / "include"
    command += [f"-march={march}", f"-mabi={abi}", opt, "-ffunction-sections", "-fdata-sections",
                "-ftls-model=local-exec", "-DNDEBUG", "-w", "-isystem", include, "-I", SOURCES,
                "-isystem", "/usr/include/stb", "-isystem", "/usr/include/csmith"]
    if source.suffix == ".cpp":
        command += ["-fno-exceptions", "-fno-rtti", "-fno-threadsafe-statics"]
    return _cached(source.stem + ".o", [*command, *flags, "-c", source],
                   [source, SOURCES / "corpus.h"])


def link(objects, *, linker="ld", march="rv32im", abi="ilp32", libc="picolibc", script=None,
         link_flags=(), libraries=None, name="program"):
    """An executable with its relocations. `libraries` replaces libc.a, libm.a and libgcc.a."""
    folder = library_folder(libc, march, abi)
    if libraries is None:
        libraries = [folder / "libc.a", libgcc(march, abi)]
        if libc == "newlib":  # picolibc's libm.a is an empty 64-bit file, which lld refuses
            libraries.append(folder / "libm.a")
    script = script or RUNTIME / "virt.ld"
    command = {"ld": [CROSS + "ld"], "lld": ["ld.lld-22", "-znorelro"],
               "lld-19": ["ld.lld-19", "-znorelro"]}[linker]
    command += ["-m", "elf32lriscv", "--emit-relocs", "--gc-sections", *link_flags, "-T", script,
                *objects, "--start-group", *libraries, "--end-group"]
    return _cached(name + ".elf", command, [script, *objects, *libraries])


def build(program, *, compiler="gcc", linker="ld", opt="-Os", march="rv32im", abi="ilp32",
          flags=(), link_flags=(), libc=None, libraries=None, script=None, stock=False):
    """An executable from a name in PROGRAMS, a source or object file, or a list of files.

    `stock` takes picolibc's own start-up code and linker script, which puts constants in .text.
    """
    if isinstance(program, str) and program in PROGRAMS:
        name, files = program, [SOURCES / PROGRAMS[program][0]]
        libc = libc or PROGRAMS[program][1]
    else:
        files = [Path(file) for file in (program if isinstance(program, list) else [program])]
        name, libc = files[0].stem, libc or "picolibc"
    target = {"march": march, "abi": abi, "libc": libc}
    files.append(RUNTIME / "virt.c")
    link_flags = list(link_flags)
    if stock:
        files.append(library_folder(libc, march, abi) / "crt0-hosted.o")
        script = PICOLIBC / "lib" / "picolibc.ld"
        memory = {"flash": FLASH, "ram": RAM, "flash_size": REGION_SIZE, "ram_size": REGION_SIZE}
        link_flags += [f"--defsym=__{symbol}={value}" for symbol, value in memory.items()]
    else:
        files.append(RUNTIME / "start.S")
    if name == "text-newlib" and libc == "newlib":
        link_flags += ["-u", "_printf_float", "-u", "_scanf_float"]
    objects = [file if file.suffix in (".o", ".a") else
               compile_source(file, compiler=compiler, opt=opt, flags=flags, **target)
               for file in files]
    return link(objects, linker=linker, script=script, link_flags=link_flags, libraries=libraries,
                name=name, **target)


def _main_that_calls(prefix, count):
    return compile_source(RUNTIME / "all.S", flags=[f"-DCALLEE={prefix}", f"-DCOUNT={count}"])


def combined(copies):
    """One executable with so many copies of nearly all the corpus, some 300 KB of code each."""
    objects = [compile_source(source, opt="-O2", flags=[f"-Dmain=main{index}"])
               for index, source in enumerate(sorted(SOURCES.glob("*.c")))]
    objects.append(_main_that_calls("main", len(objects)))
    inputs = [*objects, library_folder("picolibc") / "libc.a", libgcc()]
    whole = _cached("all.o", [CROSS + "ld", "-m", "elf32lriscv", "-r", "--unique", "-u", "main",
                              "--start-group", *inputs, "--end-group"], inputs)
    parts = [whole.with_suffix(f".{index}.o") for index in range(copies)]
    for index, part in enumerate(parts):
        _output(CROSS + "objcopy", "-g", f"--redefine-sym=main=copy{index}", f"-Gcopy{index}",
                whole, part)
    return build([_main_that_calls("copy", copies), *parts])


def csmith(seed, tools):
    """A random program, as an object whose constructor runs it. A few never end."""
    path = CACHE / f"csmith{seed}.c"
    if not path.exists():
        CACHE.mkdir(parents=True, exist_ok=True)
        with tempfile.TemporaryDirectory(dir=CACHE) as folder:  # it leaves platform.info behind
            subprocess.run(["csmith", "--seed", str(seed), "--no-argc", "--max-funcs", "6", "-o",
                            "random.c"], cwd=folder, check=True)
            Path(folder, "random.c").rename(path)
    return compile_source(path, compiler=tools["compiler"], opt=tools["opt"], march=tools["march"],
                          flags=["-Dmain=static __attribute__((constructor)) run"])


def csmith_executable(objects, tools):
    """Runs them in turn, under a watchdog."""
    watchdog = compile_source(RUNTIME / "watchdog.S", march=tools["march"])
    return build([*objects, watchdog, _main_that_calls("none", 0)], **tools,
                 link_flags=["--defsym=vfprintf=__i_vfprintf", "-u", "__i_vfprintf"])


def qemu_command(elf, *, rvc=True):
    return [*QEMU_VIRT, "-m", "16M", "-cpu", "rv32" if rvc else "rv32,c=false", "-kernel", str(elf)]


def run(elf, *, rvc=True, timeout=60):
    """Runs to the end, on a core with or without C. A trap gives status 99."""
    done = subprocess.run(qemu_command(elf, rvc=rvc), stdin=subprocess.DEVNULL, capture_output=True,
                          timeout=timeout)
    output, found, count = done.stdout.decode("latin-1").rpartition("\nminstret ")
    if not found:
        raise RuntimeError(f"{elf} did not reach _exit: {count[-200:]}{done.stderr.decode()}")
    return Result(output, done.returncode, int(count, 16))


def code_size(elf):
    """Bytes in executable sections."""
    with open(elf, "rb") as file:
        return sum(section["sh_size"] for section in ELFFile(file).iter_sections()
                   if section["sh_flags"] & 4)


def image_size(elf):
    """Bytes of the flash image."""
    with tempfile.NamedTemporaryFile() as image:
        _output(CROSS + "objcopy", "-O", "binary", elf, image.name)
        return os.path.getsize(image.name)
