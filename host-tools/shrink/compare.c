// Turns `li t, K; beq r, t` into `addi t, r, -K; beqz t`, and `li t, K; blt r, t` into
// `slti t, r, K; bnez t`: only branches against zero have a 16-bit form.
#include "shrink/passes.h"

// What the branch asks of one register: an instruction, and whether its result is to be zero.
struct question {
    unsigned operation;
    int32_t constant;
    bool wants_zero;
};

static struct question question_of(unsigned condition, enum field side, int32_t constant)
{
    if (condition <= RV_BNE) {
        return (struct question){RV_ADD, -constant, condition == RV_BEQ};
    }
    unsigned operation = condition >= RV_BLTU ? RV_SLTU : RV_SLT;
    bool is_less = condition == RV_BLT || condition == RV_BLTU;
    // K < r is the opposite of r < K + 1.
    return side == FIELD_RS2 ? (struct question){operation, constant, !is_less}
                             : (struct question){operation, constant + 1, is_less};
}

static bool rewrite_comparison(const struct program *program, struct step *branch, enum field side)
{
    uint32_t word = branch->item->word;
    unsigned temporary = field_get(word, side);
    unsigned compared = field_get(word, side == FIELD_RS1 ? FIELD_RS2 : FIELD_RS1);
    const struct step *load = sole_source(branch, temporary);
    if (!load || load->item->ref || !is_addi(load->item->word) ||
        rv_rs1(load->item->word) != RV_ZERO || compared == RV_ZERO || compared == temporary) {
        return false;
    }
    for (const struct step *step = load + 1; step < branch; step++) {
        if (step->defs & REG(compared)) {
            return false;
        }
    }
    struct question question = question_of(rv_funct3(word), side, rv_imm_i(load->item->word));
    uint32_t test = rv_with_imm_i(
        rv_encode(RV_OP_IMM, question.operation, 0, temporary, compared, 0), question.constant);
    // Renaming can work in place if this is the last use of the register.
    bool in_place = !(branch->live_out & REG(compared)) && load + 1 == branch;
    bool wraps = question.operation == RV_SLTU && question.constant == 0;
    if (!rv_fits(question.constant, 12) || wraps ||
        word_size(program, in_place ? field_set(test, FIELD_RD, compared) : test) >
            word_size(program, load->item->word)) {
        return false;
    }
    item_set(load->item, test, nullptr);
    item_set(branch->item,
             rv_encode(RV_BRANCH, question.wants_zero ? RV_BEQ : RV_BNE, 0, 0, temporary, RV_ZERO),
             branch->item->ref);
    return true;
}

bool compare_with_zero(struct analysis *analysis, struct routine *routine)
{
    bool changed = false;
    for (struct step *step = routine->steps; step->item; step++) {
        if (step->flow == FLOW_BRANCH &&
            branch_is_near(step->item, routine->steps[step->target].item)) {
            changed |= rewrite_comparison(analysis->program, step, FIELD_RS2) ||
                       rewrite_comparison(analysis->program, step, FIELD_RS1);
        }
    }
    routine->function->flags |= changed ? FUNCTION_NEW_REGISTERS : 0;
    return changed;
}
