"""Listings that other tools have rewritten wrongly, and the rules of layout."""

import pytest

from support import samples
from support.tools import as_text, assemble, halfword, to_hex, translate

NOP, ADD = "00000013", "00150513"
SEMIHOSTING = ["01f01013", "00100073", "40705013"]


def code(source):
    return to_hex(assemble(source.replace(";", "\n")))


def with_rvc(source):
    return to_hex(assemble(source.replace(";", "\n"), march="rv32imc"))


def address(lines, index):
    return sum(len(line) // 2 for line in lines[:index])


def refusal(lines, command="compress"):
    return halfword(command, "-", "-o", "-", input=as_text(lines), status=1).stderr


@pytest.mark.parametrize("on", ["host", "qemu"])
@pytest.mark.parametrize(
    "before, after",
    [
        ("00010113", "810a"),  # addi sp,sp,0 is c.mv; 6101 is reserved
        ("000005b7", "4581"),  # lui a1,0 is c.li; 6581 is reserved
        ("20010413 3fc10413", "0400 1fe0"),
        ("00041463 00150513", "e011 0505"),
        (f"{NOP} " * 128 + "e00790e3", "0001 " * 128 + "f381"),
        (f"{NOP} " * 129 + "de079ee3", "0001 " * 129 + "ee079fe3"),
        ("00051513 00055513", "852a 852a"),  # 0502 and 8101 are HINTs
        ("02b50533", "02b50533"),
        (" ".join(SEMIHOSTING), " ".join(SEMIHOSTING)),
        ("00100013 0000100f 0000002b", "00100013 0000100f 0000002b"),  # a HINT, and unknown ones
    ],
    ids=lambda text: text[:8] + text[-8:],
)
def test_reported_words(before, after, on):
    assert translate(before.split(), "--on", on) == after.split()


@pytest.mark.parametrize("before", [2042, 2043, 2044, 2045, 2046, 2047, 2048])
def test_semihosting_stays_within_a_page(before):
    lines = [ADD] * before + SEMIHOSTING
    if before * 4 % 4096 > 4084:
        lines = ["02b50533"] * 1024 + lines[4:]
    result = translate(lines)
    start = address(result, len(result) - 3)
    assert result[-3:] == SEMIHOSTING and start // 4096 == (start + 11) // 4096


@pytest.mark.parametrize("alignment", [4, 64])
def test_a_trap_handler_stays_aligned(alignment):
    lines = code(
        f"la t0,1f; csrw mtvec,t0; .rept 41; addi a0,a0,1; .endr; .balign {alignment};"
        "1: addi a0,a0,1; mret"
    )
    handler = lines.index("30200073") - 1
    result = translate(lines)
    assert address(result, handler) % alignment == 0
    assert result[:2] == code(f"1: auipc t0,0; addi t0,t0,{address(result, handler)}")


@pytest.mark.parametrize(
    "source",
    [
        "la t0,1f; slli a0,a0,2; add t0,t0,a0; jr t0; 1: j 2f; j 2f; 2: ret",
        "la t0,1f; jr 8(t0); 1: nop; nop; ret",
        "auipc t0,0; add t0,t0,a0; jr t0",
        "auipc a0,0; sw a0,0(sp); ret",
        "la t0,1f; mv t1,t0; add t1,t1,a0; jr t1; 1: j 2f; j 2f; 2: ret",
        "la t0,1f; j 3f; 3: add t0,t0,a0; jr t0; 1: j 2f; j 2f; 2: ret",
        "la s0,1f; jal 2f; add t0,s0,a0; jr t0; 1: j 2f; j 2f; 2: ret",
        "la a1,1f; call 2f; 1: nop; nop; 2: lw a0,0(a1); addi a1,a1,4; bnez a0,2b; ret",
    ],
    ids=["table", "stride", "computed", "stored", "copied", "after j", "after a call", "walked"],
)
def test_an_address_that_cannot_be_followed_is_refused(source):
    assert ":1: the address that this auipc makes" in refusal(code(source))


def test_a_vector_table_keeps_its_stride():
    lines = code("la t0,1f+1; csrw mtvec,t0; 9: j 9b; 1: j 9b; j 9b; j 9b; j 9b")
    done = halfword("compress", "-", "-o", "-", input=as_text(lines), status=None)
    assert done.returncode == 1 or all(len(line) == 8 for line in done.stdout.split()[-4:])


def test_data_among_code_keeps_its_value_and_alignment():
    result = translate(code("addi a0,a0,1; lw a1,1f; addi a0,a0,1; ret; 1: .word 0x00150513"))
    assert result[-1] == ADD and address(result, 5) % 4 == 0
    assert result[1:3] == code(f"auipc a1,0; lw a1,{address(result, 5) - address(result, 1)}(a1)")


@pytest.mark.parametrize(
    "source",
    [
        "la s0,1f; .rept 41; nop; .endr; lw a0,0(s0); ret; 1: .word 0x00150513",
        "la a0,1f; jal 2f; ret; 2: mv a1,a0; lw a0,4(a1); nop; ret; 1: .word 0x13, 0x00150513",
        "la t0,1f; lw a0,-4(t0); ret; .word 0x00150513; 1:",
        "jal 2f; .word 0x00150513; ret; 2: lw a0,0(ra); jr 4(ra)",
        "call 2f; .word 0x13, 0x00150513; ret; 2: addi ra,ra,4; lw a0,0(ra); addi ra,ra,4; ret",
    ],
    ids=["far", "in a routine", "before the end", "after a call", "stepped over"],
)
def test_data_behind_a_pointer_keeps_its_value_and_alignment(source):
    result = translate(code("li a0,1; li a1,2;" + source))
    assert result[0] == "4505" and address(result, result.index(ADD)) % 4 == 0
    assert NOP in result or ".word 0x13" not in source


def test_a_string_after_a_call_is_refused():
    source = "jal 2f; .word 0x13; 2: lbu a0,0(ra); addi ra,ra,1; bnez a0,2b; ret"
    assert ":1: this call's return address" in refusal(code(source))


def test_a_handler_that_a_routine_installs_stays_aligned():
    result = translate(code("la a0,1f; jal 2f; ret; 2: csrw mtvec,a0; ret; 1: nop; mret"))
    assert address(result, len(result) - 2) % 4 == 0


def test_a_function_pointer_may_be_copied_compared_and_called():
    source = "{0} la a0,1f; {1} mv s0,a0; sub a0,a0,a1; seqz a0,a0; jalr s0; ret; 1: ret"
    assert translate(code(source.format("", ""))) == with_rvc(
        source.format(".option norvc;", ".option rvc;")
    )


def test_auipc_pairs_are_aimed_again():
    source = "addi a0,a0,1; {0} call 1f; la a1,1f; {1} addi a0,a0,1; 1: ret"
    assert translate(code(source.format("", ""))) == with_rvc(
        source.format(".option norvc;", ".option rvc;")
    )


def test_an_auipc_that_is_never_read_is_copied():
    assert translate(code("addi a0,a0,1; auipc t0,5; li t0,1; ret"))[1] == "00005297"


def test_outside_targets_keep_their_address_and_the_end_follows():
    result = translate(code("addi a0,a0,1; j .-104; j .+1000; beqz a0,1f; addi a0,a0,1; 1:"))
    assert result == with_rvc("addi a0,a0,1; c.j .-102; c.j .+1004; beqz a0,1f; addi a0,a0,1; 1:")


@pytest.mark.parametrize("on", ["host", "qemu"])
def test_a_jump_to_a_fixed_address_may_get_longer(on):
    assert translate([ADD] * 8 + code("j .+2040"), "--on", on)[-1:] == code("j .+2056")
    assert (
        ":9: this jump no longer reaches"
        in halfword(
            "compress",
            "--on",
            on,
            "-",
            "-o",
            "-",
            input=as_text([ADD] * 8 + code("beq a0,a1,.+4090")),
            status=1,
        ).stderr
    )


def test_an_expanded_branch_that_no_longer_reaches_is_an_error():
    assert ":1: this jump no longer reaches" in refusal(
        with_rvc("beq a0,a1,1f; .rept 1500; nop; .endr; 1: ret"), "expand"
    )


def test_a_jump_into_an_instruction_is_an_error():
    assert ":1: this points into the middle" in refusal(code("j .+6; nop; nop"))


def test_branches_that_only_fit_together_are_both_short():
    result = translate(code("1: nop; beqz a0,2f; .rept 124; nop; .endr; nop; bnez a0,1b; 2: nop"))
    assert all(len(line) == 4 for line in result)


@pytest.mark.parametrize("on", ["host", "qemu"])
@pytest.mark.parametrize("backward", [False, True])
def test_a_chain_of_branches_that_push_each_other_out_of_range(backward, on):
    lines = samples.chain(150, backward)
    assert sum(len(line) == 8 for line in translate(lines, "--on", on)) == 150


@pytest.mark.parametrize("profile", ["full", "course"])
def test_compressing_twice_changes_nothing_and_expanding_loses_nothing(profile):
    once = translate(samples.real_code(20000), "--profile", profile)
    assert translate(once, "--profile", profile) == once
    expanded = translate(once, command="expand")
    assert (
        expanded == samples.real_code(20000) if profile == "course" else translate(expanded) == once
    )
