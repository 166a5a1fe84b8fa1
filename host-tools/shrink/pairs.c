#include "shrink/pairs.h"

#include <math.h>

bool ends_pair(const struct step *step)
{
    return step->item && !step->label && step[-1].flow == FLOW_NEXT && !step_shapes_frame(step) &&
           !step_shapes_frame(step - 1) && (step->flow == FLOW_NEXT || step->flow == FLOW_CALL);
}

uint32_t form_key(const struct step *step)
{
    struct item blank = *step->item;
    for (enum field field = 0; field < FIELD_COUNT; field++) {
        blank.word =
            has_field(step->operands, field) ? field_set(blank.word, field, 0) : blank.word;
    }
    return instruction_hash(&blank);
}

static uint32_t step_key(const struct step *step)
{
    unsigned regs[FIELD_COUNT];
    for (enum field field = 0; field < FIELD_COUNT; field++) {
        regs[field] = has_field(step->operands, field) ? field_get(step->item->word, field) : 0;
    }
    return form_key(step) + register_key(regs[FIELD_RD], regs[FIELD_RS1], regs[FIELD_RS2]);
}

struct pairs *pairs_new(const struct analysis *analysis)
{
    size_t steps = 1;
    for (unsigned r = 0; r < analysis->routines->len; r++) {
        steps += analysis_routine(analysis, r)->count;
    }
    unsigned bits = MIN(g_bit_storage(steps) + 3, 24);
    struct pairs *pairs = g_new(struct pairs, 1);
    *pairs = (struct pairs){
        .counts = g_new0(uint32_t, (size_t)1 << bits), .shift = 32 - bits, .steps = steps};
    for (unsigned others = 0; others <= COMMON_PAIR; others++) {
        pairs->worth[others] = (int)lround(9 * pow(others, 0.4));
    }
    for (unsigned r = 0; r < analysis->routines->len; r++) {
        const struct routine *routine = analysis_routine(analysis, r);
        for (const struct step *step = routine->steps; routine_is_editable(routine) && step->item;
             step++) {
            if (ends_pair(step)) {
                pairs_count(pairs, step_key(step - 1), step_key(step), true);
            }
        }
    }
    return pairs;
}

void pairs_free(struct pairs *pairs)
{
    g_free(pairs->counts);
    g_free(pairs);
}
