"""Line tables, scopes and variables after a rewrite, as addr2line and GDB see them."""

import pytest

from support import corpus, debugger
from support.debugger import DEBUGGEE, LLVM, REWRITES, rewrite

ONE_SECTION = "-fno-function-sections"

# name: (compiler, linker, optimisation, flags)
BUILDS = {
    "gcc-2": ("gcc", "ld", "-O2",
              ["-gdwarf-2", "-gstrict-dwarf", ONE_SECTION, "-fno-reorder-functions"]),
    "gcc-3": ("gcc", "lld", "-O0", ["-gdwarf-3"]),
    "gcc-4-views": ("gcc", "ld", "-O2", ["-gdwarf-4", "-gvariable-location-views", "-g3"]),
    "gcc-5": ("gcc", "ld", "-Os", ["-gdwarf-5", ONE_SECTION, "-fdebug-types-section"]),
    "gcc-5-millicode": ("gcc", "lld", "-Os", ["-gdwarf-5", "-msave-restore", "-mno-relax"]),
    "clang-4-folded": ("clang", "ld", "-O2", ["-gdwarf-4", "-mno-relax", ONE_SECTION]),
    "clang-5": ("clang", "lld", "-O2", ["-gdwarf-5", "-gdwarf-aranges"]),
    "clang-5-folded": ("clang", "lld", "-Os", ["-gdwarf-5", "-mno-relax", ONE_SECTION]),
}


def build(name, how, folder, *, as_object):
    """The program before and after the rewrite, which comes before or after the link."""
    compiler, linker, opt, flags = BUILDS[name]
    march = REWRITES[how][0]
    code = corpus.compile_source(DEBUGGEE, compiler=compiler, opt=opt, march=march, flags=flags)
    # picolibc has DWARF 5, and readelf cannot read that beside older location lists.
    libc = "picolibc" if "gcc-5" in name else "newlib"
    options = {"linker": linker, "march": march, "libc": libc}
    before = corpus.build(code, **options)
    if not as_object:
        return before, rewrite(before, how, folder)
    new_code = rewrite(code, how, folder)
    assert debugger.complaints(new_code) <= debugger.complaints(code)
    return before, corpus.build(new_code, **options)


@pytest.mark.parametrize("as_object", [False, True], ids=["executable", "object"])
@pytest.mark.parametrize("how", ["compress", "expand"])
@pytest.mark.parametrize("name", BUILDS)
def test_every_instruction_keeps_its_line_and_inlined_callers(name, how, as_object, tmp_path):
    before, after = build(name, how, tmp_path, as_object=as_object)
    order = debugger.source_order(before, tool=LLVM)
    assert len(order) > 150
    assert debugger.source_order(after, tool=LLVM) == order
    # GNU addr2line cannot read Clang's own DWARF 5 range lists, though it can the new ones.
    assert "clang-5" in name or debugger.source_order(after) == debugger.source_order(before)
    assert debugger.complaints(after) <= debugger.complaints(before)


def line_of(text):
    lines = DEBUGGEE.read_text().splitlines()
    return next(f"debuggee.c:{i}" for i, line in enumerate(lines, 1) if text in line)


@pytest.mark.parametrize("name, how, as_object", [
    ("gcc-2", "compress", False), ("gcc-3", "expand", False), ("gcc-4-views", "compress", True),
    ("gcc-5", "expand", True), ("clang-5", "compress", True), ("clang-4-folded", "compress", False),
])
def test_gdb_sees_the_same_stack_and_variables(name, how, as_object, tmp_path):
    before, after = build(name, how, tmp_path, as_object=as_object)
    places = ["probe", "leaf_two", line_of("cells[5000] =")]
    stops = debugger.backtraces(before, *places)
    assert sum(stop[-1][0] == "main" for stop in stops) >= 29
    assert debugger.backtraces(after, *places) == stops


@pytest.mark.parametrize("name, how, as_object", [
    ("gcc-2", "Oz", False), ("gcc-3", "Oz", False), ("gcc-4-views", "Os", False),
    ("gcc-5", "Oz", False), ("gcc-5", "Oz", True), ("gcc-5-millicode", "Oz", False),
    ("clang-5", "Oz", False), ("clang-5-folded", "Os", False), ("clang-4-folded", "Oz", True),
])
def test_passes_keep_backtraces_and_show_no_wrong_variable(name, how, as_object, tmp_path):
    before, after = build(name, how, tmp_path, as_object=as_object)
    old_stops, new_stops = (debugger.backtraces(elf, "*probe") for elf in (before, after))
    assert [[frame[:2] for frame in stop] for stop in new_stops] == \
        [[frame[:2] for frame in stop] for stop in old_stops]
    known = 0
    for old_stop, new_stop in zip(old_stops, new_stops):
        for (function, line, old), (_, _, new) in zip(old_stop, new_stop):
            for variable, value in new.items():
                known += value is not None
                assert value in (None, old[variable]), (function, line, variable)
    assert known > 0
    assert debugger.complaints(after) <= debugger.complaints(before)
