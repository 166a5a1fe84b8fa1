/* The one description of RV32C, after the tables of the ISA manual's "C" chapter.
 * Callers name a form by a constant, so the compiler folds these tables into the code. */
#ifndef RVC_FORMS_H
#define RVC_FORMS_H

#include "isa.h"
#include "rvc.h"

/* clang-format off */

/* Where an immediate lies. F(high, low, first) says: half[high:low] holds imm[...:first]. */
#define IMM_NONE(F)
#define IMM_SMALL(F)    F(12,12, 5) F( 6, 2, 0)
#define IMM_SHIFT(F)    F( 6, 2, 0)
#define IMM_UPPER(F)    F(12,12,17) F( 6, 2,12)
#define IMM_ADDI16SP(F) F(12,12, 9) F( 6, 6, 4) F( 5, 5, 6) F(4,3, 7) F(2,2,5)
#define IMM_ADDI4SPN(F) F(12,11, 4) F(10, 7, 6) F( 6, 6, 2) F(5,5, 3)
#define IMM_WORD(F)     F(12,10, 3) F( 6, 6, 2) F( 5, 5, 6)
#define IMM_DOUBLE(F)   F(12,10, 3) F( 6, 5, 6)
#define IMM_LWSP(F)     F(12,12, 5) F( 6, 4, 2) F( 3, 2, 6)
#define IMM_LDSP(F)     F(12,12, 5) F( 6, 5, 3) F( 4, 2, 6)
#define IMM_SWSP(F)     F(12, 9, 2) F( 8, 7, 6)
#define IMM_SDSP(F)     F(12,10, 3) F( 9, 7, 6)
#define IMM_BRANCH(F)   F(12,12, 8) F(11,10, 3) F( 6, 5, 6) F(4,3, 1) F(2,2,5)
#define IMM_JUMP(F)     F(12,12,11) F(11,11, 4) F(10, 9, 8) F(8,8,10) F(7,7,6) F(6,6,7) \
                        F( 5, 3, 1) F( 2, 2, 5)

/* A layout, and its width if it is signed. */
#define RVC_LAYOUTS(L) \
    L(NONE, 0)     L(SMALL, 6) L(SHIFT, 0)  L(UPPER, 18) L(ADDI16SP, 10) \
    L(ADDI4SPN, 0) L(WORD, 0)  L(DOUBLE, 0) L(LWSP, 0)   L(LDSP, 0)      \
    L(SWSP, 0)     L(SDSP, 0)  L(BRANCH, 9) L(JUMP, 12)

/* A register is implied (X0, which also fills a field that is not a register; RA; SP), or lies in
 * half[11:7] (R11) or half[6:2] (R6), or is one of x8-x15 in half[9:7] (P9) or half[4:2] (P4).
 * Where two forms share an encoding, the narrower comes first. */
