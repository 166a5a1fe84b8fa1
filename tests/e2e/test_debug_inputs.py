"""Debug data in its rarer forms, and what happens to the kinds that cannot be updated."""

import random

import pytest
from elftools.elf.elffile import ELFFile

from support import corpus, debugger
from support.debugger import DEBUGGEE, GNU, LLVM, rewrite, section_names, source_order
from support.tools import cross, halfword, run


def build(*flags, libc="newlib", **options):
    return corpus.build(DEBUGGEE, flags=["-g", *flags], opt="-O2", libc=libc, **options)


@pytest.mark.parametrize("kind", ["zlib", "zstd", "zlib-gnu"])
def test_compressed_sections_stay_compressed(kind, tmp_path):
    plain, packed, unpacked = build(), tmp_path / "packed.elf", tmp_path / "unpacked.elf"
    cross("objcopy", f"--compress-debug-sections={kind}", plain, packed)
    after = rewrite(packed, "Oz", tmp_path)
    cross("objcopy", "--decompress-debug-sections", after, unpacked)
    assert after.stat().st_size < unpacked.stat().st_size - 3000
    assert source_order(unpacked) == source_order(rewrite(plain, "Oz", tmp_path))


def test_code_at_address_zero_is_not_taken_for_discarded_code(tmp_path):
    script = tmp_path / "zero.ld"
    script.write_text((corpus.RUNTIME / "virt.ld").read_text().replace("0x80000000", "0"))
    low, high = (rewrite(build(libc="picolibc", **options), "compress", tmp_path)
                 for options in ({"script": script}, {}))
    assert source_order(low, tool=LLVM) == source_order(high, tool=LLVM)


@pytest.mark.parametrize("as_object", [False, True], ids=["executable", "object"])
@pytest.mark.parametrize("version", [2, 4, 5])
def test_assembly_outgrows_the_size_field_that_gas_gave_it(version, as_object, tmp_path):
    source = tmp_path / "main.s"
    source.write_text(".globl main\n.type main, @function\nmain:\n" + "addi a0, a0, 1\n" * 50 +
                      "li a0, 0\nret\n.size main, . - main\n")
    code = corpus.compile_source(source, march="rv32imc", flags=[f"-Wa,--gdwarf-{version}"])
    before = corpus.build(code, march="rv32imc", libc="newlib")
    after = (corpus.build(rewrite(code, "expand", tmp_path), march="rv32imc", libc="newlib")
             if as_object else rewrite(before, "expand", tmp_path))
    for tool in (GNU, LLVM):
        assert len(source_order(before, tool=tool)) == 52
        assert source_order(after, tool=tool) == source_order(before, tool=tool)
    assert debugger.complaints(after) <= debugger.complaints(before)


@pytest.mark.parametrize("program, options", [
    ("shapes", {"compiler": "clang", "linker": "lld", "link_flags": ["--icf=all"]}),
    ("format", {"stock": True}),
])
def test_a_real_program_keeps_its_lines_there_and_back(program, options, tmp_path):
    before = corpus.build(program, flags=["-g"], **options)
    compressed = rewrite(before, "compress", tmp_path)
    order = source_order(before, tool=LLVM)
    for after in (compressed, rewrite(compressed, "expand", tmp_path)):
        assert source_order(after, tool=LLVM) == order
    assert rewrite(compressed, "compress", tmp_path).read_bytes() == compressed.read_bytes()


def test_macros_still_find_their_files(tmp_path):
    before = build("-g3")
    after = rewrite(before, "Oz", tmp_path)
    answers = [run("gdb-multiarch", "-nx", "-batch", elf, "-ex", "list _exit,+0", "-ex",
                   "info macro FINISHER_PASS").stdout for elf in (before, after)]
    assert "virt.c" in answers[0] and answers[1] == answers[0]


@pytest.mark.parametrize("version", [4, 5])
def test_split_dwarf_is_dropped(version, tmp_path):
    before = build(f"-gdwarf-{version}", "-gsplit-dwarf", "-mno-relax", compiler="clang",
                   linker="lld")
    after = tmp_path / "after.elf"
    summary = halfword("compress", before, "-o", after).stderr
    assert "dropped the debug data" in summary and ".dwo files" in summary
    assert {name for name in section_names(after) if name.startswith(".debug")} == {".debug_frame"}
    assert corpus.run(after) == corpus.run(before)


def test_a_link_to_the_old_debug_file_is_dropped(tmp_path):
    before, after = tmp_path / "before.elf", tmp_path / "after.elf"
    cross("objcopy", f"--add-gnu-debuglink={build()}", build(), before)
    assert "dropped .gnu_debuglink" in halfword("compress", before, "-o", after).stderr
    assert ".gnu_debuglink" not in section_names(after)
    assert source_order(after) == source_order(before)


@pytest.mark.parametrize("compiler, linker", [("gcc", "ld"), ("clang", "lld")])
def test_damaged_debug_data_never_changes_the_program(compiler, linker, tmp_path):
    clean = build(compiler=compiler, linker=linker)
    with open(clean, "rb") as file:
        extents = [(each["sh_offset"], each["sh_size"])
                   for each in ELFFile(file).iter_sections() if each.name.startswith(".debug")]

    def compressed(elf):
        summary = halfword("compress", "-Oz", elf, "-o", tmp_path / "out.elf").stderr
        with open(tmp_path / "out.elf", "rb") as file:
            return ELFFile(file).get_section_by_name(".text").data(), "dropped" in summary

    expected, _ = compressed(clean)
    chance, drops = random.Random(1), 0
    for _ in range(40):
        data = bytearray(clean.read_bytes())
        offset, size = chance.choice(extents)
        for _ in range(4):
            data[offset + chance.randrange(size)] = chance.choice([0, 1, 0x7f, 0x80, 0xff])
        (tmp_path / "damaged.elf").write_bytes(data)
        code, dropped = compressed(tmp_path / "damaged.elf")
        assert code == expected
        drops += dropped
    assert 0 < drops < 40
