// What the parts of the dialect's translator share.
#ifndef VENUS_TRANSLATOR_H
#define VENUS_TRANSLATOR_H

#include "venus/dialect.h"
#include "venus/lexer.h"

struct translator {
    struct venus_unit *unit;
    GHashTable *constants; // name -> text, from .equ
    GHashTable *numbered;  // "1" -> how many labels 1: have been passed
    GPtrArray *unplaced;   // labels that wait to see whether code or data follows
    GString *text, *data;
    size_t data_size;
    bool in_data;
    int line;
};

// A directive or an instruction, without its labels.
struct statement {
    const char *name;
    const struct venus_token *operands;
    unsigned count;
};

// A number, or a label and a distance from it.
struct operand {
    const char *symbol; // as GNU as spells it, or nullptr
    int32_t number;
};

// symbols.c. Labels and constants are declared in a first pass, so that any line may use them.
MUST_CHECK bool venus_declare_label(struct translator *state, const char *name,
                                    struct error *error);
MUST_CHECK bool venus_declare_constant(struct translator *state, const struct statement *statement,
                                       struct error *error);
void venus_pass_label(struct translator *state, const char *name);
void venus_place_labels(struct translator *state, GString *section);
void venus_export(struct translator *state, const char *name);
MUST_CHECK bool venus_evaluate(struct translator *state, const struct venus_token *token,
                               struct operand *operand, struct error *error);
MUST_CHECK bool venus_constant(struct translator *state, const struct venus_token *token,
                               int32_t low, int32_t high, int32_t *number, struct error *error);
void venus_append_operand(GString *out, const struct operand *operand);

// directives.c
bool venus_is_constant_directive(const char *name);
MUST_CHECK bool venus_directive(struct translator *state, const struct statement *statement,
                                struct error *error);
void venus_append_quoted(GString *out, const char *bytes, size_t size);

// instructions.c
MUST_CHECK bool venus_instruction(struct translator *state, const struct statement *statement,
                                  struct error *error);

#endif