#define RVC_FORMS(X) \
/*    form      name          match   opcode    funct3  funct7     rd   rs1  rs2 imm       rules */ \
    X(ADDI4SPN, "c.addi4spn", 0x0000, OP_IMM,   ADD,    BASE,      P4,  SP,  X0, ADDI4SPN, NONZERO_IMM) \
    X(FLD,      "c.fld",      0x2000, LOAD_FP,  DOUBLE, BASE,      P4,  P9,  X0, DOUBLE,   NEEDS_D) \
    X(LW,       "c.lw",       0x4000, LOAD,     WORD,   BASE,      P4,  P9,  X0, WORD,     COURSE) \
    X(FLW,      "c.flw",      0x6000, LOAD_FP,  WORD,   BASE,      P4,  P9,  X0, WORD,     NEEDS_F) \
    X(FSD,      "c.fsd",      0xa000, STORE_FP, DOUBLE, BASE,      X0,  P9,  P4, DOUBLE,   NEEDS_D) \
    X(SW,       "c.sw",       0xc000, STORE,    WORD,   BASE,      X0,  P9,  P4, WORD,     COURSE) \
    X(FSW,      "c.fsw",      0xe000, STORE_FP, WORD,   BASE,      X0,  P9,  P4, WORD,     NEEDS_F) \
    X(NOP,      "c.nop",      0x0001, OP_IMM,   ADD,    BASE,      X0,  X0,  X0, NONE,     0) \
    X(ADDI,     "c.addi",     0x0001, OP_IMM,   ADD,    BASE,      R11, R11, X0, SMALL,    COURSE | ZERO_IS_HINT) \
    X(JAL,      "c.jal",      0x2001, JAL,      ADD,    BASE,      RA,  X0,  X0, JUMP,     COURSE) \
    X(LI,       "c.li",       0x4001, OP_IMM,   ADD,    BASE,      R11, X0,  X0, SMALL,    COURSE) \
    X(ADDI16SP, "c.addi16sp", 0x6101, OP_IMM,   ADD,    BASE,      SP,  SP,  X0, ADDI16SP, NONZERO_IMM) \
    X(LUI,      "c.lui",      0x6001, LUI,      ADD,    BASE,      R11, X0,  X0, UPPER,    COURSE | NONZERO_IMM) \
    X(SRLI,     "c.srli",     0x8001, OP_IMM,   SRL,    BASE,      P9,  P9,  X0, SHIFT,    COURSE) \
    X(SRAI,     "c.srai",     0x8401, OP_IMM,   SRL,    ALTERNATE, P9,  P9,  X0, SHIFT,    COURSE) \
    X(ANDI,     "c.andi",     0x8801, OP_IMM,   AND,    BASE,      P9,  P9,  X0, SMALL,    COURSE) \
    X(SUB,      "c.sub",      0x8c01, OP,       ADD,    ALTERNATE, P9,  P9,  P4, NONE,     COURSE) \
    X(XOR,      "c.xor",      0x8c21, OP,       XOR,    BASE,      P9,  P9,  P4, NONE,     COURSE) \
    X(OR,       "c.or",       0x8c41, OP,       OR,     BASE,      P9,  P9,  P4, NONE,     COURSE) \
    X(AND,      "c.and",      0x8c61, OP,       AND,    BASE,      P9,  P9,  P4, NONE,     COURSE) \
    X(J,        "c.j",        0xa001, JAL,      ADD,    BASE,      X0,  X0,  X0, JUMP,     COURSE) \
    X(BEQZ,     "c.beqz",     0xc001, BRANCH,   BEQ,    BASE,      X0,  P9,  X0, BRANCH,   COURSE) \
    X(BNEZ,     "c.bnez",     0xe001, BRANCH,   BNE,    BASE,      X0,  P9,  X0, BRANCH,   COURSE) \
    X(SLLI,     "c.slli",     0x0002, OP_IMM,   SLL,    BASE,      R11, R11, X0, SHIFT,    COURSE) \
    X(FLDSP,    "c.fldsp",    0x2002, LOAD_FP,  DOUBLE, BASE,      R11, SP,  X0, LDSP,     NEEDS_D) \
    X(LWSP,     "c.lwsp",     0x4002, LOAD,     WORD,   BASE,      R11, SP,  X0, LWSP,     NONZERO_R11) \
    X(FLWSP,    "c.flwsp",    0x6002, LOAD_FP,  WORD,   BASE,      R11, SP,  X0, LWSP,     NEEDS_F) \
    X(JR,       "c.jr",       0x8002, JALR,     ADD,    BASE,      X0,  R11, X0, NONE,     COURSE | NONZERO_R11) \
    X(MV,       "c.mv",       0x8002, OP,       ADD,    BASE,      R11, X0,  R6, NONE,     COURSE) \
    X(JALR,     "c.jalr",     0x9002, JALR,     ADD,    BASE,      RA,  R11, X0, NONE,     COURSE | NONZERO_R11) \
    X(ADD,      "c.add",      0x9002, OP,       ADD,    BASE,      R11, R11, R6, NONE,     COURSE) \
    X(FSDSP,    "c.fsdsp",    0xa002, STORE_FP, DOUBLE, BASE,      X0,  SP,  R6, SDSP,     NEEDS_D) \
    X(SWSP,     "c.swsp",     0xc002, STORE,    WORD,   BASE,      X0,  SP,  R6, SWSP,     0) \
    X(FSWSP,    "c.fswsp",    0xe002, STORE_FP, WORD,   BASE,      X0,  SP,  R6, SWSP,     NEEDS_F)

/* Two more that are expanded but never made. */
#define C_EBREAK 0x9002
#define C_UNIMP 0x0000

enum form_rule {
    COURSE = 1,       /* in the course profile */
    NONZERO_IMM = 2,  /* reserved with an immediate of 0 */
    ZERO_IS_HINT = 4,
    NONZERO_R11 = 8,  /* reserved with x0 in half[11:7] */
    NEEDS_F = 16,
    NEEDS_D = 32
};

