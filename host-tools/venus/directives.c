// As in Venus, data always goes to the data segment, packed with no alignment of its own.
#include "venus/translator.h"

#include <string.h>

constexpr int LARGEST_ALIGNMENT = 8; // as a power of two

struct directive {
    const char *name;
    bool (*write)(struct translator *state, const struct statement *statement, int argument,
                  struct error *error);
    int argument;
    bool takes_one_operand;
};

void venus_append_quoted(GString *out, const char *bytes, size_t size)
{
    g_string_append_c(out, '"');
    for (size_t i = 0; i < size; i++) {
        if (g_ascii_isprint(bytes[i]) && bytes[i] != '"' && bytes[i] != '\\')
            g_string_append_c(out, bytes[i]);
        else
            g_string_append_printf(out, "\\%03o", (unsigned char)bytes[i]);
    }
    g_string_append_c(out, '"');
}

static bool reserve(struct translator *state, size_t size, struct error *error)
{
    venus_place_labels(state, state->data);
    if (size > VENUS_DATA_LIMIT - state->data_size)
        return fail(error, "a file may hold %d MiB of data at most", VENUS_DATA_LIMIT >> 20);
    state->data_size += size;
    return true;
}

static bool write_segment(struct translator *state, const struct statement *, int is_data,
                          struct error *)
{
    venus_place_labels(state, state->in_data ? state->data : state->text);
    state->in_data = is_data;
    return true;
}

static bool write_global(struct translator *state, const struct statement *statement, int,
                         struct error *)
{
    for (unsigned i = 0; i < statement->count; i++)
        venus_export(state, statement->operands[i].text);
    return true;
}

static bool write_import(struct translator *state, const struct statement *statement, int,
                         struct error *)
{
    struct venus_mention import = {statement->operands[0].text, state->line};
    g_array_append_val(state->unit->imports, import);
    return true;
}

static bool write_integers(struct translator *state, const struct statement *statement, int size,
                           struct error *error)
{
    if (!reserve(state, (size_t)size * statement->count, error))
        return false;
    for (unsigned i = 0; i < statement->count; i++) {
        const struct venus_token *token = &statement->operands[i];
        struct operand value = {};
        bool valid = size == 4 ? venus_evaluate(state, token, &value, error)
                               : venus_constant(state, token, -(1 << (8 * size - 1)),
                                                (1 << 8 * size) - 1, &value.number, error);
        if (!valid)
            return false;
        g_string_append_printf(state->data, "%s ", statement->name);
        venus_append_operand(state->data, &value);
        g_string_append_c(state->data, '\n');
    }
    return true;
}

// A number in hexadecimal gives the bits themselves.
static bool real_bits(const char *text, int size, uint64_t *bits)
{
    char *end;
    if (g_str_has_prefix(text, "0x")) {
        *bits = g_ascii_strtoull(text, &end, 16) & (UINT64_MAX >> (64 - 8 * size));
    } else if (size == sizeof(float)) {
        float value = (float)g_ascii_strtod(text, &end);
        uint32_t word;
        memcpy(&word, &value, sizeof word);
        *bits = word;
    } else {
        double value = g_ascii_strtod(text, &end);
        memcpy(bits, &value, sizeof value);
    }
    return end != text && !*end;
}

static bool write_reals(struct translator *state, const struct statement *statement, int size,
                        struct error *error)
{
    if (!reserve(state, (size_t)size * statement->count, error))
        return false;
    for (unsigned i = 0; i < statement->count; i++) {
        uint64_t bits;
        if (!real_bits(statement->operands[i].text, size, &bits))
            return fail(error, "%s is not a number", statement->operands[i].text);
        g_string_append_printf(state->data, ".%dbyte %" G_GUINT64_FORMAT "\n", size, bits);
    }
    return true;
}

static bool write_string(struct translator *state, const struct statement *statement,
                         int terminator_size, struct error *error)
{
    const struct venus_token *string = statement->operands;
    size_t size = string->size + (size_t)terminator_size;
    if (string->kind != VENUS_STRING)
        return fail(error, "%s takes a string in double quotes", statement->name);
    if (!reserve(state, size, error))
        return false;
    g_string_append(state->data, ".ascii ");
    venus_append_quoted(state->data, string->text, size);
    g_string_append_c(state->data, '\n');
    return true;
}

static bool write_space(struct translator *state, const struct statement *statement, int,
                        struct error *error)
{
    int32_t size;
    if (!venus_constant(state, statement->operands, 0, VENUS_DATA_LIMIT, &size, error) ||
        !reserve(state, (size_t)size, error))
        return false;
    if (size)
        g_string_append_printf(state->data, ".zero %d\n", size);
    return true;
}

static bool write_alignment(struct translator *state, const struct statement *statement, int,
                            struct error *error)
{
    int32_t power;
    if (!venus_constant(state, statement->operands, 0, LARGEST_ALIGNMENT, &power, error))
        return false;
    if (state->in_data)
        venus_place_labels(state, state->data);
    g_string_append_printf(state->data, ".p2align %d\n", power);
    return true;
}

static const struct directive directives[] = {
    {".text", write_segment, false, false}, {".data", write_segment, true, false},
    {".globl", write_global, 0, false},     {".global", write_global, 0, false},
    {".import", write_import, 0, true},     {".align", write_alignment, 0, true},
    {".byte", write_integers, 1, false},    {".half", write_integers, 2, false},
    {".word", write_integers, 4, false},    {".float", write_reals, 4, false},
    {".double", write_reals, 8, false},     {".ascii", write_string, 0, true},
    {".asciiz", write_string, 1, true},     {".asciz", write_string, 1, true},
    {".string", write_string, 1, true},     {".space", write_space, 0, true},
    {".zero", write_space, 0, true},
};

bool venus_is_constant_directive(const char *name)
{
    return g_strv_contains((const char *[]){".equ", ".equiv", ".set", nullptr}, name);
}

bool venus_directive(struct translator *state, const struct statement *statement,
                     struct error *error)
{
    if (venus_is_constant_directive(statement->name))
        return true;
    for (size_t i = 0; i < G_N_ELEMENTS(directives); i++) {
        const struct directive *directive = &directives[i];
        if (strcmp(statement->name, directive->name) != 0)
            continue;
        if (directive->takes_one_operand && statement->count != 1)
            return fail(error, "%s takes one operand, not %u", statement->name, statement->count);
        return directive->write(state, statement, directive->argument, error);
    }
    return fail(error, "%s is not a directive of the Venus dialect; a file for GNU as ends in .S",
                statement->name);
}
