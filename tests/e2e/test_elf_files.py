"""What compress, expand and explain make of ELF files and archives, and what they refuse."""

import re
import shutil

import pytest
from elftools.elf.elffile import ELFFile

from support import corpus
from support.tools import cross, halfword, run

SOURCE = corpus.SOURCES / "search.c"


def rewrite(path, folder, *options, command="compress"):
    output = folder / f"{command}-{path.name}"
    halfword(command, *options, path, "-o", output)
    for reader in (corpus.CROSS + "readelf", "llvm-readelf-22"):
        assert run(reader, "-hlSsrgAW", output).stderr == ""
    return output


def refusal(path, *options):
    output = path.with_name("never")
    message = halfword("compress", *options, path, "-o", output, status=1).stderr
    assert path.name in message and not output.exists()
    return message


def function(elf, name):
    with open(elf, "rb") as file:
        image = ELFFile(file)
        symbol = image.get_section_by_name(".symtab").get_symbol_by_name(name)[0]
        section = image.get_section(symbol["st_shndx"])
        return section.data()[symbol["st_value"] - section["sh_addr"]:][:symbol["st_size"]]


def index_of(archive):
    return cross("nm", "--print-armap", archive).split("\n\n")[0]


@pytest.mark.parametrize("libc, programs", [("picolibc", ["text-picolibc", "maths"]),
                                            ("picolibc-release", ["text-picolibc", "shapes"])])
def test_whole_libraries_are_compressed(libc, programs, tmp_path):
    originals = [corpus.library_folder(libc) / "libc.a", corpus.libgcc()]
    libraries = [rewrite(library, tmp_path) for library in originals]
    for original, library in zip(originals, libraries):
        assert index_of(library) == index_of(original)
        flags = re.findall(r"Flags: .*", cross("readelf", "-h", library))
        assert len(flags) == len(cross("ar", "t", original).split())
        assert all("RVC" in line for line in flags)
        assert halfword("compress", library, "-o", "-", text=False).stdout == library.read_bytes()
    for name in programs:
        plain = corpus.build(name, libc=libc)
        for linker in ("ld", "lld"):
            elf = corpus.build(name, libc=libc, linker=linker, libraries=libraries)
            assert corpus.run(elf) == corpus.run(plain)
            assert corpus.code_size(elf) < 0.9 * corpus.code_size(plain)


def test_whole_libraries_are_expanded(tmp_path):
    originals = [corpus.library_folder("picolibc-release", "rv32imc") / "libc.a",
                 corpus.libgcc("rv32imc")]
    libraries = [rewrite(library, tmp_path, command="expand") for library in originals]
    for linker in ("ld", "lld"):
        elf = corpus.build("text-picolibc", linker=linker, libraries=libraries)
        assert corpus.run(elf, rvc=False) == corpus.run(corpus.build("text-picolibc"))


@pytest.mark.parametrize("compiler", ["gcc", "clang"])
@pytest.mark.parametrize("name, flags", [("shapes.cpp", ["-g"]), ("search.c", ["-fpic"]),
                                         ("search.c", ["-mno-relax", "-fno-function-sections"])])
def test_objects_link_and_run(name, flags, compiler, tmp_path):
    for command, march in (("compress", "rv32im"), ("expand", "rv32imc")):
        original = corpus.compile_source(corpus.SOURCES / name, compiler=compiler, march=march,
                                         flags=flags)
        result = rewrite(original, tmp_path, command=command)
        expected = corpus.run(corpus.build(original, linker="lld"))
        for linker in ("ld", "lld")[compiler == "clang" and "-g" in flags:]:
            elf = corpus.build(result, linker=linker)
            assert corpus.run(elf, rvc=command == "compress") == expected


def test_objects_stay_relaxable(tmp_path):
    result = rewrite(corpus.compile_source(SOURCE), tmp_path)
    relaxed, plain = corpus.build(result), corpus.build(result, link_flags=["--no-relax"])
    assert len(function(relaxed, "main")) < len(function(plain, "main"))


