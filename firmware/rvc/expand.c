/* Turns a 16-bit instruction into the 32-bit one that the ISA manual defines it by. */
#include "forms.h"

RV_INLINE uint32_t with_immediate(uint32_t word, unsigned opcode, int32_t imm)
{
    if (opcode == RV_STORE || opcode == RV_STORE_FP)
        return rv_with_imm_s(word, imm);
    if (opcode == RV_BRANCH)
        return rv_with_imm_b(word, imm);
    if (opcode == RV_JAL)
        return rv_with_imm_j(word, imm);
    if (opcode == RV_LUI)
        return rv_with_imm_u(word, imm);
    /* ORed in, because srai keeps its funct7 there. */
    return word | rv_with_imm_i(0, imm);
}

RV_INLINE uint32_t expand_form(enum form_id id, uint32_t half, unsigned mode)
{
    const struct form *form = &forms[id];
    unsigned width = imm_signed_width(form->layout);
    uint32_t bits = imm_gather(form->layout, half);
    uint32_t word = rv_encode(form->opcode, form->funct3, form->funct7, slot_gather(form->rd, half),
                              slot_gather(form->rs1, half), slot_gather(form->rs2, half));

    if (form_lacks_extension(id, mode) || (form->rules & NONZERO_IMM && bits == 0) ||
        (form->rules & NONZERO_R11 && slot_gather(R11, half) == RV_ZERO))
        return 0;
    return with_immediate(word, form->opcode, width ? rv_signed(bits, width) : (int32_t)bits);
}

#define QUADRANT(half) ((half) & 3)
#define TRY_FORM(id, name, match, opcode, funct3, funct7, rd, rs1, rs2, imm, rules) \
    if (QUADRANT(match) == quadrant && form_matches(C_##id, half))                  \
        return expand_form(C_##id, half, mode);

RV_INLINE uint32_t expand_quadrant(unsigned quadrant, uint32_t half, unsigned mode)
{
    RVC_FORMS(TRY_FORM)
    return 0;
}

uint32_t rvc_expand(uint32_t half, unsigned mode)
{
    if (QUADRANT(half) == 1)
        return expand_quadrant(1, half, mode);
    if (QUADRANT(half) == 2)
        return half == C_EBREAK ? RV_EBREAK : expand_quadrant(2, half, mode);
    return half == C_UNIMP ? RV_UNIMP : expand_quadrant(0, half, mode);
}
