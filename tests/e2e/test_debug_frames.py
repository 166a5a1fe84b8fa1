"""Unwinding through rewritten code: by a debugger at any instruction, and by the program itself."""

import pytest

from support import corpus, debugger
from support.debugger import DEBUGGEE, REWRITES, rewrite
from support.tools import cross

UNWINDER = DEBUGGEE.with_name("unwinder.c")


@pytest.mark.parametrize("compiler, opt, how", [
    ("gcc", "-O2", "compress"),
    ("gcc", "-O2", "Os"),
    ("gcc", "-O0", "Oz"),
    ("gcc", "-O2", "Oz"),
    ("clang", "-O2", "Oz"),
])
def test_gdb_unwinds_from_every_instruction(compiler, opt, how, tmp_path):
    before = corpus.build(DEBUGGEE, compiler=compiler, linker="lld", opt=opt, flags=["-g"])
    after = rewrite(before, how, tmp_path)
    results = debugger.unwind_everywhere(after, debugger.instructions(after))
    assert len(results) > 300
    # longjmp is between two stacks, and Clang does not save ra to call what never returns.
    results = {address: result for address, result in results.items()
               if result[1][0] != "longjmp" and (compiler == "gcc" or "bail_out" not in result[1])}
    assert {hex(address): names for address, (right, names) in results.items()
            if not right} == {}


def test_backtraces_pass_through_shared_prologues_with_no_debug_data(tmp_path):
    before = corpus.build(DEBUGGEE, libc="newlib")
    after = rewrite(before, "Oz", tmp_path)
    assert "prologue" in cross("nm", after)
    old, new = ({tuple(name for name, _, _ in stop if not name.startswith("__halfword"))
                 for stop in debugger.backtraces(elf, "*probe") if stop[-1][0] == "main"}
                for elf in (before, after))
    assert len(old) > 5 and old <= new


SECTIONS = """
    .eh_frame_hdr : { __search_start = .; *(.eh_frame_hdr) __search_end = .; } >flash
    .eh_frame : ALIGN(4) { __eh_frame_start = .; KEEP(*(.eh_frame)) LONG(0) } >flash
"""

# As picolibc's script for C++ has them: in a section of another name.
AMONG_DATA = """
    .except : ALIGN(4) {
        LONG(0x13) __eh_frame_start = .; KEEP(*(.eh_frame)) LONG(0) LONG(0x13)
        __search_start = .; __search_end = .;
    } >flash
"""


def linker_script(tables, folder):
    head, _, rest = (corpus.RUNTIME / "virt.ld").read_text().partition("    .eh_frame :")
    path = folder / "unwinder.ld"
    path.write_text(head + tables + rest.partition(">flash")[2])
    return path


@pytest.mark.parametrize("as_object", [False, True], ids=["executable", "object"])
@pytest.mark.parametrize("how", REWRITES)
@pytest.mark.parametrize("compiler, linker, flags, tables", [
    ("gcc", "ld", [], SECTIONS),
    ("gcc", "ld", ["-fno-function-sections", "-g"], AMONG_DATA),
    ("clang", "lld", ["-g"], SECTIONS),
    ("clang", "lld", ["-mno-relax"], AMONG_DATA),
], ids=["gcc", "gcc-among-data", "clang", "clang-folded-among-data"])
def test_cleanups_run_when_the_program_unwinds(compiler, linker, flags, tables, how, as_object,
                                               tmp_path):
    march = REWRITES[how][0]
    searched = tables is SECTIONS and linker == "lld"  # this GNU ld makes no search table
    options = {"linker": linker, "march": march, "script": linker_script(tables, tmp_path),
               "link_flags": ["--eh-frame-hdr"] if searched else []}
    code = corpus.compile_source(UNWINDER, compiler=compiler, opt="-O2", march=march,
                                 flags=["-fexceptions", *flags])
    before = corpus.build(code, **options)
    if as_object:
        after = corpus.build(rewrite(code, how, tmp_path), **options)
    else:
        after = rewrite(before, how, tmp_path)
    expected = corpus.run(before)
    assert expected.output.count("cleaned up") == 27
    assert ("search table is right" in expected.output) == searched
    assert corpus.code_size(after) != corpus.code_size(before)
    assert corpus.run(after, rvc=as_object or how != "expand") == expected
    assert debugger.complaints(after) <= debugger.complaints(before)
