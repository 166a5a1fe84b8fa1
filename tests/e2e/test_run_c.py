"""C and GNU assembly under `halfword run`, against the host's compiler and C library."""
import subprocess

import pytest
from support.programs import run, run_source, write

LIBRARY_TOUR = r"""
#include <ctype.h>
#include <errno.h>
#include <math.h>
#include <setjmp.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>

static int by_text(const void *a, const void *b) { return strcmp(*(char **)a, *(char **)b); }
static void goodbye(void) { printf("no newline at the end"); }
static jmp_buf back;

int main(int argc, char **argv)
{
    atexit(goodbye);
    qsort(argv + 1, argc - 1, sizeof *argv, by_text);
    for (int i = 1; argv[i]; i++)
        printf("%-6s|%c|%04lx\n", argv[i], toupper(*argv[i]), strtol(argv[i], NULL, 36));

    char line[200];
    int number;
    double real;
    if (scanf("%d %lf ", &number, &real) != 2)
        return 1;
    printf("%d %.3f %g\n", number, sqrt(real), real / number);
    printf("%llu %zu %hhd\n", 0x123456789abcULL / number, strlen(argv[1]), 300);
    while (fgets(line, sizeof line, stdin))
        printf("%d\n", (int)strlen(strtok(line, " \n")));

    FILE *file = fopen("scratch", "w+");
    for (int i = 0; i < 500; i++)
        fprintf(file, "%d,", i);
    fseek(file, 10, SEEK_SET);
    fputs("middle", file);
    fseek(file, -8, SEEK_END);
    printf("%ld ", ftell(file));
    puts(fgets(line, sizeof line, file));
    rewind(file);
    puts(fgets(line, 25, file));
    if (!fopen("missing", "r"))
        puts(strerror(errno));
    fputs("to standard error\n", stderr);
    if (!setjmp(back))
        longjmp(back, 1);
    return time(NULL) > 1700000000 && clock() != (clock_t)-1 ? 3 : 1;
}
"""


@pytest.mark.parametrize("mode", [[], ["--compress"], ["--check", "--on", "qemu:virt"]],
                         ids=["plain", "compress", "check"])
def test_the_c_library_behaves_as_the_hosts(tmp_path, mode):
    arguments, typed = ["pear", "fig", "apple"], "7 2.25\nfirst line\n" + "x" * 150 + "\nlast"
    write(tmp_path, {"tour.c": LIBRARY_TOUR})
    subprocess.run(["gcc", "tour.c", "-lm"], cwd=tmp_path, check=True)
    expected = subprocess.run(["./a.out", *arguments], cwd=tmp_path, input=typed, text=True,
                              capture_output=True)
    scratch = (tmp_path / "scratch").read_text()
    (tmp_path / "scratch").unlink()
    result = run(tmp_path, *mode, "tour.c", "--", *arguments, stdin=typed)
    assert (result.returncode, result.stdout) == (3, expected.stdout), result.stderr
    assert result.stderr.splitlines()["--compress" in mode:] == ["to standard error"]
    assert (tmp_path / "scratch").read_text() == scratch


def test_three_languages_in_one_program(tmp_path):
    write(tmp_path, {
        "main.c": '#include <stdio.h>\nint twice(int), size(void);\n'
                  'int main(void) { printf("%d %d", twice(N), size()); }',
        "twice.s": ".globl twice\ntwice: add a0 a0 a0\nret",
        "size.S": '.globl size\n.section .rodata\n1: .string "four"\n'
                  '.text\nsize: la a0, 1b // libc\ntail strlen\n',
    })
    result = run(tmp_path, "-D", "N=21", "twice.s", "size.S", "main.c")
    assert (result.returncode, result.stdout, result.stderr) == (0, "42 4", "")


@pytest.mark.parametrize("start", ["", "ret\n.globl _start\n_start:"])
def test_gnu_assembly_that_runs_off_its_end_is_flushed(tmp_path, start):
    source = f"{start}\nli a0, 'x'\ncall putchar\nli a0, 4\n"
    result = run_source(tmp_path, source, name="main.S")
    assert (result.returncode, result.stdout) == (4, "x")


def test_a_thread_local_variable_is_an_ordinary_one(tmp_path):
    source = "_Thread_local int sum = 4;\nint main(int argc, char **argv) { return sum += argc; }"
    assert run_source(tmp_path, source, name="main.c").returncode == 5


def test_a_failed_assertion(tmp_path):
    source = "#include <assert.h>\nint main(int n, char **v)\n{\nassert(n == 2);\n}"
    result = run_source(tmp_path, source, name="main.c")
    assert result.returncode == 134 and '"main.c", line 4' in result.stderr


def test_malloc_fails_cleanly(tmp_path):
    source = "#include <stdlib.h>\nvoid *volatile p;\n" \
             "int main(void) { p = malloc(50000); return p ? 1 : (p = malloc(6000)) ? 0 : 2; }"
    result = run_source(tmp_path, source, name="main.c")
    assert result.returncode == 0 and "--on qemu:virt" in result.stderr


@pytest.mark.parametrize("name, source, message", [
    ("main.c", "int main(void)\n{\nreturn x;\n}", "main.c:3"),
    ("main.c", "int f(void);\nint main(void)\n{ return f(); }", "main.c:3"),
    ("main.c", "int f(void) { return 0; }", "no function main"),
    ("main.c", "int n;\n__attribute__((constructor)) void f(void) { n++; }", "constructors"),
    ("main.S", "nop\naddi a0, a0\n", "main.S:2"),
    ("main.S", ".import utils.s\n", "Venus dialect ends in .s"),
    ("input.bin", "", "arguments go after --"),
], ids=["compiler", "linker", "no main", "constructor", "assembler", "Venus", "not a source"])
def test_errors_name_the_users_file(tmp_path, name, source, message):
    result = run_source(tmp_path, source, name=name)
    assert result.returncode == 1 and message in result.stderr
