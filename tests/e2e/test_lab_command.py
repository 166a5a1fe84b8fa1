"""halfword lab as students and teachers use it."""

import ast
import csv
import io
import json
import re

import pytest

from support.lab import BSEARCH, ENDLESS, FIB, RIGHT, SORT, Grade, edited, submission, write
from support.tools import ROOT, halfword

MODEL = ROOT / "firmware/lab/functions.S"
TEMPLATE = ROOT / "examples/lab/template.S"
PARTIAL = "warning: not every problem was run"
CHANGES_S2 = submission(fib=edited(FIB, ("li t0, 1", "li t0, 1; li s2, 0")))
HEADING = "/*" + " a long comment\n" * 12 + "*/\n#define THREE 3\n# 1. Save ra\n# 2\n"
ONLY_FIB = ".data\n.global test\ntest: .word TEST_FIB\n.text\n"


def named(login_name, text=RIGHT):
    return f'.data\n.global login_name\nlogin_name: .string "{login_name}"\n.text\n' + text


def rows(*arguments, status=1):
    output = halfword("lab", "--csv", *arguments, status=status).stdout
    return list(csv.DictReader(io.StringIO(output)))


def problems_in(output):
    return re.findall(r"^(\w+): \d+ of 30 cases", output, re.M)


@pytest.mark.parametrize("board", ["sifive_e", "virt", "hifive1", "hifive1-revb"])
@pytest.mark.parametrize("files", [[], [MODEL]], ids=["built-in", "loaded"])
def test_the_model_answer_is_flawless(board, files):
    done = halfword("lab", "--strict", "--on", f"qemu:{board}", *files)
    assert done.stdout.count("30 of 30 cases passed") == 4
    assert done.stdout.endswith("score: 100.00\n")
    assert not re.search("fault:|note:", done.stdout) and done.stderr == ""


def test_the_model_answer_returns_null_when_malloc_does(tmp_path):
    text = MODEL.read_text().replace("call    malloc", "li a0, -64; call malloc")
    done = halfword("lab", "--verbose", "--tests", "strconcat", write(tmp_path, text), status=1)
    assert done.stdout.count("actual:   NULL\n") == 30
    assert re.findall(r"fault: \S+ (.*)", done.stdout) == ["asm_strconcat gives a wrong result"]


def test_the_template_assembles_and_shows_its_failed_cases():
    done = halfword("lab", TEMPLATE, status=1)
    assert "  case 3: asm_fib(2)\n    expected: 1\n    actual:   2\n" in done.stdout
    assert len(problems_in(done.stdout)) == 4 and done.stderr == ""


def test_the_manuals_first_attempt_goes_as_it_says(tmp_path):
    attempt, faults, scores = re.findall(r"```\w*\n(.*?)```", (ROOT / "docs/lab.md").read_text(),
                                         re.S)[1:4]
    done = halfword("lab", "--tests", "fib", write(tmp_path, attempt), status=1)
    assert set(faults.splitlines()) <= set(done.stdout.splitlines())
    mended = edited(attempt, ("t1", "s1"),
                    ("sw      ra", "sw s0, 0(sp); sw s1, 4(sp); sw ra"),
                    ("lw      ra", "lw s0, 0(sp); lw s1, 4(sp); lw ra"))
    done = halfword("lab", "--tests", "fib", write(tmp_path, mended))
    assert (done.stdout + done.stderr).endswith(scores)


def test_the_expected_values_are_right(tmp_path):
    """Every case fails here, so all are shown, and Python works each of them out again."""
    text = re.sub(r"j asm_\w+", "unimp", ENDLESS)
    output = halfword("lab", "--verbose", write(tmp_path, text), status=1).stdout

    def asm_fib(n, a=0, b=1):
        return a if n == 0 else asm_fib(n - 1, b, a + b)

    def asm_bsearch(values, key, start, end):
        assert values == sorted(values) and all(abs(key - value) < 2**31 for value in values)
        middle = (start + end) // 2
        if start > end or values[middle] == key:
            return -1 if start > end else middle
        bounds = (middle + 1, end) if values[middle] < key else (start, middle - 1)
        return asm_bsearch(values, key, *bounds)

    def asm_sort_int(values, count):
        assert len(values) == count and max(values, default=0) - min(values, default=0) < 2**31
        return sorted(values)

    functions = {"asm_fib": asm_fib, "asm_bsearch": asm_bsearch, "asm_sort_int": asm_sort_int,
                 "asm_strconcat": lambda a, b: a + b}
    cases = re.findall(r"case \d+: (\w+)\((.*)\)\n +expected: (.*)", output.translate(
        str.maketrans("{}", "[]")))
    assert len(set(cases)) == 120
    for name, arguments, expected in cases:
        assert functions[name](*ast.literal_eval(f"({arguments},)")) == ast.literal_eval(expected)
    assert 10 <= sum(case[2] == "-1" for case in cases) <= 20
    assert all(edge in output for edge in ("{}, 0)", "}, 99)", "-2147483648", " 2147483647",
                                           '("", "")', "asm_fib(0)", "asm_fib(30)"))


