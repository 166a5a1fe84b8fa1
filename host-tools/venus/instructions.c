// RV32IM and Venus's pseudo-instructions. Each takes as many words as it does in Venus, so that
// a branch by a number of bytes lands on the same instruction.
#include "venus/translator.h"

#include "rvc/isa.h"

#include <string.h>

constexpr int MOST_OPERANDS = 3;

// One way to write some instructions. Its operands are a letter each:
//   r  a register                 i  12 bits            s  a shift         u  a 20-bit number
//   b  a register in brackets     n  any number         l  a label         t  a label or a distance
//   p  a register not in brackets                       c  a number that fits in 12 bits
// In `output`, @ is the name, $1 to $3 are the operands, and ^ and _ are the parts of the last.
struct form {
    const char *names;
    const char *operands;
    const char *output;
};

// The first form that fits is taken. If none does, the first of that length names the mistake.
static const struct form forms[] = {
    {"add sub and or xor sll srl sra slt sltu sgt sgtu", "rrr", "@ $1, $2, $3"},
    {"mul mulh mulhsu mulhu div divu rem remu", "rrr", "@ $1, $2, $3"},
    {"addi andi ori xori slti sltiu", "rri", "@ $1, $2, $3"},
    {"slli srli srai", "rrs", "@ $1, $2, $3"},
    {"lui auipc", "ru", "@ $1, $2"},
    {"lb lbu lh lhu lw sb sh sw", "rir", "@ $1, $2($3)"},
    {"lb lbu lh lhu lw sb sh sw", "rb", "@ $1, 0($2)"},
    {"lb lbu lh lhu lw", "rl", "@ $1, $2"},
    {"sb sh sw", "rlp", "@ $1, $2, $3"},
    {"beq bne blt bge bltu bgeu bgt ble bgtu bleu", "rrt", "@ $1, $2, $3"},
    {"beqz bnez bltz bgez bgtz blez", "rt", "@ $1, $2"},
    {"jal", "rt", "jal $1, $2"},
    {"jal", "t", "jal ra, $1"},
    {"j", "t", "j $1"},
    {"call tail", "l", ".option push; .option norelax; @ $1; .option pop"},
    {"jalr", "rri", "jalr $1, $3($2)"},
    {"jalr", "rir", "jalr $1, $2($3)"},
    {"jalr", "rr", "jalr $1, 0($2)"},
    {"jalr jr", "r", "@ $1"},
    {"ret nop ecall fence fence.i", "", "@"},
    {"ebreak", "", "nop"},
    {"mv not neg seqz snez sltz sgtz", "rr", "@ $1, $2"},
    {"li", "rc", "addi $1, zero, $2"},
    {"li", "rn", "lui $1, ^; addi $1, $1, _"},
    {"la li", "rl", "lla $1, $2"},
    {"la", "rn", "lui $1, ^; addi $1, $1, _"},
    {"seq", "rrr", "sub $1, $2, $3; seqz $1, $1"},
    {"sne", "rrr", "sub $1, $2, $3; snez $1, $1"},
    {"sge", "rrr", "slt $1, $2, $3; xori $1, $1, 1"},
    {"sgeu", "rrr", "sltu $1, $2, $3; xori $1, $1, 1"},
    {"sle", "rrr", "slt $1, $3, $2; xori $1, $1, 1"},
    {"sleu", "rrr", "sltu $1, $3, $2; xori $1, $1, 1"},
};

static bool has_name(const struct form *form, const char *name)
{
    size_t size = strlen(name);
    for (const char *at = strstr(form->names, name); at; at = strstr(at + 1, name))
        if ((at == form->names || at[-1] == ' ') && (at[size] == ' ' || !at[size]))
            return true;
    return false;
}

static bool read_register(char letter, const struct venus_token *token, struct operand *operand,
                          struct error *error)
{
    int reg = token->kind == VENUS_STRING ? -1 : venus_register(token->text);
    if (letter != 'r' && (letter == 'b') != (token->kind == VENUS_BASE))
        return fail(error, "an address is written like 8(sp), not as %s", token->text);
    if (reg < 0)
        return fail(error, "%s is not a register", token->text);
    operand->symbol = rv_register_name((unsigned)reg);
    return true;
}

static bool read_target(struct translator *state, char letter, const struct venus_token *token,
                        struct operand *operand, struct error *error)
{
    if (!venus_evaluate(state, token, operand, error))
        return false;
    if (operand->symbol)
        return true;
    if (letter == 'l')
        return fail(error, "%s is not a label", token->text);
    if (operand->number % 4 != 0 || !rv_fits(operand->number, 21))
        return fail(error, "no instruction lies %s bytes from here", token->text);
    operand->symbol = ".";
    return true;
}