enum slot { X0 = RV_ZERO, RA = RV_RA, SP = RV_SP, R11, R6, P9, P4 };

#define LAYOUT_ID(name, signed_width) LAYOUT_##name,
enum layout { RVC_LAYOUTS(LAYOUT_ID) LAYOUT_COUNT };

#define FORM_ID(id, name, match, opcode, funct3, funct7, rd, rs1, rs2, imm, rules) C_##id,
enum form_id { RVC_FORMS(FORM_ID) C_NONE };

struct form {
    uint16_t match;
    uint8_t opcode, funct3, funct7;
    uint8_t rd, rs1, rs2;
    uint8_t layout;
    uint8_t rules;
};

#define FORM_ROW(id, name, match, opcode, funct3, funct7, rd, rs1, rs2, imm, rules) \
    {match, RV_##opcode, RV_##funct3, RV_##funct7, rd, rs1, rs2, LAYOUT_##imm, rules},
static const struct form forms[] = { RVC_FORMS(FORM_ROW) };

#define SCATTER(high, low, first) | rv_bits(value, (first) + (high) - (low), first) << (low)
#define GATHER(high, low, first) | rv_bits(value, high, low) << (first)
#define SCATTER_CASE(name, signed_width) case LAYOUT_##name: return 0 IMM_##name(SCATTER);
#define GATHER_CASE(name, signed_width) case LAYOUT_##name: return 0 IMM_##name(GATHER);
#define WIDTH_CASE(name, signed_width) case LAYOUT_##name: return signed_width;

/* clang-format on */

RV_INLINE uint32_t imm_scatter(unsigned layout, uint32_t value)
{
    switch (layout) {
        RVC_LAYOUTS(SCATTER_CASE)
    default:
        return 0;
    }
}

RV_INLINE uint32_t imm_gather(unsigned layout, uint32_t value)
{
    switch (layout) {
        RVC_LAYOUTS(GATHER_CASE)
    default:
        return 0;
    }
}

/* 0 if the immediate is unsigned. */
RV_INLINE unsigned imm_signed_width(unsigned layout)
{
    switch (layout) {
        RVC_LAYOUTS(WIDTH_CASE)
    default:
        return 0;
    }
}

/* The bits of an immediate that a layout holds. */
RV_INLINE uint32_t imm_mask(unsigned layout)
{
    return imm_gather(layout, 0xffff);
}

RV_INLINE int32_t imm_lowest(unsigned layout)
{
    return -(int32_t)(1U << imm_signed_width(layout) >> 1);
}

RV_INLINE int slot_is_prime(unsigned slot)
{
    return slot == P9 || slot == P4;
}

RV_INLINE unsigned slot_shift(unsigned slot)
{
    return slot == R11 || slot == P9 ? 7 : 2;
}

RV_INLINE uint32_t slot_scatter(unsigned slot, unsigned reg)
{
    return slot <= SP ? 0 : (slot_is_prime(slot) ? reg & 7 : reg) << slot_shift(slot);
}

RV_INLINE unsigned slot_gather(unsigned slot, uint32_t half)
{
    uint32_t field = half >> slot_shift(slot);
    if (slot <= SP)
        return slot;
    return slot_is_prime(slot) ? RV_S0 + rv_bits(field, 2, 0) : rv_bits(field, 4, 0);
}

RV_INLINE int form_matches(enum form_id id, uint32_t half)
{
    const struct form *form = &forms[id];
    uint32_t operands = slot_scatter(form->rd, 31) | slot_scatter(form->rs1, 31) |
                        slot_scatter(form->rs2, 31) | imm_scatter(form->layout, ~0U);
    return (half & ~operands) == form->match;
}

RV_INLINE int form_lacks_extension(enum form_id id, unsigned mode)
{
    return (forms[id].rules & NEEDS_F && !(mode & RVC_WITH_F)) ||
           (forms[id].rules & NEEDS_D && !(mode & RVC_WITH_D));
}

/* A choice is a 16-bit instruction, or else the nearest form and why it does not fit. */
#define REFUSAL(form, reason) ((uint32_t)(reason) << 24 | (uint32_t)(form) << 16)
#define IS_REFUSAL(choice) ((choice) >> 16 != 0)
#define REFUSAL_FORM(choice) ((enum form_id)rv_bits(choice, 23, 16))
#define REFUSAL_REASON(choice) ((enum rvc_reason)rv_bits(choice, 31, 24))

uint32_t rvc_choose(uint32_t word, unsigned mode);

#endif
