"""Firmware linked with SDK-style scripts boots the same, and its flash image shrinks."""

import re

import pytest
from elftools.elf.elffile import ELFFile

from support import corpus
from support.tools import ROOT, cross, halfword, run

FOLDER = ROOT / "tests" / "target" / "firmware"
SCRIPT = (FOLDER / "sdk.ld").read_text()
CONFIG = "    .config : { KEEP(*(.config)) } >config\n"
NO_CONFIG = [(CONFIG, ""), (".eh_frame) }", ".eh_frame .config) }")]
TOOLS = [("gcc", "ld"), ("clang", "lld")]
both_tools = pytest.mark.parametrize("tools", TOOLS, ids="-".join)


def link(folder, tools, edits=(), march="rv32im", flags=()):
    text = SCRIPT
    for old, new in edits:
        assert old in text
        text = text.replace(old, new)
    (folder / "sdk.ld").write_text(text)
    objects = [corpus.compile_source(source, compiler=tools[0], march=march) for source in
               (FOLDER / "start.S", FOLDER / "main.c", corpus.RUNTIME / "virt.c")]
    return corpus.link(objects, linker=tools[1], march=march, script=folder / "sdk.ld",
                       link_flags=flags, name="sdk")


def addresses(elf):
    with open(elf, "rb") as file:
        return {section.name: section["sh_addr"] for section in ELFFile(file).iter_sections()}


def value_of(symbol, elf):
    return int(re.search(rf"(\w+) \w {symbol}\n", cross("nm", elf))[1], 16)


def boots_the_same(elf, folder, command="compress", *options):
    output = folder / "out.elf"
    summary = halfword(command, *options, elf, "-o", output).stderr
    expected = corpus.run(elf, timeout=10)
    assert expected.status == 0 and ": 0\n" not in expected.output.replace("text end: 0", "")
    assert corpus.run(output, rvc=command == "compress", timeout=10) == expected
    assert "arning" not in cross("readelf", "-aW", output)
    return output, summary


IN_RAM = [(">itim AT>flash", ">flash"), (">ram AT>flash", ">flash"), (">ram AT>ram", ">flash"),
          ("flash (rx)", "flash (rwx)")]
# The code that start-up copies is all but its own.
COPIED_WHOLE = [("_etext = .;\n    } >flash", "_etext = .;\n    } >itim AT>flash"),
                ("__copy_table_start = .;", "__copy_table_start = .;\n"
                 "LONG(LOADADDR(.text)) LONG(ADDR(.text)) LONG(SIZEOF(.text) / 4)")]
LAYOUTS = {
    "plain": [],
    "in-ram": IN_RAM,
    "copied-whole": COPIED_WHOLE,
    "constants-in-text": [("*(.text .text.*)", "*(.text .text.* .rodata .rodata.* .srodata*)")],
    "filled": [("_etext = .;\n    } >flash", "_etext = .;\n    } >flash =0xffffffff")],
    "ramfunc-first": [("*(.data .data.*)\n", "\n"), ("*(.sdata .sdata.*)", "*(.sdata* .data*)")],
}


@both_tools
@pytest.mark.parametrize("layout", LAYOUTS)
def test_compress(layout, tools, tmp_path):
    elf = link(tmp_path, tools, NO_CONFIG + LAYOUTS[layout])
    for options in ([], ["-Oz"]):
        output, summary = boots_the_same(elf, tmp_path, "compress", *options)
        assert "stays" not in summary
        assert corpus.image_size(output) < 0.82 * corpus.image_size(elf)
        assert f"-> {corpus.image_size(output)} bytes" in summary


@both_tools
@pytest.mark.parametrize("layout", LAYOUTS)
def test_expand(layout, tools, tmp_path):
    elf = link(tmp_path, tools, NO_CONFIG + LAYOUTS[layout], march="rv32imc")
    boots_the_same(elf, tmp_path, "expand")


@both_tools
def test_fixed_sections_and_ram_keep_their_addresses(tools, tmp_path):
    elf = link(tmp_path, tools)
    output, summary = boots_the_same(elf, tmp_path)
    assert "0x80100000 in .config stays" in summary
    before, after = addresses(elf), addresses(output)
    for name in (".init", ".config", ".itim", ".data", ".bss"):
        assert after[name] == before[name]
    assert after[".rodata"] < before[".rodata"]