def test_both_scores_are_shown_and_the_second_decides(tmp_path):
    path = write(tmp_path, CHANGES_S2)
    output = halfword("lab", path, status=1).stdout
    assert re.search(r"total +100.00 +75.00\n\nscore: 75.00\n$", output)
    assert halfword("lab", "--results-only", path).stdout.endswith("score: 100.00\n")


def test_the_word_test_counts_only_for_one_file_as_text(tmp_path):
    path = write(tmp_path, ONLY_FIB + RIGHT)
    done = halfword("lab", path)
    assert problems_in(done.stdout) == ["fib"] and PARTIAL in done.stderr
    done = halfword("lab", "--tests", "sort,bsearch", path)
    assert problems_in(done.stdout) == ["sort", "bsearch"] and PARTIAL in done.stderr
    assert Grade(path).score == 100
    assert rows(path, status=0)[0]["score"] == "100.00"
    assert re.search(r" 100.00 +100.00$", halfword("lab", tmp_path).stdout)


@pytest.mark.parametrize("text", [
    edited(RIGHT, ("fib_done", "test")),  # a label of that name is not the word
    ".data\n.global test\ntest: .word 0\n.text\n" + RIGHT,
])
def test_a_test_that_holds_no_flags_runs_everything(tmp_path, text):
    assert len(problems_in(halfword("lab", write(tmp_path, text)).stdout)) == 4


def test_a_missing_function_fails_only_its_own_problem(tmp_path):
    grade = Grade(write(tmp_path, submission(strconcat="", sort=SORT[:SORT.index("asm_cmp:")])))
    assert grade.scores == {"sort": 1.67, "strconcat": 0, "fib": 25, "bsearch": 25}
    assert "asm_strconcat is missing" in grade.text
    assert "asm_sort_int needs asm_cmp, which is not defined" in grade.text


def test_a_function_at_an_odd_address_is_not_run(tmp_path):
    assert Grade(write(tmp_path, ".byte 0\nasm_fib: ret\n"), "--tests", "fib").faults == [
        "asm_fib lies at an odd address: put .balign 4 before it"]


@pytest.mark.parametrize("line, message", [
    ("addi a0, a0", "Error: illegal operands"),
    ("#define 3 words", "hint: the preprocessor"),
    ("\N{NO-BREAK SPACE}ret", "not ASCII"),
    ('#include "absent.h"', "absent.h is not a file"),
    ('.include "absent.inc"', "absent.inc is not a file"),
])
def test_an_error_names_the_students_line(tmp_path, line, message):
    write(tmp_path, HEADING + f"{line}\n{RIGHT}", "my lab.S")
    done = halfword("lab", "my lab.S", status=1, cwd=tmp_path)
    assert done.stderr.startswith("my lab.S:17:") and message in done.stderr
    assert done.stdout == "score: 0.00\n"


@pytest.mark.parametrize("comments", [
    "# if n is 0, return\n# else recurse", "#if n < 2\n#else", "# include the last\n# line up",
    "#ifdef ABSENT\nwrong\n#endif\n# if so",
])
def test_a_comment_that_looks_like_a_directive_is_taken_with_a_warning(tmp_path, comments):
    write(tmp_path, HEADING + f"{comments}\n{FIB}")
    done = halfword("lab", "--tests", "fib", "lab.S", cwd=tmp_path)
    assert f"lab.S:{17 + comments.count(chr(10))}: warning: taken as a comment" in done.stderr


def test_a_comment_that_swallows_the_next_line_is_pointed_out(tmp_path):
    path = write(tmp_path, edited(FIB, ("mv s1, a0", "// first \\; mv s1, a0")))
    assert "lab.S:13:5: warning: multi-line comment" in Grade(path, "--tests", "fib").text


@pytest.mark.parametrize("content", [
    b"\xef\xbb\xbf" + BSEARCH.encode(),
    BSEARCH.replace("\n", "\r\n").encode(),
    BSEARCH.rstrip().encode(),
    b"// caf\xe9, don't\n# it's Latin-1\n" + BSEARCH.encode(),
    (".data\n" + BSEARCH).encode(),
    ('.string "abcdef"\n.align 2\n' + BSEARCH).encode(),
    ('.section .time_critical.search, "ax"\n' + BSEARCH).encode(),
    (".data\n.space 900\n.bss\n.balign 256\n.space 600\n.text\n" + BSEARCH).encode(),
], ids=["bom", "crlf", "no-newline", "latin-1", "in-data", "text-in-code", "own-section",
        "much-data"])