@pytest.mark.parametrize("linker, flags", [("ld", []), ("lld", []), ("lld", ["--relax-gp"])])
@pytest.mark.parametrize("model", ["-mcmodel=medlow", "-fpic"])
def test_relaxed_data_accesses_in_a_program_that_moves_whole(linker, flags, model, tmp_path):
    script = tmp_path / "ram.ld"
    script.write_text(re.sub(r">ram AT>\w+", ">flash", (corpus.RUNTIME / "virt.ld").read_text()))
    for command, march in (("compress", "rv32im"), ("expand", "rv32imc")):
        elf = corpus.build("text-picolibc", linker=linker, march=march, flags=[model],
                           script=script, link_flags=flags)
        result = rewrite(elf, tmp_path, command=command)
        assert corpus.run(result, rvc=command == "compress") == corpus.run(elf)


def test_calls_take_their_shortest_form(tmp_path):
    elf = corpus.build("search", link_flags=["--no-relax"])
    result = rewrite(elf, tmp_path)
    assert "auipc\tra" in cross("objdump", "-d", elf)
    listing = cross("objdump", "-d", "-Mno-aliases", "--disassemble=main", result)
    assert "auipc\tra" not in listing and "c.jal\t" in listing
    assert corpus.run(result).instructions < corpus.run(elf).instructions


@pytest.mark.parametrize("compiler", ["gcc", "clang"])
def test_flags_attributes_and_mapping_symbols_say_what_the_file_holds(compiler, tmp_path):
    def claims(path):
        isas = re.findall(r"rv32\w+", cross("readelf", "-AsW", path))
        return {"RVC" in cross("readelf", "-h", path), *("_c2p0" in isa for isa in isas)}

    for original in (corpus.compile_source(SOURCE, compiler=compiler),
                     corpus.build("search", compiler=compiler, linker="lld", stock=False)):
        smaller = rewrite(original, tmp_path)
        larger = rewrite(smaller, tmp_path, command="expand")
        assert (claims(smaller), claims(larger)) == ({True}, {False})
        assert "unknown" not in run("llvm-objdump-22", "-d", smaller).stdout
        assert not re.search(r"\.(2byte|short|word)", cross("objdump", "-d", smaller))
        assert not re.search(r":\t\w{4} ", cross("objdump", "-d", larger))


@pytest.mark.parametrize("march, abi, forms", [("rv32imf", "ilp32f", {"c.flw"}),
                                               ("rv32imfd", "ilp32d", {"c.flw", "c.fld"}),
                                               ("rv32imfd", "ilp32", {"c.flw", "c.fld"})])
def test_float_loads_follow_the_attributes(march, abi, forms, tmp_path):
    (tmp_path / "a.s").write_text("flw fa0, 4(a0); .insn i 7, 3, fa0, 8(a0); ret\n")
    cross("as", f"-march={march}", f"-mabi={abi}", tmp_path / "a.s", "-o", tmp_path / "a.o")
    listing = cross("objdump", "-d", "-Mno-aliases", rewrite(tmp_path / "a.o", tmp_path))
    assert set(re.findall(r"c\.fl\w", listing)) == forms


def test_a_rewritten_file_is_already_as_small_as_it_gets(tmp_path):
    """objcopy drops the stamp by which a second run would know to do nothing."""
    for original in (corpus.compile_source(SOURCE), corpus.build("search", stock=True)):
        cross("objcopy", rewrite(original, tmp_path), tmp_path / "copy")
        done = halfword("compress", tmp_path / "copy", "-o", "-", text=False)
        assert b"already" not in done.stderr and done.stdout == (tmp_path / "copy").read_bytes()


@pytest.mark.parametrize("command, march", [("compress", "rv32im"), ("expand", "rv32imc")])
def test_the_target_gives_the_same_file(command, march):
    for path in (corpus.build("image", march=march), corpus.libgcc(march)):
        results = {halfword(command, "--on", on, path, "-o", "-", text=False).stdout
                   for on in ("host", "host", "qemu")}
        assert len(results) == 1


