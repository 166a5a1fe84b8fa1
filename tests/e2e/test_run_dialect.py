"""The rules of the Venus dialect, by running them. tests/unit/test_venus.c has its refusals."""
import pytest
from support.programs import ecall, run, run_source, run_steps, write

BOTH_WAYS = pytest.mark.parametrize("mode", [[], ["--compress"]], ids=["plain", "compress"])


@BOTH_WAYS
def test_spelling(tmp_path, mode):
    run_steps(tmp_path, [
        ("mv s0 sp\naddi sp, sp -16\nsub, a0,,s0\tsp,", 16),
        ("li t0 9\nsw t0 4 sp\nlw a0 4 ( sp )", 9),
        ("sw t0 (sp)\nlw a0, (sp)", 9),
        ("ADDI x10 x0 010", 10),
        ("li fp 0b101\nmv a0 s0", 5),
        ("li a0 0xFFFFFFFF", -1),
        ("li a0 -0x801", -2049),
        ("li a0 0x7ffff800", 0x7FFFF800),
        ("lui a0 -1", -4096),
        ("li a0 '#' # a comment, with 'quotes' and \"more", 35),
        ("li a0 ','\naddi a0 a0 ' '", 76),
        ("li a0 '\\n'\naddi a0 a0 '\\''\naddi a0 a0 '\\\\'\naddi a0 a0 '\\0'", 141),
        ("li a0 1 # a0; li a0 2 /* and no end\n# if this\n#if that\n#include <x>", 1),
        ("0x02a00513", 42),
    ], *mode)


@BOTH_WAYS
def test_pseudo_instructions(tmp_path, mode):
    steps = []
    for a, b in [(-1, 1), (1, -1), (5, 5)]:
        x, y = a % 2**32, b % 2**32
        results = {"seq": a == b, "sne": a != b, "sge": a >= b, "sle": a <= b, "sgt": a > b,
                   "sgeu": x >= y, "sleu": x <= y, "sgtu": x > y}
        steps += [(f"li t0 {a}\nli a0 {b}\n{name} a0 t0 a0", int(value))
                  for name, value in results.items()]
    run_steps(tmp_path, steps + [
        ("li t1 3\nsw t1 cell t0\nlw a0 cell", 3),
        ("li a0 0\ncall more\njal more\njal ra more\nla t0 more\njalr t0\njalr ra t0 0\n"
         "jalr ra 0(t0)\njal hop", 7),
        ("j over\nhop: tail more\nmore: addi a0 a0 1\njr ra\nover:", None),
    ], *mode, data="cell: .word 0")


@BOTH_WAYS
def test_labels_and_distances(tmp_path, mode):
    run_steps(tmp_path, [
        ("li a0 1\nj odd-name!\nli a0 0\nodd-name!: two : a0: 2nd:", 1),
        ("li t0 3\nli a0 0\n1: addi a0 a0 2\naddi t0 t0 -1\nbnez t0 1b\nj 1f\nli a0 0\n1:", 6),
        ("li a0 4\nbeq x0 x0 8\nli a0 0", 4),
        ("li a0 5\njal x0 20\nli a0 0x1000\nla a0 words", 5),
        ("li a0 1\nj 24\ncall show\ntail show\nli a0 0\naddi a0 a0 1\naddi a0 a0 1", 3),
        ("la t0 cases\naddi t0 t0 4\nli a0 0\njr t0\ncases: addi a0 a0 1\naddi a0 a0 2", 2),
        ("la t0 words+4\nlw a0 0(t0)", 22),
        ("la t0 table\nlw t0 4(t0)\njr t0\nwrong: li a0 0\nright: addi a0 a0 1", 23),
        (".equ LATER EARLY+1\nli a0 LATER", 13),
    ], *mode, data=".set EARLY 12\nwords: .word 11 22\ntable: .word wrong right")


def test_twelve_bits_may_be_written_without_a_sign(tmp_path):
    result = run_steps(tmp_path, [
        ("li a0 0xfff", 4095),
        ("xori a0 a0 0xfff", -4096),
        ("addi a0 x0 3136", -960),
        ("sw a0 -4(sp)\nli a0 0\nlw a0 0xffc(sp)", -960),
    ])
    assert result.stderr.count("warning") == 3
    assert "main.s:9: warning: 3136 is more than 2047, so its 12 bits mean -960" in result.stderr


def test_data(tmp_path):
    data = r"""
        first: .byte 1, -1 'a'
        .asciiz "#:,\t\"\\"
        .half -2
        .word 0x04030201
        .word
        .string ""
        .ascii "z"
        .space 2
        .align 3
        .float 1.0
        .double -2"""
    expected = (b'\x01\xffa#:,\t"\\\0\xfe\xff\x01\x02\x03\x04\0z\0\0' + bytes(4) +
                bytes.fromhex("0000803f 00000000000000c0"))
    run_steps(tmp_path, [(f"lbu a0 first+{i}", byte) for i, byte in enumerate(expected)], data=data)


