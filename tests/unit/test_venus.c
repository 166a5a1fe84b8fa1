// What the Venus dialect refuses, and how it says so. tests/e2e/test_run_dialect.py runs the rest.
#include "venus/dialect.h"

#include <setjmp.h>
#include <stdarg.h>
#include <stdint.h>
#include <string.h>

#include <cmocka.h>

static void assert_refused(const char *source, size_t size, const char *message)
{
    struct error error = {};
    assert_null(venus_translate("f.s", source, size, nullptr, &error));
    assert_string_equal(error.message, message);
}

static void test_each_mistake_names_its_line_and_cause(void **)
{
    static const char *const cases[][2] = {
        {"nop\nfrob a0", "f.s:2: frob is not an RV32IM instruction"},
        {"loop", "f.s:1: loop is not an RV32IM instruction; a label ends in a colon"},
        {"add a0 a1", "f.s:1: add takes 3 operands, not 2"},
        {"add a0 a1 4", "f.s:1: 4 is not a register"},
        {"mv a0 x32", "f.s:1: x32 is not a register"},
        {"addi a0 a1 a2", "f.s:1: a2 is a register, where a number or a label belongs"},
        {"addi a0 a1 4096", "f.s:1: 4096 is out of range: it must be from -2048 to 2047"},
        {"lw a0 -2049(sp)", "f.s:1: -2049 is out of range: it must be from -2048 to 2047"},
        {"slli a0 a0 32", "f.s:1: 32 is out of range: it must be from 0 to 31"},
        {"sw a0 sp", "f.s:1: an address is written like 8(sp), not as sp"},
        {"li a0 \"1\"", "f.s:1: a string stands where a number or a label belongs"},
        {"li a0 'ab'", "f.s:1: single quotes hold one ASCII character; a string takes \"...\""},
        {"j 6", "f.s:1: no instruction lies 6 bytes from here"},
        {"0x4501", "f.s:1: 0x4501 is not a 32-bit instruction"},
        {"a:\n\na:", "f.s:3: the label a is already defined at line 1"},
        {"nop a:", "f.s:1: the label a: stands in the middle of a line"},
        {".string \"open", "f.s:1: the closing \" is missing"},
        {".string open", "f.s:1: .string takes a string in double quotes"},
        {"\"text\"", "f.s:1: a string needs .string in front of it"},
        {".byte 256", "f.s:1: 256 is out of range: it must be from -128 to 255"},
        {".float one", "f.s:1: one is not a number"},
        {".align 9", "f.s:1: 9 is out of range: it must be from 0 to 8"},
        {"#if 0\n#if a0\n#endif", "f.s:3: an #endif is missing; a comment starts \"# if\""},
        {".import", "f.s:1: .import takes one operand, not 0"},
        {".equ A A\nli a0 A", "f.s:2: A is defined by itself, or through too many names"},
        {".equiv A 1\n.equiv A 2", "f.s:2: A is already defined"},
        {".space 0x4000000\n.byte 0", "f.s:2: a file may hold 64 MiB of data at most"},
        {".incbin \"secret\"",
         "f.s:1: .incbin is not a directive of the Venus dialect; a file for GNU as ends in .S"},
        {"nop\r\nj 2\r\nj 1\r\n", "f.s:2: no instruction lies 2 bytes from here\nf.s:3: no "
                                  "instruction lies 1 bytes from here"},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++)
        assert_refused(cases[i][0], strlen(cases[i][0]), cases[i][1]);
}

static void test_utf16_is_named(void **)
{
    assert_refused("\xff\xfen\0o\0p\0", 8,
                   "f.s: not plain text; if it is UTF-16, save it as UTF-8");
}

static void test_a_file_past_the_limit_is_refused_unread(void **)
{
    assert_refused(nullptr, VENUS_SOURCE_LIMIT + 1, "f.s: larger than 16 MiB");
}

static void test_definitions_cannot_double_without_end(void **)
{
    g_autoptr(GString) source = g_string_new("#define W0 1 1\n");
    for (int i = 1; i < 64; i++)
        g_string_append_printf(source, "#define W%d W%d W%d\n", i, i - 1, i - 1);
    g_string_append(source, ".word W63\n");
    struct error error;
    struct venus_unit *unit = venus_translate("f.s", source->str, source->len, nullptr, &error);
    assert_non_null(unit);
    assert_true(unit->assembly->len < 1000);
    venus_unit_free(unit);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(test_each_mistake_names_its_line_and_cause),
        cmocka_unit_test(test_utf16_is_named),
        cmocka_unit_test(test_a_file_past_the_limit_is_refused_unread),
        cmocka_unit_test(test_definitions_cannot_double_without_end),
    };
    return cmocka_run_group_tests(tests, nullptr, nullptr);
}
