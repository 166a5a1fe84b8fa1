"""The passes of -Os and -Oz: what they save, and what they must leave alone."""

import re

import pytest
from elftools.elf.elffile import ELFFile

from support import agreement, corpus
from support.agreement import ALONE, LEVELS, PASSES
from support.tools import cross, halfword

HAZARDS = corpus.SOURCES / "hazards"


def shrunk(elf, folder, *options):
    output = folder / "shrunk.elf"
    halfword("compress", *(options or ["-Oz"]), elf, "-o", output)
    return output


def functions(elf):
    """Each function's instructions, as lists of mnemonic and operands."""
    found = {}
    listing = cross("objdump", "-d", "--no-show-raw-insn", elf)
    for name, body in re.findall(r"^\w+ <(.+)>:\n((?:.+\n)+)", listing, re.M):
        if not name.startswith(".L"):
            lines = found[name] = []
        lines += [line.split("\t")[1:] for line in body.splitlines()]
    return found


def symbols(elf):
    with open(elf, "rb") as file:
        table = ELFFile(file).get_section_by_name(".symtab")
        return {symbol.name: symbol["st_value"] for symbol in table.iter_symbols()}


def build(folder, text, **options):
    source = folder / "case.S"
    source.write_text(f'#include "hazards/asm.h"\n{text}\n')
    return corpus.build(source, **options)


@pytest.mark.parametrize("tools", [{}, {"march": "rv32imc", "linker": "lld"}], ids=["ld", "lld-c"])
@pytest.mark.parametrize("name", ["conventions.S", "switching.S", "sections.S"])
def test_hand_written_code_behaves_the_same(name, tools):
    elf = corpus.build(HAZARDS / name, **tools)
    results = agreement.check(elf, [*LEVELS, *([] if tools else ALONE)], counts=False)
    assert results[("-Oz",)][0] < results[()][0]


@pytest.mark.parametrize("compiler, opt", [("gcc", "-Os"), ("gcc", "-O0"), ("clang", "-O2")])
def test_unusual_frames_behave_the_same(compiler, opt):
    agreement.check(corpus.build(HAZARDS / "language.c", compiler=compiler, opt=opt), LEVELS)


@pytest.mark.parametrize("options", [
    {"opt": "-O2"},
    {"compiler": "clang", "linker": "lld", "opt": "-Oz", "flags": ["-march=rv32im_zicsr"]},
    {"march": "rv32imc", "flags": ["-mcmodel=medany", "-msave-restore"]},
], ids=["gcc", "clang", "millicode"])
def test_firmware_behaves_the_same(options):
    elf = corpus.build(HAZARDS / "firmware.c", **options)
    assert corpus.run(elf).output.endswith("interrupted\n")
    agreement.check(elf, LEVELS, counts=False)


def test_code_in_ram_does_not_grow_to_match_code_that_it_cannot_share(tmp_path):
    elf = build(tmp_path, """
        .macro mix shift, reg
            slli a2, a0, \\shift
            addi \\reg, a2, \\shift
            xor a0, a0, \\reg
            addi a0, a0, \\shift
        .endm
        function in_ram, .data
            .irp shift, 1, 2, 3, 4, 5, 6
            mix \\shift, a2
            .endr
            ret
        end in_ram
        function reads_both
            add a0, a0, a2
            add a0, a0, a3
            ret
        end reads_both
        function main
            enter
            .rept 16
            .irp shift, 1, 2, 3, 4, 5, 6
            mix \\shift, a3
            call reads_both
            .endr
            .endr
            call in_ram
            show a0
            leave
        end main""", march="rv32imc")
    output = shrunk(elf, tmp_path)
    assert symbols(output)["__bss_end"] <= symbols(elf)["__bss_end"]
    assert corpus.code_size(output) < corpus.code_size(elf)
    assert corpus.run(output) == corpus.run(elf)


def test_program_still_unwinds_its_stack():
    elf = corpus.build(HAZARDS / "unwinding.c", flags=["-fexceptions"])
    assert corpus.run(elf).output.count("cleaning") == 6
    agreement.check(elf, [*LEVELS, *ALONE], counts=False)


def test_no_pass_calls_from_one_section_into_another(tmp_path):
    output = shrunk(corpus.build(HAZARDS / "sections.S"), tmp_path)
    added = 0
    for name, body in functions(output).items():
        for address in re.findall(r"\b([0-9a-f]{8}) <__halfword_", str(body)):
            added += "ram" in name
            if "ram" in name or "flash" in name:
                assert (int(address, 16) >= corpus.RAM) == ("ram" in name)
    assert added


def test_stack_is_used_as_before(tmp_path):
    elf = corpus.build([corpus.SOURCES / "search.c", HAZARDS / "depth.c"])
    expected = corpus.run(elf)
    assert int(re.search(r"stack (\d+)", expected.output)[1]) > 256
    assert corpus.run(shrunk(elf, tmp_path)) == expected


def test_kept_function_is_left_alone(tmp_path):
    elf = corpus.build("search")
    output = shrunk(elf, tmp_path, "-Oz", "--keep", "regcomp")

    def mnemonics(file):
        return [line[0] for line in functions(file)["regcomp"]]

    assert mnemonics(output) == mnemonics(elf)
    assert corpus.run(output) == corpus.run(elf)