def test_definitions(tmp_path):
    run_steps(tmp_path, [
        ("#define COUNT t2\n#define TWELVE 12 # months\nli COUNT TWELVE\nmv a0 COUNT", 12),
        ("#define BUMP addi a0 a0 TWELVE\nBUMP", 24),
        ("#define BASE sp\nsw a0 -4(BASE)\nli a0 0\nlw a0 -4(BASE)", 24),
        ("#undef TWELVE\n#define TWELVE 13\n# define TWELVE 14\nli a0 TWELVE", 13),
        ("#define the loop's bounds\nli a0 GIVEN", 7),
        ("#define t0 as the index\nli t0, 8\nmv a0, t0", 8),
        ("li a0 1\n#HOOK\n#OTHER_HOOK", -5),
    ], "-D", "GIVEN=7", "--define", "#HOOK=li a0 -5")


def test_conditionals(tmp_path):
    run_steps(tmp_path, [
        ("li a0 1\n#if 0\nany 'text\n#define GIVEN\n#endif", 1),
        ("#ifdef GIVEN\nli a0 GIVEN\n#elif 1\nli a0 0\n#else\nli a0 0\n#endif", 7),
        ("#ifndef GIVEN\n#ifdef GIVEN\nwrong\n#else\nwrong\n#endif\n#else\nli a0 2\n#endif", 2),
    ], "-DGIVEN=7")


def test_imports(tmp_path):
    """Paths start at the importer, labels are private, and a file is taken once."""
    write(tmp_path, {
        "tests/main.s": '.import ../src/a.s\n.import "../src/b c.s"\n.globl main, undefined\n'
                        "loop: ret\nmain: li a0 0\njal a\njal b\njal loop\nj exit",
        "src/a.s": ".import lib/exit.s\n.globl a\nmain: ret\na: j loop\nloop: addi a0 a0 1\nret",
        "src/b c.s": ".import ../tests/main.s\n.import lib/../lib/exit.s\n.globl b\n"
                     ".data\nloop: .word 10\n.text\nb: lw t0 loop\nadd a0 a0 t0\nret",
        "src/lib/exit.s": ".globl exit\nexit: beqz a0 a\nmv a1 a0\nli a0 17\necall",
    })
    for files in (["tests/main.s"], ["src/a.s", "src/b c.s", "tests/main.s"]):
        result = run(tmp_path, *files)
        assert (result.returncode, result.stderr) == (11, "")


@BOTH_WAYS
def test_a_file_runs_on_into_its_import(tmp_path, mode):
    write(tmp_path, {"next.s": "addi a0 a0 1\n" * 40})
    result = run_source(tmp_path, ".import next.s\nli a0 1\n" + "addi a0 a0 1\n" * 40, *mode)
    assert result.returncode == 81 and ("from 324 to 164 bytes" in result.stderr) == bool(mode)


def test_the_smallest_program_is_compressed_too(tmp_path):
    result = run_source(tmp_path, ecall(1, 7), "--compress")
    assert result.stdout == "7" and "from 12 to 8 bytes" in result.stderr


@pytest.mark.parametrize("library, message", [
    (None, "main.s:1: cannot import lib.s"),
    ("\nadd a0", "lib.s:2: add takes 3 operands, not 1"),
    ("malloc: ret", "main.s:3: malloc is private to lib.s; add `.globl malloc` there"),
    ("ret", "main.s:3: the label malloc is not defined"),
    (".globl main\nmain:", "lib.s:2: the global label main is also defined in main.s"),
], ids=["missing", "mistake", "private", "undefined", "twice"])
def test_errors_name_the_users_line(tmp_path, library, message):
    write(tmp_path, {"lib.s": library} if library else {})
    result = run_source(tmp_path, ".import lib.s\n.globl main\nmain: jal malloc")
    assert (result.returncode, result.stdout) == (1, "") and message in result.stderr


@pytest.mark.parametrize("save", [
    lambda text: b"\xef\xbb\xbf" + text.replace("\n", "\r\n").encode(),
    lambda text: text.replace("\n", "\r").encode("latin-1"),
    lambda text: text.replace(" ", "\u00a0").rstrip().encode(),
], ids=["Windows", "old Mac", "pasted"])
def test_files_as_people_save_them(tmp_path, save):
    write(tmp_path, {"lib.s": save(".globl f\nf: " + ecall(17, "s0"))})
    result = run_source(tmp_path, save("#define N 9\n.import lib.s\nli s0 N # é\nj f\n"))
    assert (result.returncode, result.stderr) == (9, "")