def probe(words, truth):
    return ("__init_array_end = .;", f"__init_array_end = .; LONG(1) LONG(1) probe = .; {words} "
            f"LONG(1) LONG(1)"), ("__stack =", f"probe_truth = {truth}; __stack =")


# Words whose meaning shows, and a symbol that should hold the same.
PROOFS = {
    "a named size": probe("LONG(SIZEOF(.text)) LONG(1)", "_etext"),
    "a copy's distance": probe("LONG(LOADADDR(.data) - ADDR(.data)) LONG(0)", "_sidata - _sdata"),
}


@both_tools
@pytest.mark.parametrize("proof", PROOFS)
def test_what_can_be_proved_is_updated(proof, tools, tmp_path):
    for command, march in (("compress", "rv32im"), ("expand", "rv32imc")):
        elf = link(tmp_path, tools, [*NO_CONFIG, *PROOFS[proof]], march=march)
        output, summary = boots_the_same(elf, tmp_path, command)
        assert "stays" not in summary
        assert value_of("probe_truth", output) != value_of("probe_truth", elf)


RODATA_END = "ADDR(.rodata) + SIZEOF(.rodata)"
# Nothing shows what these mean, so what they may mean has to stay.
DOUBTS = {
    "a size": probe(f"LONG({RODATA_END} - ADDR(.text)) LONG(1)", RODATA_END),
    "an end": probe("LONG(ADDR(.text) + SIZEOF(.text)) LONG(0)", "_etext"),
    "a function": probe("LONG(main) LONG(0)", "main"),
    "a load address": probe("LONG(LOADADDR(.data)) LONG(0)", "_sidata"),
    "a symbol": [("__stack =", "probe_value = SIZEOF(.text); probe_truth = _etext; __stack =")],
}


@both_tools
@pytest.mark.parametrize("doubt", DOUBTS)
def test_what_cannot_be_proved_stays_with_a_reason(doubt, tools, tmp_path):
    elf = link(tmp_path, tools, [*NO_CONFIG, *DOUBTS[doubt]])
    assert re.search(r"0x\w+ in \.\w+ stays: .* may hold", boots_the_same(elf, tmp_path)[1])
    assert "probe: 1" in corpus.run(elf).output

    elf = link(tmp_path, tools, [*NO_CONFIG, *DOUBTS[doubt]], march="rv32imc")
    refusal = halfword("expand", elf, "-o", "-", status=1).stderr
    assert "cannot grow" in refusal and "may hold" in refusal


@both_tools
def test_an_offset_that_the_script_chose_stays(tools, tmp_path):
    elf = link(tmp_path, tools, [("KEEP(*(.init)) }", "KEEP(*(.init)) . = ABSOLUTE(0x80000300); "
                                  "header = .; LONG(0x600d) }")])
    output, summary = boots_the_same(elf, tmp_path)
    assert re.search(r"80000300 \w header", cross("nm", output))
    assert "0x80000300 in .init stays" in summary


@both_tools
def test_an_expansion_that_would_overlap_is_refused(tools, tmp_path):
    size = corpus.image_size(link(tmp_path, tools, NO_CONFIG, march="rv32imc"))
    elf = link(tmp_path, tools, [("0x80100000", hex(0x80000200 + size & ~0xff))], march="rv32imc")
    refusal = halfword("expand", elf, "-o", tmp_path / "out.elf", status=1).stderr
    assert "overlap .config" in refusal and "linker script" in refusal
    assert not (tmp_path / "out.elf").exists()


