/* Picks the 16-bit form that has a 32-bit instruction's effect.
 * It is inline so that layout, which only asks whether there is one, pays nothing for reasons. */
#ifndef RVC_CHOOSE_H
#define RVC_CHOOSE_H

#include "forms.h"

#define NO_FORM REFUSAL(C_NONE, RVC_NO_FORM)
#define HINT REFUSAL(C_NONE, RVC_IS_HINT)
#define IS_FULL(mode) (!((mode) & RVC_COURSE))

/* The caller has checked the registers that the form implies. */
RV_INLINE uint32_t fit(enum form_id id, unsigned rd, unsigned rs1, unsigned rs2, int32_t imm,
                       unsigned mode)
{
    const struct form *form = &forms[id];
    uint32_t mask = imm_mask(form->layout);
    uint32_t above_lowest = (uint32_t)imm - (uint32_t)imm_lowest(form->layout);

    if (form_lacks_extension(id, mode))
        return REFUSAL(id, RVC_NEEDS_FLOAT);
    if (!(form->rules & COURSE) && !IS_FULL(mode))
        return REFUSAL(id, RVC_NOT_IN_PROFILE);
    if (form->rd == form->rs1 && form->rd > SP && rd != rs1)
        return REFUSAL(id, RVC_RD_IS_NO_SOURCE);
    if (slot_is_prime(form->rd) && !rv_is_prime(rd))
        return REFUSAL(id, RVC_RD_NOT_PRIME);
    if (slot_is_prime(form->rs1) && !rv_is_prime(rs1))
        return REFUSAL(id, RVC_RS1_NOT_PRIME);
    if (slot_is_prime(form->rs2) && !rv_is_prime(rs2))
        return REFUSAL(id, RVC_RS2_NOT_PRIME);
    if (form->rules & NONZERO_R11 && (form->rd == R11 ? rd : rs1) == RV_ZERO)
        return REFUSAL(id, RVC_REGISTER_BARRED);
    if (above_lowest & ~mask)
        return REFUSAL(id, above_lowest > mask ? RVC_IMMEDIATE_RANGE : RVC_IMMEDIATE_STEP);
    if (form->rules & (NONZERO_IMM | ZERO_IS_HINT) && imm == 0)
        return REFUSAL(id, RVC_IMMEDIATE_ZERO);
    return form->match | slot_scatter(form->rd, rd) | slot_scatter(form->rs1, rs1) |
           slot_scatter(form->rs2, rs2) | imm_scatter(form->layout, (uint32_t)imm);
}

RV_INLINE uint32_t constant(unsigned rd, int32_t value)
{
    return fit(C_LI, rd, RV_ZERO, 0, value, RVC_FULL);
}

RV_INLINE uint32_t move(unsigned rd, unsigned source)
{
    return source == RV_ZERO ? constant(rd, 0) : fit(C_MV, rd, RV_ZERO, source, 0, RVC_FULL);
}

RV_INLINE uint32_t choose_addi(unsigned rd, unsigned rs1, int32_t imm, unsigned mode)
{
    if (rs1 == RV_ZERO)
        return constant(rd, imm);
    if (IS_FULL(mode)) {
        if (imm == 0)
            return move(rd, rs1);
        if (rs1 == RV_SP && rd != RV_SP)
            return fit(C_ADDI4SPN, rd, rs1, 0, imm, mode);
        if (rs1 == RV_SP && !rv_fits(imm, imm_signed_width(LAYOUT_SMALL)))
            return fit(C_ADDI16SP, rd, rs1, 0, imm, mode);
    }
    return fit(C_ADDI, rd, rs1, 0, imm, mode);
}

RV_INLINE uint32_t choose_shift(uint32_t word, unsigned mode)
{
    unsigned rd = rv_rd(word), rs1 = rv_rs1(word), funct7 = rv_funct7(word);
    int32_t amount = (int32_t)rv_rs2(word);
    int left = rv_funct3(word) == RV_SLL;

    if (funct7 != RV_BASE && (left || funct7 != RV_ALTERNATE))
        return NO_FORM;
    if (IS_FULL(mode) && (amount == 0 || rs1 == RV_ZERO))
        return move(rd, rs1);
    if (left)
        return fit(C_SLLI, rd, rs1, 0, amount, mode);
    return funct7 == RV_BASE ? fit(C_SRLI, rd, rs1, 0, amount, mode)
                             : fit(C_SRAI, rd, rs1, 0, amount, mode);
}

