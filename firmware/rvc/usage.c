#include "usage.h"

/* funct5 of the OP-FP instructions that have an integer operand */
enum {
    FLOAT_COMPARE = 0x14,
    FLOAT_TO_INTEGER = 0x18,
    FLOAT_FROM_INTEGER = 0x1a,
    FLOAT_MOVE_OUT = 0x1c,
    FLOAT_MOVE_IN = 0x1e
};

static enum rv_use as_value(int used)
{
    return used ? RV_USE_VALUE : RV_USE_NONE;
}

enum rv_use rv_use_of(uint32_t word, unsigned reg)
{
    int in_rs1 = rv_rs1(word) == reg, in_rs2 = rv_rs2(word) == reg;
    unsigned funct3 = rv_funct3(word), funct5 = rv_bits(word, 31, 27);
    enum rv_use as_base = in_rs1 ? RV_USE_BASE : RV_USE_NONE;

    switch (rv_opcode(word)) {
    case RV_LOAD:
    case RV_JALR:
        return as_base;
    case RV_STORE:
        return in_rs2 ? RV_USE_VALUE : as_base;
    case RV_LOAD_FP:
    case RV_STORE_FP:
        /* The other widths are vector accesses. */
        return funct3 >= 1 && funct3 <= 4 ? as_base : as_value(in_rs1 || in_rs2);
    case RV_OP_IMM:
        return funct3 == RV_ADD ? as_base : as_value(in_rs1);
    case RV_OP:
    case RV_BRANCH:
    case RV_AMO:
        return as_value(in_rs1 || in_rs2);
    case RV_SYSTEM:
    case RV_MISC_MEM:
        return as_value(in_rs1 && funct3 <= 4);
    case RV_OP_FP:
        return as_value(in_rs1 && (funct5 == FLOAT_FROM_INTEGER || funct5 == FLOAT_MOVE_IN));
    case RV_LUI:
    case RV_AUIPC:
    case RV_JAL:
    case RV_MADD:
    case RV_MSUB:
    case RV_NMSUB:
    case RV_NMADD:
        return RV_USE_NONE;
    default:
        return as_value(word == 0 || in_rs1 || in_rs2 || rv_rd(word) == reg);
    }
}

int rv_writes(uint32_t word, unsigned reg)
{
    unsigned funct5 = rv_bits(word, 31, 27);

    if (rv_rd(word) != reg)
        return 0;
    switch (rv_opcode(word)) {
    case RV_LOAD:
    case RV_OP_IMM:
    case RV_OP:
    case RV_AMO:
    case RV_LUI:
    case RV_AUIPC:
    case RV_JAL:
    case RV_JALR:
    case RV_SYSTEM:
        return 1;
    case RV_OP_FP:
        return funct5 == FLOAT_COMPARE || funct5 == FLOAT_TO_INTEGER || funct5 == FLOAT_MOVE_OUT;
    default:
        return 0;
    }
}