def test_the_recipe_for_a_link_that_overflows_flash(tmp_path):
    size = corpus.image_size(link(tmp_path, TOOLS[0], NO_CONFIG))
    flash = size * 9 // 10
    with pytest.raises(RuntimeError, match="overflowed"):
        link(tmp_path, TOOLS[0], NO_CONFIG, flags=[f"--defsym=flash_room={flash}"])
    elf = link(tmp_path, TOOLS[0], NO_CONFIG, flags=["--defsym=flash_room=1M"])
    halfword("compress", "--max-size", flash, elf, "-o", tmp_path / "small.elf")
    cross("objcopy", "-O", "binary", tmp_path / "small.elf", tmp_path / "small.bin")
    assert (tmp_path / "small.bin").stat().st_size <= flash
    assert corpus.run(tmp_path / "small.bin") == corpus.run(elf)

    refusal = halfword("compress", "--max-size", size // 2, elf, "-o", "-", status=1).stderr
    assert "over --max-size" in refusal


@pytest.mark.parametrize("linker", ["ld", "lld"])
def test_a_jump_to_a_fixed_address_keeps_its_length(linker, tmp_path):
    """The code before it shrinks, which would take it out of the reach of a jal."""
    (tmp_path / "far.S").write_text("""
        .globl main, far
    main:
        .rept 200; addi t6, t6, 1; .endr
        j far
        .section .config, "ax"
    far:
        li a0, 0
        ret""")
    text = (corpus.RUNTIME / "virt.ld").read_text()
    (tmp_path / "far.ld").write_text(text.replace(
        "    __heap_start =", "    .config 0x80100300 : { *(.config) }\n    __heap_start ="))
    elf = corpus.build(tmp_path / "far.S", linker=linker, script=tmp_path / "far.ld")
    summary = halfword("compress", elf, "-o", tmp_path / "out.elf").stderr
    assert "no longer reach" in summary
    result, expected = corpus.run(tmp_path / "out.elf"), corpus.run(elf)
    assert result == expected and result.instructions == expected.instructions


@pytest.mark.parametrize("linker", ["ld", "lld"])
def test_a_symbol_that_slides_below_0x800_gets_no_c_lui(linker, tmp_path):
    (tmp_path / "low.S").write_text("""
        .globl _start
        .option norelax
    _start:
        lui a0, %hi(value); addi a0, a0, %lo(value)
        .rept 600; addi t6, t6, 1; .endr
        ret
        .section .rodata
    value:
        .word 7""")
    (tmp_path / "low.ld").write_text("SECTIONS { .text 0 : { *(.text) } .rodata : { *(.rodata) } }")
    elf = corpus.link([corpus.compile_source(tmp_path / "low.S")], linker=linker,
                      script=tmp_path / "low.ld", link_flags=["-e_start"])
    halfword("compress", elf, "-o", tmp_path / "out.elf")
    address = addresses(tmp_path / "out.elf")[".rodata"]
    assert address < 0x800 <= addresses(elf)[".rodata"]
    listing = cross("objdump", "-d", "-Mno-aliases", tmp_path / "out.elf")
    assert re.search(rf"c\.li\sa0,0\n.*addi\sa0,a0,{address}\b", listing)


# name: (assembly to add, edits of the script)
COINCIDENCES = {
    # rand's seed is 1, which is also the size in words of two such handlers.
    "default handlers": ("""
        .weak one, two, three
    one: j one
    two: j two
    three: j three
        .globl four, five
    four: li a0, 1; ret
    five: ret
        .section .tdata, "awT"
        .word 1
        .data
        .word one, two, three, four, five""", []),
    # Relaxing the calls leaves the section's last zeros at no round address.
    "fill": ("""
        .balign 64
        .type aligned, @function
    aligned:
        .rept 80; mul a0, a0, a0; .endr
        .rept 5; call main; .endr
        .size aligned, . - aligned""", []),
    "a table of equal values": ("""
        .section .last, "a"
        .type table, @object
    table: .fill 4096, 1, 8
        .size table, . - table""", [
        (".eh_frame :", ".last : ALIGN(4096) { *(.last) } >flash\n.eh_frame :")]),
    "a padded load address": ("""
        .data
        .balign 256
        .word 1""", [(".data : ALIGN(8)", ".gap (NOLOAD) : { . += 4; } >ram\n.data : ALIGN(256)")]),
}


@pytest.mark.parametrize("linker", ["ld", "lld"])
@pytest.mark.parametrize("name", COINCIDENCES)
def test_coincidences_hold_no_address(name, linker, tmp_path):
    source, edits = COINCIDENCES[name]
    (tmp_path / "a.S").write_text(source + "\n")
    text = (corpus.RUNTIME / "virt.ld").read_text()
    for old, new in edits:
        text = text.replace(old, new)
    (tmp_path / "a.ld").write_text(text)
    for march, commands in (("rv32im", ["compress", "expand"]), ("rv32imc", ["expand"])):
        elf = corpus.build([tmp_path / "a.S", corpus.SOURCES / "search.c"], linker=linker,
                           march=march, script=tmp_path / "a.ld", link_flags=["--no-gc-sections"])
        expected = corpus.run(elf)
        for command in commands:
            assert "stays" not in halfword(command, elf, "-o", tmp_path / "out.elf").stderr
            elf = tmp_path / "out.elf"
            assert corpus.run(elf, rvc=command == "compress") == expected


def test_a_variable_that_equals_the_address_of_a_function_holds_nothing(tmp_path):
    def build(value):
        (tmp_path / "a.c").write_text(f"volatile int n = {value}; int main() {{ return !n; }}")
        return corpus.build(tmp_path / "a.c")

    elf = build(value_of("exit", build(1)))
    assert "stays" not in halfword("compress", elf, "-o", tmp_path / "out.elf").stderr


@pytest.mark.parametrize("linker", [corpus.CROSS + "ld", "ld.lld-22"])
def test_data_follows_the_code_when_there_is_no_script(linker, tmp_path):
    (tmp_path / "a.s").write_text("""
        .globl _start
    _start:
        lw a0, value
        .rept 5000; addi a1, a1, 1; .endr
        .section .tbss, "awT", @nobits
        .space 4
        .data
    value:
        .fill 1000, 4, 7""")
    for command, march, change in (("compress", "rv32im", -8192), ("expand", "rv32imc", 8192)):
        cross("as", f"-march={march}", "-mabi=ilp32", "a.s", "-o", "a.o", cwd=tmp_path)
        run(linker, "-melf32lriscv", "--emit-relocs", "a.o", "-o", "a.elf", cwd=tmp_path)
        halfword(command, "a.elf", "-o", "b.elf", cwd=tmp_path)
        before, after = addresses(tmp_path / "a.elf"), addresses(tmp_path / "b.elf")
        assert (after[".data"] - before[".data"]) / change >= 1
        assert re.search(f"# {after['.data']:x} <", cross("objdump", "-d", tmp_path / "b.elf"))


def header_word(value):
    return ("KEEP(*(.init)) }", f"KEEP(*(.init)) . = ALIGN(4); header = .; LONG({value}) }}")


@both_tools
@pytest.mark.parametrize("edits, words", [
    ([header_word("main - _start")], "may hold the distance"),
    ([header_word("SIZEOF(.text) + SIZEOF(.rodata)"),
      (".rodata : ALIGN(8)", ".odd : { BYTE(1) . = ALIGN(4); } >flash .rodata : ALIGN(64)"),
      ("SIZEOF(.text) + SIZEOF", "SIZEOF(.text) + SIZEOF(.odd) + SIZEOF")], "may hold the size"),
    ([("__data_size = SIZEOF(.data);", "flash_free = ORIGIN(flash) + 64K - __image_end; "
       "__data_size = SIZEOF(.data);")], "flash_free may be counted"),
    ([("__data_size = SIZEOF(.data);", "alias = LOADADDR(.data) + 0x8000000; "
       "__data_size = SIZEOF(.data);")], "alias may be counted"),
], ids=["an offset in a header", "a sum of sizes", "the room that is left", "another window"])
def test_what_a_script_counts_from_stays(edits, words, tools, tmp_path):
    (tmp_path / "use.s").write_text(
        '.weak flash_free, alias; .section .data.use, "awR"; .word flash_free, alias\n')
    use = corpus.compile_source(tmp_path / "use.s", compiler="clang")
    elf = link(tmp_path, tools, NO_CONFIG + edits, flags=[use])
    assert words in boots_the_same(elf, tmp_path)[1]


@both_tools
def test_a_name_for_the_last_byte_of_the_code_stays_last(tools, tmp_path):
    edits = [*NO_CONFIG, (". = ALIGN(16);\n        _etext = .;", "_etext = .; last = . - 1;")]
    output, _ = boots_the_same(link(tmp_path, tools, edits), tmp_path)
    assert value_of("last", output) == value_of("_etext", output) - 1
