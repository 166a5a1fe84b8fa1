// Labels, constants, and the operands that are made of them.
#include "venus/translator.h"

#include <string.h>

// Ends a constant that is defined by itself.
constexpr int EVALUATION_STEPS = 64;

static const char *keep(struct translator *state, const char *text)
{
    return g_string_chunk_insert_const(state->unit->strings, text);
}

static int line_of_label(const struct translator *state, const char *name)
{
    return GPOINTER_TO_INT(g_hash_table_lookup(state->unit->labels, name));
}

static size_t count_digits(const char *text)
{
    return strspn(text, "0123456789");
}

// A Venus label may hold almost any character. What GNU as would misread is spelled as .XX.
static const char *symbol_for(struct translator *state, const char *label)
{
    g_autoptr(GString) symbol = g_string_new("");
    bool misleading = g_ascii_isdigit(*label) || venus_register(label) >= 0;
    for (const char *at = label; *at; at++) {
        if ((g_ascii_isalnum(*at) || *at == '_') && !(at == label && misleading))
            g_string_append_c(symbol, *at);
        else
            g_string_append_printf(symbol, ".%02x", (unsigned char)*at);
    }
    return keep(state, symbol->str);
}

// A label made of digits may stand many times. This names the one that is `ahead` places on from
// the last one passed; no user's label can hold the colon.
static const char *numbered_label(struct translator *state, const char *digits, int ahead)
{
    int passed = GPOINTER_TO_INT(g_hash_table_lookup(state->numbered, digits));
    g_autofree char *name = g_strdup_printf("%s:%d", digits, passed + ahead);
    return keep(state, name);
}

static const char *unique_label(struct translator *state, const char *name)
{
    if (name[count_digits(name)])
        return name;
    const char *unique = numbered_label(state, name, 1);
    int passed = GPOINTER_TO_INT(g_hash_table_lookup(state->numbered, name));
    g_hash_table_insert(state->numbered, (char *)name, GINT_TO_POINTER(passed + 1));
    return unique;
}

bool venus_declare_label(struct translator *state, const char *name, struct error *error)
{
    name = unique_label(state, name);
    if (line_of_label(state, name))
        return fail(error, "the label %s is already defined at line %d", name,
                    line_of_label(state, name));
    if (g_hash_table_contains(state->constants, name))
        return fail(error, "%s is already a constant", name);
    g_hash_table_insert(state->unit->labels, (char *)name, GINT_TO_POINTER(state->line));
    return true;
}

bool venus_declare_constant(struct translator *state, const struct statement *statement,
                            struct error *error)
{
    const struct venus_token *operands = statement->operands;
    if (statement->count != 2 || operands[0].kind == VENUS_STRING ||
        operands[1].kind == VENUS_STRING)
        return fail(error, "%s takes a name and a value", statement->name);
    const char *name = operands[0].text;
    bool is_new = g_hash_table_insert(state->constants, (char *)name, (char *)operands[1].text);
    if (line_of_label(state, name) || (!is_new && strcmp(statement->name, ".equiv") == 0))
        return fail(error, "%s is already defined", name);
    return true;
}

void venus_pass_label(struct translator *state, const char *name)
{
    g_ptr_array_add(state->unplaced, (char *)symbol_for(state, unique_label(state, name)));
}

void venus_place_labels(struct translator *state, GString *section)
{
    for (unsigned i = 0; i < state->unplaced->len; i++)
        g_string_append_printf(section, "%s:\n", (char *)state->unplaced->pdata[i]);
    g_ptr_array_set_size(state->unplaced, 0);
}

void venus_export(struct translator *state, const char *name)
{
    struct venus_mention export = {name, line_of_label(state, name)};
    if (!export.line)
        return;
    g_array_append_val(state->unit->exports, export);
    g_string_append_printf(state->text, ".globl %s\n", symbol_for(state, name));
}

// A label of this file: by its name, or as 1f or 1b.
static const char *find_label(struct translator *state, const char *text)
{
    const char *direction = text + count_digits(text);
    if (direction > text && (strcmp(direction, "f") == 0 || strcmp(direction, "b") == 0)) {
        g_autofree char *digits = g_strndup(text, (size_t)(direction - text));
        const char *label = numbered_label(state, digits, *direction == 'f');
        if (line_of_label(state, label))
            return label;
    }
    return line_of_label(state, text) ? text : nullptr;
}

static bool is_constant(const struct translator *state, const char *text)
{
    int32_t number;
    return venus_number(text, &number) || g_hash_table_contains(state->constants, text);
}

// Where NAME+N or NAME-N divides, or nullptr. A label may have a hyphen of its own.
static const char *find_sign(const struct translator *state, const char *text)
{
    const char *sign = text + strlen(text);
    while (sign > text && *sign != '+' && *sign != '-')
        sign--;
    return (*sign == '+' || *sign == '-') && is_constant(state, sign + 1) ? sign : nullptr;
}

static bool need_label(struct translator *state, const char *text, struct operand *operand,
                       struct error *error)
{
    if (venus_register(text) >= 0)
        return fail(error, "%s is a register, where a number or a label belongs", text);
    struct venus_mention need = {keep(state, text), state->line};
    g_array_append_val(state->unit->needs, need);
    operand->symbol = symbol_for(state, text);
    return true;
}

// NOLINTNEXTLINE(misc-no-recursion): *steps bounds it
static bool evaluate(struct translator *state, const char *text, int *steps,
                     struct operand *operand, struct error *error)
{
    *operand = (struct operand){};
    if (--*steps < 0)
        return fail(error, "%.60s is defined by itself, or through too many names", text);
    if (!*text || venus_number(text, &operand->number))
        return true;
    const char *label = find_label(state, text);
    if (label) {
        operand->symbol = symbol_for(state, label);
        return true;
    }
    const char *definition = g_hash_table_lookup(state->constants, text);
    if (definition)
        return evaluate(state, definition, steps, operand, error);
    const char *sign = find_sign(state, text);
    if (!sign)
        return need_label(state, text, operand, error);

    g_autofree char *left = g_strndup(text, (size_t)(sign - text));
    struct operand right;
    if (!evaluate(state, left, steps, operand, error) ||
        !evaluate(state, sign + 1, steps, &right, error))
        return false;
    if (right.symbol)
        return fail(error, "%s is not a number", sign + 1);
    uint32_t distance = *sign == '-' ? 0 - (uint32_t)right.number : (uint32_t)right.number;
    operand->number = (int32_t)((uint32_t)operand->number + distance);
    return true;
}

bool venus_evaluate(struct translator *state, const struct venus_token *token,
                    struct operand *operand, struct error *error)
{
    int steps = EVALUATION_STEPS;
    if (token->kind == VENUS_STRING)
        return fail(error, "a string stands where a number or a label belongs");
    return evaluate(state, token->text, &steps, operand, error);
}

bool venus_constant(struct translator *state, const struct venus_token *token, int32_t low,
                    int32_t high, int32_t *number, struct error *error)
{
    struct operand operand;
    if (!venus_evaluate(state, token, &operand, error))
        return false;
    if (operand.symbol)
        return fail(error, "%s is not a number", token->text);
    if (operand.number < low || operand.number > high)
        return fail(error, "%s is out of range: it must be from %d to %d", token->text, low, high);
    *number = operand.number;
    return true;
}

void venus_append_operand(GString *out, const struct operand *operand)
{
    if (operand->symbol)
        g_string_append(out, operand->symbol);
    if (!operand->symbol || operand->number)
        g_string_append_printf(out, operand->symbol ? "%+d" : "%d", operand->number);
}
