// Turns `li t, K; beq r, t` into `addi t, r, -K; beqz t`, whose branch has a 16-bit form.
#include "shrink/passes.h"

static bool rewrite_comparison(const struct program *program, struct step *branch, enum field side)
{
    uint32_t word = branch->item->word;
    unsigned temporary = field_get(word, side);
    unsigned compared = field_get(word, side == FIELD_RS1 ? FIELD_RS2 : FIELD_RS1);
    struct step *load = sole_source(branch, temporary);
    if (!load || load->item->ref || !is_addi(load->item->word) ||
        rv_rs1(load->item->word) != RV_ZERO || compared == RV_ZERO || compared == temporary) {
        return false;
    }
    for (const struct step *step = load + 1; step < branch; step++) {
        if (step->defs & REG(compared)) {
            return false;
        }
    }
    int32_t constant = rv_imm_i(load->item->word);
    // Renaming can work in place if this is the last use of the register.
    bool in_place = !(branch->live_out & REG(compared)) && load + 1 == branch;
    unsigned size = word_size(program, make_addi(RV_A0, in_place ? RV_A0 : RV_A1, -constant));
    if (!rv_fits(-constant, 12) || size > word_size(program, load->item->word) + knob("NEUTRAL", 0)) {
        return false;
    }
    item_set(load->item, make_addi(temporary, compared, -constant), nullptr);
    item_set(branch->item, rv_encode(RV_BRANCH, rv_funct3(word), 0, 0, temporary, RV_ZERO),
             branch->item->ref);
    return true;
}

bool compare_with_zero(struct analysis *analysis, struct routine *routine)
{
    bool changed = false;
    for (struct step *step = routine->steps; step->item; step++) {
        if (step->flow == FLOW_BRANCH && rv_funct3(step->item->word) <= RV_BNE &&
            branch_is_near(step->item, routine->steps[step->target].item)) {
            changed |= rewrite_comparison(analysis->program, step, FIELD_RS2) ||
                       rewrite_comparison(analysis->program, step, FIELD_RS1);
        }
    }
    routine->function->flags |= changed ? FUNCTION_NEW_REGISTERS : 0;
    return changed;
}