/* slti, sltiu, xori, ori and andi, where they are a move or a constant in disguise. */
RV_INLINE uint32_t respell_op_imm(unsigned operation, unsigned rd, unsigned rs1, int32_t imm)
{
    if (operation == RV_AND) {
        if (imm == 0 || rs1 == RV_ZERO)
            return constant(rd, 0);
        return imm == -1 ? move(rd, rs1) : NO_FORM;
    }
    if (operation == RV_SLT)
        return rs1 == RV_ZERO ? constant(rd, imm > 0) : NO_FORM;
    if (operation == RV_SLTU)
        return rs1 == RV_ZERO || imm == 0 ? constant(rd, imm != 0) : NO_FORM;
    if (rs1 == RV_ZERO || (operation == RV_OR && imm == -1))
        return constant(rd, imm);
    return imm == 0 ? move(rd, rs1) : NO_FORM;
}

RV_INLINE uint32_t choose_op_imm(uint32_t word, unsigned mode)
{
    unsigned rd = rv_rd(word), rs1 = rv_rs1(word), operation = rv_funct3(word);
    int32_t imm = rv_imm_i(word);
    uint32_t respelled;

    if (rd == RV_ZERO)
        return word == RV_NOP ? fit(C_NOP, 0, 0, 0, 0, mode) : HINT;
    if (operation == RV_ADD)
        return choose_addi(rd, rs1, imm, mode);
    if (operation == RV_SLL || operation == RV_SRL)
        return choose_shift(word, mode);
    if (operation == RV_AND && rd == rs1 && rv_is_prime(rd))
        return fit(C_ANDI, rd, rs1, 0, imm, mode);
    respelled = IS_FULL(mode) ? respell_op_imm(operation, rd, rs1, imm) : NO_FORM;
    return respelled == NO_FORM && operation == RV_AND ? fit(C_ANDI, rd, rs1, 0, imm, mode)
                                                       : respelled;
}

/* A register operation on x0, or on one register twice, is often a move or a constant. */
RV_INLINE uint32_t respell_op(unsigned operation, int subtracts, unsigned rd, unsigned rs1,
                              unsigned rs2)
{
    if (operation == RV_SLT || operation == RV_SLTU)
        return rs1 == rs2 || (operation == RV_SLTU && rs2 == RV_ZERO) ? constant(rd, 0) : NO_FORM;
    if (operation == RV_SLL || operation == RV_SRL)
        return rs1 == RV_ZERO || rs2 == RV_ZERO ? move(rd, rs1) : NO_FORM;
    if (operation == RV_AND)
        return move(rd, rs1 == rs2 ? rs1 : RV_ZERO);
    if (rs2 == RV_ZERO)
        return move(rd, rs1);
    if (rs1 == RV_ZERO)
        return subtracts ? NO_FORM : move(rd, rs2);
    if (operation == RV_OR)
        return move(rd, rs1);
    return operation == RV_XOR || subtracts ? constant(rd, 0) : NO_FORM;
}

RV_INLINE uint32_t choose_two_address(unsigned operation, int subtracts, unsigned rd, unsigned rs1,
                                      unsigned rs2, unsigned mode)
{
    if (subtracts)
        return fit(C_SUB, rd, rs1, rs2, 0, mode);
    if (operation == RV_ADD && rs2 == RV_ZERO)
        return REFUSAL(C_ADD, RVC_NOT_IN_PROFILE);
    if (operation == RV_ADD && rs1 == RV_ZERO)
        return move(rd, rs2);
    if (IS_FULL(mode) && rs2 == rd) {
        rs2 = rs1;
        rs1 = rd;
    }
    if (operation == RV_ADD)
        return fit(C_ADD, rd, rs1, rs2, 0, mode);
    if (operation == RV_XOR)
        return fit(C_XOR, rd, rs1, rs2, 0, mode);
    if (operation == RV_OR)
        return fit(C_OR, rd, rs1, rs2, 0, mode);
    return operation == RV_AND ? fit(C_AND, rd, rs1, rs2, 0, mode) : NO_FORM;
}