def test_unreachable_functions_go_and_twins_fold(tmp_path):
    elf = build(tmp_path, """
        .irp name, twin_a, twin_b, unused
        function \\name
            stir a0
            ret
        end \\name
        .endr
        function for_another_image, .api
            ret
        end for_another_image
        function main
            enter
            call twin_a
            call twin_b
            show a0
            leave
        end main""", link_flags=["--no-gc-sections"])
    output = shrunk(elf, tmp_path, "-Os")
    values = symbols(output)
    assert values["twin_a"] == values["twin_b"]
    assert "unused" not in values and "for_another_image" in values
    assert corpus.run(output) == corpus.run(elf)


def test_global_function_keeps_a_result_that_this_image_ignores(tmp_path):
    elf = build(tmp_path, """
        function version
            li a0, 7
            li a1, 9
            ret
        end version
        function main
            enter
            call version
            li a0, 0
            li a1, 0
            leave
        end main""")
    assert functions(shrunk(elf, tmp_path))["version"] == functions(elf)["version"]


@pytest.mark.parametrize("linker", ["ld", "lld"])
def test_code_that_does_without_gp_still_does(linker, tmp_path):
    elf = build(tmp_path, """
        function on_waking
            .option push
            .option norelax
            lui a0, %hi(state)
            lw a0, %lo(state)(a0)
            .option pop
            ret
        end on_waking
        function main
            tail on_waking
        end main
            .section .sdata, "aw"
            .space 64
        state:
            .word 0""", linker=linker)
    assert "gp" not in str(functions(shrunk(elf, tmp_path))["on_waking"])


@pytest.mark.parametrize("side, is_hoisted", [
    ("li a3, 5", True),
    ("li a2, 5", False),  # the other side reads it
    ("li a1, 5; li a3, 0", False),  # the branch does
    ("lw a3, -4(a1)", False),  # it would trap
])
def test_side_is_hoisted_only_if_the_other_cannot_tell(side, is_hoisted, tmp_path):
    elf = build(tmp_path, f"""
        function pick
            beqz a1, 1f
            {side}
            j 2f
        1:  addi a3, a2, 1
            slli a3, a3, 2
            addi a2, a3, 1
        2:  add a0, a2, a3
            add a0, a0, a1
            ret
        end pick
        function main
            enter
            .irp taken, zero, sp
            mv a1, \\taken
            li a2, 3
            li a3, 4
            call pick
            show a0
            .endr
            leave
        end main""")
    output = shrunk(elf, tmp_path, "--passes=hoist")
    assert ("j" not in [line[0] for line in functions(output)["pick"]]) == is_hoisted
    assert corpus.run(output) == corpus.run(elf)


def test_explain_says_what_each_pass_saves(tmp_path):
    elf = corpus.build("text-newlib", linker="lld")
    saved = agreement.savings(elf, "-Oz")
    assert sorted(saved) == sorted(PASSES)
    assert all(size > 0 for size in saved.values()), saved
    plain = corpus.code_size(shrunk(elf, tmp_path, "--profile=full"))
    assert sum(saved.values()) == pytest.approx(plain - corpus.code_size(shrunk(elf, tmp_path)),
                                                abs=8)


@pytest.mark.parametrize("name", ["search", "text-newlib"])
def test_smaller_than_recompiling(name, tmp_path):
    rvc = corpus.build(name, march="rv32imc")
    for elf in (corpus.build(name), rvc):
        assert corpus.code_size(shrunk(elf, tmp_path)) <= 0.90 * corpus.code_size(rvc)


def test_result_is_reproducible_and_can_be_rewritten_again(tmp_path):
    elf = corpus.build("search")
    first = shrunk(elf, tmp_path).rename(tmp_path / "first.elf")
    assert shrunk(elf, tmp_path).read_bytes() == first.read_bytes()
    agreement.check(first, LEVELS, expand=True)


def test_library_shrinks_without_the_whole_program(tmp_path):
    library = corpus.library_folder("newlib") / "libc.a"
    sizes = []
    for level in ("--profile=full", "-Oz"):
        archive = shrunk(library, tmp_path, level).rename(tmp_path / f"lib{len(sizes)}.a")
        elf = corpus.build("text-newlib", libraries=[archive, corpus.libgcc()])
        assert corpus.run(elf) == corpus.run(corpus.build("text-newlib"))
        sizes.append(corpus.code_size(elf))
    assert sizes[1] < sizes[0]


@pytest.mark.parametrize("name", ["conventions.S", "switching.S"])
def test_hand_written_object_behaves_the_same(name, tmp_path):
    output = shrunk(corpus.compile_source(HAZARDS / name), tmp_path).rename(tmp_path / "case.o")
    assert corpus.run(corpus.build(output)) == corpus.run(corpus.build(HAZARDS / name))


def test_unknown_pass_is_refused_with_the_list(tmp_path):
    done = halfword("compress", "--passes=rename,nope", corpus.build("search"), "-o",
                    tmp_path / "out.elf", status=2)
    assert "'nope'" in done.stderr and ", ".join(PASSES) in done.stderr
