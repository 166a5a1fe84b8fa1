"""The file ecalls, and which of the host's files they reach."""
import random

import pytest
from support.programs import ecall, run_source, run_steps, write

BUFFER = "buffer: .space 600\n"


def names(**paths):
    return "".join(f'{label}: .string "{path}"\n' for label, path in paths.items())


def fopen(label, mode, into="s0"):
    return ecall(13, label, mode) + f"mv {into} a0\n"


def fread(size, descriptor="s0"):
    return ecall(14, descriptor, "buffer", size)


def fwrite(count, size=1, descriptor="s0", source="buffer"):
    return ecall(15, descriptor, source, count, size)


FCLOSE, FFLUSH, FEOF, FERROR = (ecall(number, "s0") for number in (16, 18, 19, 20))
FIRST = "lbu a0 buffer"


def test_reading_to_the_end(tmp_path):
    write(tmp_path, {"in": bytes(range(256)) + b"tail", "empty": b""})
    run_steps(tmp_path, [
        (fopen("in", 0), 3), (fread(4), 4), (FIRST, 0), (fread(-1), -1),
        (fread(250), 250), (FIRST, 4), (FEOF, 0),
        (fread(1 << 30), 6), (FIRST, 254), (FEOF, 1), (fread(4), -1), (FERROR, 0),
        (fwrite(1), -1), (FERROR, 1), (FCLOSE, 0),
        (fopen("empty", 0), 4), (fread(1), -1), (FEOF, 1),
    ], data=BUFFER + names(**{"in": "in", "empty": "empty"}))


def test_failures(tmp_path):
    write(tmp_path, {"folder/file": "x"})
    result = run_steps(tmp_path, [
        (fopen("missing", 0), -1), (fopen("missing", 3), -1), (fopen("deep", 1), -1),
        (fopen("folder", 0), -1), (fopen("nothing", 0), -1),
        (fopen("file", 6), -1), (fopen("file", -1), -1),
        (fread(1), -1), (fwrite(1), -1), (FCLOSE, -1), (FFLUSH, -1), (FEOF, -1), (FERROR, -1),
        (fopen("file", 2), 3), (fread(1), -1), (FCLOSE, 0), (FCLOSE, -1), (fwrite(1), -1),
        (fwrite(1, descriptor=1), -1), (fread(1, descriptor=0), -1),
    ], data=BUFFER + names(missing="missing", deep="no/such", folder="folder", nothing="",
                           file="folder/file"))
    assert result.stderr == "" and not (tmp_path / "missing").exists()


def test_modes(tmp_path):
    """As in Venus, reading starts at the front and every write goes to the end."""
    steps = []
    for mode, readable in enumerate([3, -1, -1, 3, -1, 3]):
        write(tmp_path, {f"f{mode}": "old"})
        steps += [(fopen(f"f{mode}_", mode), 3 + mode), (fread(9), readable),
                  (fwrite(2, 2, source="text"), 2 if mode else -1), (FFLUSH, 0), (FCLOSE, 0)]
    steps += [(fopen("new", 4), 9), (fwrite(4, source="text"), 4), (fread(9), 4), (FIRST, ord("n")),
              (fwrite(1, 3, source="text"), 1), (fwrite(0), 0)]
    run_steps(tmp_path, steps,
              data=BUFFER + names(text="next", new="new", **{f"f{i}_": f"f{i}" for i in range(6)}))
    assert [(tmp_path / f"f{mode}").read_text() for mode in range(6)] == [
        "old", "next", "oldnext", "oldnext", "next", "oldnext"]
    assert (tmp_path / "new").read_text() == "nextnex", "a file left open is still written"


def test_interleaved_copies(tmp_path):
    """Three files are read in turn, in pieces of any size, while the target reads ahead."""
    generator = random.Random(1)
    contents = [generator.randbytes(6000) for _ in range(3)]
    write(tmp_path, {f"in{i}": content for i, content in enumerate(contents)})
    plan = [(generator.randrange(3), generator.choice([1, 4, 4, 127, 128, 129, 600]))
            for _ in range(80)]
    source = f"""
        .data
        plan: .word {" ".join(f"{3 + file} {size}" for file, size in plan)} 0
        {BUFFER}{names(f0="in0", f1="in1", f2="in2", out="out")}
        .text
        {fopen("f0", 0)}{fopen("f1", 0)}{fopen("f2", 0)}{fopen("out", 1)}
        la s3 plan
    next:
        lw s1 0(s3)
        lw s2 4(s3)
        addi s3 s3 8
        beqz s1 done
        {fread("s2", "s1")}
        bltz a0 next
        mv s2 a0
        {fwrite("s2")}
        j next
    done: {FCLOSE}"""
    assert run_source(tmp_path, source).returncode == 0
    expected = b""
    for file, size in plan:
        expected += contents[file][:size]
        contents[file] = contents[file][size:]
    assert (tmp_path / "out").read_bytes() == expected


def test_only_the_folder_and_the_arguments_are_open(tmp_path):
    work = tmp_path / "work"
    write(tmp_path, {"secret": "s", "granted": "g", "work/sub/inside": "i", "work2/near": "n"})
    (work / "link").symlink_to("../secret")
    (work / "door").symlink_to("..")
    (work / "dangling").symlink_to("../planted")
    (work / "alias").symlink_to("../granted")
    refused = [("../secret", 0), (tmp_path / "secret", 1), ("link", 1), ("door/secret", 0),
               ("dangling", 1), ("../made", 1), ("../work2/near", 0), ("sub/../../secret", 2)]
    allowed = [("sub/inside", 0), (work / "sub/inside", 0), ("door/work/new", 1), ("../granted", 0),
               ("alias", 0), (tmp_path / "result", 1)]
    paths = {f"p{i}": path for i, (path, _) in enumerate(refused + allowed)}
    steps = [(fopen(f"p{i}", mode) + "sgtz a0 a0", int(i >= len(refused)))
             for i, (_, mode) in enumerate(refused + allowed)]
    result = run_steps(work, steps, "--", "../granted", "../result", "../work2",
                       data=names(**paths))
    assert result.stderr.count("outside the current folder") == len(refused)
    assert (tmp_path / "secret").read_text() == "s"
    assert sorted(path.name for path in tmp_path.iterdir()) == [
        "granted", "result", "secret", "work", "work2"]


def test_too_many_open_files(tmp_path):
    result = run_steps(tmp_path, [
        (f"again: mv s1 s0\n{fopen('me', 0)}bgez a0 again\nmv a0 s1", 127),
        (ecall(16, 50) + fopen("me", 0), 50),
    ], data=names(me="main.s"))
    assert "no more than 125 files" in result.stderr


@pytest.mark.parametrize("ending, printed", [(f"{FCLOSE}mv s0 a0\n{ecall(1, 's0')}", "-1"),
                                             ("", "")], ids=["closed", "left open"])
def test_a_full_disk_is_never_silent(tmp_path, ending, printed):
    source = f".data\n{BUFFER}.text\nlw s1 4(a1)\n{fopen('s1', 1)}{fwrite(10)}{ending}{ecall(10)}"
    result = run_source(tmp_path, source, "--", "/dev/full")
    assert (result.returncode, result.stdout) == (1, printed)
    assert "cannot write /dev/full: No space left on device" in result.stderr