def test_a_file_is_taken_as_people_save_it(tmp_path, content):
    path = tmp_path / "-@ \"odd\" é.S"
    path.write_bytes(content)
    assert Grade(path, "--strict", "--tests", "bsearch").score == 25


def test_a_submission_that_does_not_fit_is_sent_to_virt(tmp_path):
    path = write(tmp_path, RIGHT + ".bss\n.space 20000\n")
    assert re.search(r"needs 2\d{4} bytes.*--on qemu:virt", halfword("lab", path, status=1).stderr)
    assert Grade(path, "--on", "qemu:virt").score == 100


def test_compress_grades_smaller_code_and_keeps_the_lines(tmp_path):
    assert Grade(write(tmp_path, RIGHT), "--compress", "--strict").score == 100
    path = write(tmp_path, CHANGES_S2)
    grade = Grade(path, "--compress")
    before, after = map(int, re.search(r"(\d+) -> (\d+) bytes", grade.text).groups())
    assert after < 0.7 * before
    assert grade.faults == Grade(path).faults != []


def test_json_is_gradescopes(tmp_path):
    write(tmp_path, named("ada", CHANGES_S2))
    results = json.loads(halfword("lab", "--json", tmp_path, status=1).stdout)
    assert results["score"] == 75 and results["extra_data"]["login_name"] == "ada"
    assert [(test["name"], test["score"], test["max_score"], test["status"])
            for test in results["tests"]] == [
        ("sort", 25, 25, "passed"), ("strconcat", 25, 25, "passed"), ("fib", 0, 25, "failed"),
        ("bsearch", 25, 25, "passed")]
    broken = Grade(write(tmp_path, 'nonsense "\xff"\n'))
    assert broken.score == 0 and "lab.S:1: Error" in broken.text


def test_a_folder_has_a_row_for_each_path(tmp_path):
    write(tmp_path, named("ada"), "1/lab.S")
    write(tmp_path, ".warning \"first\"\nnonsense\n", "2/lab.S")
    write(tmp_path, named("ada", CHANGES_S2), "10/lab.s")
    write(tmp_path, "not a submission", "10/notes.txt")
    write(tmp_path, "hidden", "10/._lab.S")
    (tmp_path / "link.S").symlink_to(MODEL)
    table = rows(tmp_path, tmp_path / "absent.S")
    assert [(row["path"].removeprefix(f"{tmp_path}/"), row["login_name"], row["results_only"],
             row["score"]) for row in table] == [
        ("1/lab.S", "ada", "100.00", "100.00"), ("2/lab.S", "", "0.00", "0.00"),
        ("10/lab.s", "ada", "100.00", "75.00"), ("link.S", "", "0.00", "0.00"),
        ("absent.S", "", "0.00", "0.00")]
    reasons = ["^$", "lab.S:2: Error", "asm_fib changes s2", "a link", "No such file"]
    assert all(re.search(reason, row["reason"]) for reason, row in zip(reasons, table))


def test_a_row_gives_the_reason_for_a_partial_score_too(tmp_path):
    [row] = rows("--tests", "bsearch", write(tmp_path, edited(BSEARCH, ("bgt a2", "bge a2"))))
    assert 0 < float(row["score"]) < 25 and "gives a wrong result" in row["reason"]


def test_a_students_text_is_never_a_formula(tmp_path):
    names = ["=1+1", " +1", "-1", "@SUM(A1)", "a;=1", r"\t=1", r"a\n=1", r'\",=1']
    for number, name in enumerate(names):
        write(tmp_path, named(name, ""), f"={number}.S")
    output = halfword("lab", "--csv", *sorted(path.name for path in tmp_path.iterdir()), status=1,
                      cwd=tmp_path).stdout
    table = list(csv.reader(io.StringIO(output)))
    assert [row[1] for row in table[1:]] == [
        "'=1+1", "' +1", "'-1", "'@SUM(A1)", "a;'=1", "?=1", "a?=1", '",=1']
    assert all(row[0].startswith("'=") for row in table[1:])


@pytest.mark.parametrize("arguments", [
    ["--tests", "sort,fibonacci"], ["--tests", ""], ["--strict", "--results-only"],
    ["--json", "--csv"], ["--json", MODEL, MODEL], ["--on", "host"], ["--compress"],
])
def test_wrong_usage(arguments):
    assert halfword("lab", *arguments, status=2).stdout == ""


def test_an_empty_folder_is_an_error(tmp_path):
    assert "no .S file" in halfword("lab", tmp_path, status=1).stderr