RV_INLINE uint32_t choose_op(uint32_t word, unsigned mode)
{
    unsigned rd = rv_rd(word), rs1 = rv_rs1(word), rs2 = rv_rs2(word);
    unsigned operation = rv_funct3(word), funct7 = rv_funct7(word);
    int subtracts = funct7 == RV_ALTERNATE && operation == RV_ADD;
    uint32_t choice;

    if (funct7 != RV_BASE && !subtracts && (funct7 != RV_ALTERNATE || operation != RV_SRL))
        return NO_FORM;
    if (rd == RV_ZERO)
        return HINT;
    choice = choose_two_address(operation, subtracts, rd, rs1, rs2, mode);
    if (IS_REFUSAL(choice) && IS_FULL(mode) && (rs1 == RV_ZERO || rs2 == RV_ZERO || rs1 == rs2)) {
        uint32_t respelled = respell_op(operation, subtracts, rd, rs1, rs2);
        return respelled == NO_FORM ? choice : respelled;
    }
    return choice;
}

RV_INLINE uint32_t choose_lui(uint32_t word, unsigned mode)
{
    unsigned rd = rv_rd(word);

    if (rd == RV_ZERO)
        return HINT;
    if (IS_FULL(mode) && rv_imm_u(word) == 0)
        return constant(rd, 0);
    if (rd == RV_SP)
        return REFUSAL(C_LUI, RVC_REGISTER_BARRED);
    return fit(C_LUI, rd, 0, 0, rv_imm_u(word), mode);
}

RV_INLINE uint32_t choose_access(enum form_id general, enum form_id stack, uint32_t word,
                                 unsigned mode)
{
    int32_t offset = forms[general].rs2 == X0 ? rv_imm_i(word) : rv_imm_s(word);

    if (rv_funct3(word) != forms[general].funct3)
        return NO_FORM;
    if (rv_rs1(word) == RV_SP)
        return fit(stack, rv_rd(word), RV_SP, rv_rs2(word), offset, mode);
    return fit(general, rv_rd(word), rv_rs1(word), rv_rs2(word), offset, mode);
}

RV_INLINE uint32_t choose_branch(uint32_t word, int32_t offset, unsigned mode)
{
    unsigned rs1 = rv_rs1(word), rs2 = rv_rs2(word);

    if (rv_funct3(word) > RV_BNE)
        return NO_FORM;
    if (IS_FULL(mode) && rs1 == RV_ZERO)
        rs1 = rs2;
    else if (rs2 != RV_ZERO)
        return REFUSAL(rv_funct3(word) == RV_BEQ ? C_BEQZ : C_BNEZ, RVC_NOT_AGAINST_ZERO);
    return rv_funct3(word) == RV_BEQ ? fit(C_BEQZ, 0, rs1, 0, offset, mode)
                                     : fit(C_BNEZ, 0, rs1, 0, offset, mode);
}

RV_INLINE uint32_t choose_linking(enum form_id plain, enum form_id linking, uint32_t word,
                                  int32_t offset, unsigned mode)
{
    if (rv_rd(word) == RV_ZERO)
        return fit(plain, RV_ZERO, rv_rs1(word), 0, offset, mode);
    if (rv_rd(word) == RV_RA)
        return fit(linking, RV_RA, rv_rs1(word), 0, offset, mode);
    return REFUSAL(linking, RVC_OTHER_LINK);
}

/* The commonest opcodes are tried first. Layout does not bring its jumps here. */
RV_INLINE uint32_t choose(uint32_t word, unsigned mode)
{
    unsigned opcode = rv_opcode(word);
    int is_double = rv_funct3(word) == RV_DOUBLE;

    if (opcode == RV_OP_IMM)
        return choose_op_imm(word, mode);
    if (opcode == RV_LOAD)
        return choose_access(C_LW, C_LWSP, word, mode);
    if (opcode == RV_STORE)
        return choose_access(C_SW, C_SWSP, word, mode);
    if (opcode == RV_OP)
        return choose_op(word, mode);
    if (opcode == RV_LUI)
        return choose_lui(word, mode);
    if (opcode == RV_JALR && rv_funct3(word) == 0)
        return choose_linking(C_JR, C_JALR, word, rv_imm_i(word), mode);
    if (opcode == RV_JAL)
        return choose_linking(C_J, C_JAL, word, rv_imm_j(word), mode);
    if (opcode == RV_BRANCH)
        return choose_branch(word, rv_imm_b(word), mode);
    if (opcode == RV_LOAD_FP)
        return is_double ? choose_access(C_FLD, C_FLDSP, word, mode)
                         : choose_access(C_FLW, C_FLWSP, word, mode);
    if (opcode == RV_STORE_FP)
        return is_double ? choose_access(C_FSD, C_FSDSP, word, mode)
                         : choose_access(C_FSW, C_FSWSP, word, mode);
    return word == RV_EBREAK || word == RV_UNIMP ? REFUSAL(C_NONE, RVC_IS_TRAP) : NO_FORM;
}

#endif