def test_keep(tmp_path):
    for original in (corpus.compile_source(SOURCE), corpus.build("search")):
        kept = rewrite(original, tmp_path, "--keep", "main")
        assert len(function(kept, "main")) == len(function(original, "main"))
        assert corpus.code_size(kept) < corpus.code_size(original)
    kept = rewrite(original, tmp_path, "--keep", ".text")
    assert function(kept, "main") == function(original, "main")
    shutil.copy(original, tmp_path / "a.elf")
    assert "--keep mian: there is no such" in refusal(tmp_path / "a.elf", "--keep", "mian")


def test_explain_ranks_functions_and_gives_reasons():
    text = halfword("explain", corpus.build("format", libc="picolibc-release")).stdout
    rows = re.findall(r"^ *(-?\d+) +(\d+) +(\d+)  (█*) +(\S+)$", text, re.M)
    saved = [int(row[0]) for row in rows]
    assert saved == sorted(saved, reverse=True) and len(rows[0][3]) > len(rows[9][3]) > 0
    before, after = map(int, re.search(r"code (\d+) -> (\d+)", text).groups())
    assert sum(saved) == pytest.approx(before - after, abs=16)
    assert re.search(r"memset\+0x\w+ \(\d+ bytes at 0x\w+\): an address in it is computed", text)
    assert re.search(r"trapped .*: it handles traps", text)


@pytest.mark.parametrize("command, words", [
    ("riscv64-unknown-elf-gcc -c", "RV64"),
    ("gcc -c", "another architecture"),
    ("clang-22 --target=riscv32 -flto -c", "-fno-lto"),
    ("riscv64-unknown-elf-gcc -march=rv32im -mabi=ilp32 -flto -c", "-fno-lto"),
    ("clang-22 --target=riscv32 -Wa,--crel,--allow-experimental-crel -c", "without -Wa,--crel"),
    ("clang-22 --target=riscv32-linux -fuse-ld=lld-22 -nostdlib -fpic -shared", "shared object"),
    ("riscv64-unknown-elf-gcc -march=rv32im -mabi=ilp32 -nostdlib -emain", "-Wl,--emit-relocs"),
])
def test_refusals_name_the_way_out(command, words, tmp_path):
    (tmp_path / "a.c").write_text("int n; int main(void) { return n; }")
    run(*command.replace("riscv64-unknown-elf-", corpus.CROSS).split(), "a.c", "-o", "a.out",
        cwd=tmp_path)
    assert words in refusal(tmp_path / "a.out")
    if "-c" in command:
        cross("ar", "rcS", "a.a", "a.out", cwd=tmp_path)
        assert re.search(f"member a.out: .*{words}", refusal(tmp_path / "a.a"))


def test_lto_bytecode_beside_code_is_dropped(tmp_path):
    fat = corpus.compile_source(SOURCE, flags=["-flto", "-ffat-lto-objects"])
    assert "LTO bytecode" in halfword("compress", fat, "-o", tmp_path / "a.o").stderr
    assert corpus.run(corpus.build(tmp_path / "a.o")) == corpus.run(corpus.build("search"))


