"""What the core costs on the target, in counts that do not vary from run to run."""

from support import samples
from support.core_count import count_core
from support.tools import BUILD, cross, to_bytes, translate


def test_at_most_80_instructions_a_word():
    lines = samples.real_code(65536)
    counts = count_core(lines)
    assert counts.status == 0 and counts.size == len(to_bytes(translate(lines)))
    assert max(counts.translate, counts.steps) <= 80 * len(lines)


def test_a_chain_of_branches_takes_linear_time():
    for backward in (False, True):
        short, long = (
            count_core(samples.chain(count, backward)).translate for count in (1000, 10000)
        )
        assert long < 11 * short


def test_the_hot_code_has_no_table_to_read():
    for name in (
        "rvc/compress",
        "rvc/expand",
        "rvc/layout",
        "rvc/map",
        "link/frame",
        "link/link",
        "monitor/translate",
        "monitor/session",
    ):
        assert "rodata" not in cross("size", "-A", BUILD / f"obj/rv32imc/firmware/{name}.o"), name