// Venus takes 2048 to 4095 for the bits of a negative number, as in `xori a0 a0 0xfff`.
static bool read_immediate(struct translator *state, const struct venus_token *token,
                           int32_t *number, struct error *error)
{
    struct error ignored;
    if (!venus_constant(state, token, 2048, 4095, number, &ignored))
        return venus_constant(state, token, -2048, 2047, number, error);
    *number = rv_signed((uint32_t)*number, 12);
    g_string_append_printf(state->unit->warnings,
                           "%s:%d: warning: %.60s is more than 2047, so its 12 bits mean %d\n",
                           state->unit->path, state->line, token->text, *number);
    return true;
}

static bool read_operand(struct translator *state, char letter, const struct venus_token *token,
                         struct operand *operand, struct error *error)
{
    *operand = (struct operand){};
    switch (letter) {
    case 'i':
        return read_immediate(state, token, &operand->number, error);
    case 'c':
        return venus_constant(state, token, -2048, 2047, &operand->number, error);
    case 's':
        return venus_constant(state, token, 0, 31, &operand->number, error);
    case 'n':
        return venus_constant(state, token, INT32_MIN, INT32_MAX, &operand->number, error);
    case 'u':
        if (!venus_constant(state, token, -0x80000, 0xfffff, &operand->number, error))
            return false;
        operand->number = (int32_t)rv_bits((uint32_t)operand->number, 19, 0);
        return true;
    case 'l':
    case 't':
        return read_target(state, letter, token, operand, error);
    default:
        return read_register(letter, token, operand, error);
    }
}

static bool read_operands(struct translator *state, const struct form *form,
                          const struct statement *statement, struct operand *operands,
                          struct error *error)
{
    unsigned needs = state->unit->needs->len;
    for (unsigned i = 0; i < statement->count; i++) {
        if (!read_operand(state, form->operands[i], &statement->operands[i], &operands[i], error)) {
            g_array_set_size(state->unit->needs, needs);
            return false;
        }
    }
    return true;
}

static void write_form(GString *out, const struct form *form, const char *name,
                       const struct operand *operands, unsigned count)
{
    uint32_t last = count ? (uint32_t)operands[count - 1].number : 0;
    for (const char *at = form->output; *at; at++) {
        if (*at == '@')
            g_string_append(out, name);
        else if (*at == '$')
            venus_append_operand(out, &operands[*++at - '1']);
        else if (*at == '^')
            g_string_append_printf(out, "%u",
                                   rv_bits((uint32_t)rv_high_part((int32_t)last), 31, 12));
        else if (*at == '_')
            g_string_append_printf(out, "%d", rv_signed(last, 12));
        else
            g_string_append_c(out, *at);
    }
    g_string_append_c(out, '\n');
}

static bool write_machine_code(struct translator *state, const struct statement *statement,
                               struct error *error)
{
    int32_t number;
    if (statement->count || !venus_number(statement->name, &number))
        return fail(error, "%s is not an RV32IM instruction%s", statement->name,
                    statement->count ? "" : "; a label ends in a colon");
    uint32_t word = (uint32_t)number;
    if (!rv_is_wide(word) || rv_bits(word, 4, 2) == 7)
        return fail(error, "%s is not a 32-bit instruction", statement->name);
    g_string_append_printf(state->text, ".insn 4, 0x%08x\n", word);
    return true;
}

bool venus_instruction(struct translator *state, const struct statement *statement,
                       struct error *error)
{
    g_autofree char *name = g_ascii_strdown(statement->name, -1);
    const struct form *named = nullptr;
    struct error later_error;
    struct error *mistake = error;
    venus_place_labels(state, state->text);
    g_string_append_printf(state->text, ".loc 1 %d\n", state->line);
    for (const struct form *form = forms; form < forms + G_N_ELEMENTS(forms); form++) {
        struct operand operands[MOST_OPERANDS] = {};
        if (!has_name(form, name))
            continue;
        named = named ? named : form;
        if (strlen(form->operands) != statement->count)
            continue;
        if (read_operands(state, form, statement, operands, mistake)) {
            write_form(state->text, form, name, operands, statement->count);
            return true;
        }
        mistake = &later_error;
    }
    if (!named)
        return write_machine_code(state, statement, error);
    if (mistake == error)
        return fail(error, "%s takes %zu operand%s, not %u", name, strlen(named->operands),
                    strlen(named->operands) == 1 ? "" : "s", statement->count);
    return false;
}