def test_files_that_are_cut_short_are_refused(tmp_path):
    cross("ar", "rc", tmp_path / "a.a", corpus.compile_source(SOURCE))
    for path in (corpus.compile_source(SOURCE), corpus.build("search"), tmp_path / "a.a"):
        data = path.read_bytes()
        for size in (20, 60, len(data) // 2, len(data) - 2):
            (tmp_path / "cut").write_bytes(data[:size])
            assert "truncated" in refusal(tmp_path / "cut")


def test_code_that_contradicts_its_relocations_is_refused(tmp_path):
    elf = corpus.build("search")
    start = function(elf, "_start")
    (tmp_path / "a.elf").write_bytes(elf.read_bytes().replace(start, b"\x13\0\0\0" + start[4:]))
    assert re.search("inconsistent .* 0x80000000", refusal(tmp_path / "a.elf"))


@pytest.mark.parametrize("table", [b".symtab", b".strtab", b".shstrtab"])
def test_a_table_named_like_debug_data_is_kept(table, tmp_path):
    data = corpus.compile_source(SOURCE).read_bytes()
    (tmp_path / "a.o").write_bytes(data.replace(table, b".debug_".ljust(len(table), b"x")))
    halfword("compress", "a.o", "-o", "b.o", cwd=tmp_path)
    assert " T main" in run("llvm-nm-22", tmp_path / "b.o").stdout


def test_archives_keep_other_members_and_thin_ones_are_refused(tmp_path):
    shutil.copy(corpus.compile_source(SOURCE), tmp_path / "a-member-with-a-long-name.o")
    (tmp_path / "notes.txt").write_text("odd")
    members = ["notes.txt", "a-member-with-a-long-name.o"]
    cross("ar", "rc", "a.a", *members, cwd=tmp_path)
    halfword("compress", "a.a", "-o", "a.a", cwd=tmp_path)
    assert cross("ar", "t", tmp_path / "a.a").split() == members
    assert cross("ar", "p", tmp_path / "a.a", "notes.txt") == "odd"
    index = run("llvm-nm-22", "--print-armap", tmp_path / "a.a", status=None).stdout
    assert "main in a-member-with-a-long-name.o" in index
    cross("ar", "rcT", "thin.a", members[1], cwd=tmp_path)
    assert "thin archive" in refusal(tmp_path / "thin.a")


def test_more_sections_than_the_header_can_count(tmp_path):
    count = 66000
    (tmp_path / "a.s").write_text("".join(f'.section .text.{i}, "ax"\n.globl f{i}\nf{i}: ret\n'
                                          for i in range(count)))
    cross("as", "-march=rv32im", "-mabi=ilp32", "a.s", "-o", "a.o", cwd=tmp_path)
    halfword("compress", "a.o", "-o", "b.o", cwd=tmp_path)
    listing = run("llvm-objdump-22", "-d", f"--disassemble-symbols=f{count - 1}", tmp_path / "b.o")
    assert re.search(rf"\.text\.{count - 1}:\s+.*:\n +0: 8082", listing.stdout)


def test_a_chain_of_branches_gets_the_assemblers_layout(tmp_path):
    """Each branch that grows takes the one before it out of reach."""
    source = "".join(f"beqz a0, {i + 1}f\n" + "addi a1, a1, 1\n" * 40 + f"{i}:\n" +
                     "addi a1, a1, 1\n" * 45 for i in range(1, 200))
    (tmp_path / "a.s").write_text(source + "addi a1, a1, 1\n" * 42 + "200: ret\n")
    sizes = []
    for march in ("rv32im", "rv32imc"):
        cross("as", f"-march={march}", "-mabi=ilp32", "a.s", "-o", f"{march}.o", cwd=tmp_path)
        sizes.append(corpus.code_size(rewrite(tmp_path / f"{march}.o", tmp_path)))
    assert sizes == [corpus.code_size(tmp_path / "rv32imc.o")] * 2
    assert "c.beqz" not in cross("objdump", "-d", "-Mno-aliases", tmp_path / "rv32imc.o")


def test_landing_pads_stay_aligned(tmp_path):
    (tmp_path / "a.s").write_text("".join(
        f".type f{label}, @function\nf{label}: auipc zero, {label}\n li a0, 1\n li a1, 1\n ret\n"
        f".size f{label}, . - f{label}\n" for label in range(4)))
    cross("as", "-march=rv32im", "-mabi=ilp32", "a.s", "-o", "a.o", cwd=tmp_path)
    symbols = cross("nm", "-S", rewrite(tmp_path / "a.o", tmp_path)).splitlines()
    assert [[int(field, 16) for field in line.split()[:2]] for line in symbols] == [
        [12 * index, 10] for index in range(4)]


def test_a_function_whose_address_comes_from_the_got_is_compressed(tmp_path):
    (tmp_path / "a.c").write_text("int f(int n) { return n + 1; } void *g(void) { return f; }")
    original = corpus.compile_source(tmp_path / "a.c", flags=["-fpic"])
    assert len(function(rewrite(original, tmp_path), "f")) == 4


def test_constants_among_code_keep_their_sizes(tmp_path):
    def sizes(elf):
        return sorted(re.findall(r" (\w+) OBJECT .* (\S+)\n", cross("readelf", "-sW", elf)))

    elf = corpus.build("format", stock=True)
    assert sizes(rewrite(elf, tmp_path)) == sizes(elf) != []
