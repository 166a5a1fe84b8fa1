"""A submission gets nothing from the host's files, and cannot hold the grader up."""

import os

import pytest

from support.lab import BSEARCH, Grade, edited, write
from support.tools import halfword

SECRET = "swordfish"
AS_NAME = ".data\n.global login_name\nlogin_name:\n{}\n.byte 0\n.text\n"


@pytest.mark.parametrize("attempt", [
    '.incbin "{secret}"',
    '.incbin "../secret.h"',
    '.INCBIN "{secret}", 0, 40',
    'nop; .incbin "{secret}"',
    '.incbin "link.h"',
    '.incbin "../student-other/secret.h"',
    '.include "{secret}"',
    '.include "nested.inc"',
    '.irp end, bin\n.inc\\end "{secret}"\n.endr',
    '.macro take what\n.\\what "{secret}"\n.endm\ntake include',
    '.incbin "\\056./secret.h"',
    '#include "{secret}"',
    '#include <{secret}>',
    '#include "../secret.h"',
    '#include "link.h"',
    '#include "nested.h"',
    '#include <../../../../../../../../../../../..{secret}>',
    '#define WHERE "{secret}"\n#include WHERE',
    '.if __COUNTER__\n.endif\n#if __COUNTER__\n#include "{secret}"\n#endif',
    '#import "{secret}"',
    '#include "{secret}"\n#include WORD',
    '#line 1 "{secret}"\n#error',
])
def test_a_file_outside_the_folder_stays_unread(tmp_path, attempt):
    text = f'#define WORD "{SECRET}"\n{SECRET}\n#error {SECRET}\n'
    secret = write(tmp_path, text, "secret.h")
    write(tmp_path, text, "student-other/secret.h")
    path = write(tmp_path, AS_NAME.format(attempt.format(secret=secret)) + BSEARCH, "student/lab.S")
    (path.parent / "link.h").symlink_to(secret)
    write(path.parent, f'#include "{secret}"\n', "nested.h")
    write(path.parent, f'.incbin "{secret}"\n', "nested.inc")

    done = halfword("lab", "--tests", "bsearch", path, status=1, cwd=tmp_path)
    assert done.stdout == "score: 0.00\n"
    assert "rror" in done.stderr and SECRET not in done.stderr


@pytest.mark.parametrize("attempt", ['#include "ada.S"', '.include "./ada.S"', '.incbin "ada.S"'])
def test_a_classmates_file_in_the_same_folder_stays_unread(tmp_path, attempt):
    write(tmp_path, BSEARCH, "ada.S")
    grade = Grade(write(tmp_path, attempt + "\n"), "--tests", "bsearch")
    assert grade.score == 0 and "ada.S is a submission itself" in grade.text


def test_files_in_the_folder_and_the_toolchains_headers_are_allowed(tmp_path):
    write(tmp_path, "#define FRAME 16\n", "my parts/sizes.h")
    write(tmp_path, '.macro leave\naddi sp, sp, 16\nret\n.endm\n.include "more.inc"', "macros.inc")
    write(tmp_path, ".equ ABSENT, -1\n", "more.inc")
    write(tmp_path, "--grace--", "name.txt")
    text = ('#include "my parts/sizes.h"\n#include <float.h>\n#include <newlib.h>\n'
            '.include "macros.inc" // for leave\n.if 0\n.include "/absent"\n.endif\n'
            + AS_NAME.format('.incbin "name.txt", 2, 5')
            + edited(BSEARCH, ("sp, -16", "sp, -FRAME"), ("addi sp, sp, 16; ret", "leave"),
                     ("li a0, -1", "li a0, ABSENT; li s1, FLT_RADIX")))
    path = write(tmp_path, text)
    output = halfword("lab", "--results-only", "--tests", "bsearch", path).stdout
    line = 1 + text.split("\n").index("    li s1, FLT_RADIX")
    assert ", by grace\n" in output and f"lab.S:{line}: asm_bsearch changes s1" in output


@pytest.mark.parametrize("text", [
    ".space 0x7fffffff, 1",
    ".bss\n.space 0x7fffffff",
    ".macro again\nagain\n.endm\nagain",
    '.include "lab.S"\n.include "lab.S"\n.include "lab.S"',
    '#include "lab.S"',
    "\0",
    "// " + "x" * 2**20,
], ids=lambda text: repr(text[:20]))
def test_a_source_that_would_fill_the_host_scores_zero(tmp_path, text):
    grade = Grade(write(tmp_path, text + "\n" + BSEARCH))
    assert grade.score == 0 and grade.faults == []


def test_no_temporary_file_is_left(tmp_path):
    (tmp_path / "tmp").mkdir()
    halfword("lab", "--tests", "bsearch", write(tmp_path, BSEARCH), write(tmp_path, "?", "bad.S"),
             status=1, env={**os.environ, "TMPDIR": str(tmp_path / "tmp")})
    assert list((tmp_path / "tmp").iterdir()) == []
