#include "shrink/operands.h"

enum {
    RD = 1 << FIELD_RD,
    RS1 = 1 << FIELD_RS1,
    RS2 = 1 << FIELD_RS2,
};

// funct7[6:2] of the OP-FP and AMO instructions that need telling apart
enum {
    FP_COMPARE = 0x14,
    FP_TO_INTEGER = 0x18,
    FP_FROM_INTEGER = 0x1a,
    FP_MOVE_TO_INTEGER = 0x1c,
    FP_MOVE_FROM_INTEGER = 0x1e,
    FP_MOVE_PAIR = 0x16,
    AMO_LOAD_RESERVED = 0x02,
    AMO_STORE_CONDITIONAL = 0x03,
    AMO_COMPARE_AND_SWAP = 0x05,
};

#define CSR_IMMEDIATE 4 // in funct3: rs1 is a number

static const struct operands unknown = {RD | RS1 | RS2, EFFECT_UNKNOWN};

// Vendors put instructions that also read rd under other values of funct7.
static bool is_standard_operation(unsigned funct7)
{
    static const uint8_t standard[] = {RV_BASE, RV_MULDIV, RV_ALTERNATE,
                                       // Zba, Zbb, Zbc, Zbs and Zicond
                                       0x04, 0x05, 0x07, 0x10, 0x14, 0x24, 0x30, 0x34};
    return memchr(standard, (int)funct7, sizeof standard);
}

static struct operands float_operands(uint32_t word)
{
    switch (rv_funct7(word) >> 2) {
    case FP_COMPARE:
    case FP_TO_INTEGER:
    case FP_MOVE_TO_INTEGER:
        return (struct operands){RD, EFFECT_ORDERED};
    case FP_FROM_INTEGER:
    case FP_MOVE_FROM_INTEGER:
        return (struct operands){RS1, EFFECT_ORDERED};
    case FP_MOVE_PAIR:
        return (struct operands){RS1 | RS2, EFFECT_ORDERED};
    default:
        return (struct operands){0, EFFECT_ORDERED};
    }
}

static struct operands atomic_operands(uint32_t word)
{
    switch (rv_funct7(word) >> 2) {
    case AMO_LOAD_RESERVED:
    case AMO_STORE_CONDITIONAL:
        return (struct operands){RD | RS1 | RS2, EFFECT_DELICATE};
    case AMO_COMPARE_AND_SWAP:
        return unknown;
    default:
        return (struct operands){RD | RS1 | RS2, EFFECT_BARRIER};
    }
}

static struct operands system_operands(uint32_t word)
{
    if (rv_funct3(word) == 0) {
        if (word == RV_EBREAK || word == RV_WFI) {
            return (struct operands){0, EFFECT_BARRIER};
        }
        return (struct operands){RS1, EFFECT_DELICATE};
    }
    return (struct operands){rv_funct3(word) & CSR_IMMEDIATE ? RD : RD | RS1, EFFECT_BARRIER};
}

struct operands operands_of(uint32_t word)
{
    // With x0 for rd, it is a nop or a hint: somebody wants it there.
    uint8_t computes = rv_rd(word) == RV_ZERO ? EFFECT_BARRIER : EFFECT_NONE;
    switch (rv_opcode(word)) {
    case RV_OP_IMM:
        return (struct operands){RD | RS1, computes};
    case RV_OP:
        return is_standard_operation(rv_funct7(word)) ? (struct operands){RD | RS1 | RS2, computes}
                                                      : unknown;
    case RV_LUI:
        return (struct operands){RD, computes};
    case RV_LOAD:
        return rv_funct3(word) == RV_DOUBLE || rv_funct3(word) > RV_HALF_UNSIGNED
                   ? unknown
                   : (struct operands){RD | RS1, EFFECT_ORDERED};
    case RV_STORE:
        return rv_funct3(word) > RV_WORD ? unknown : (struct operands){RS1 | RS2, EFFECT_ORDERED};
    case RV_LOAD_FP:
    case RV_STORE_FP: // other widths are vectors
        return rv_funct3(word) == RV_WORD || rv_funct3(word) == RV_DOUBLE
                   ? (struct operands){RS1, EFFECT_ORDERED}
                   : unknown;
    case RV_MADD:
    case RV_MSUB:
    case RV_NMSUB:
    case RV_NMADD:
        return (struct operands){0, EFFECT_ORDERED};
    case RV_OP_FP:
        return float_operands(word);
    case RV_AUIPC:
    case RV_JAL:
        return (struct operands){RD, EFFECT_BARRIER};
    case RV_JALR:
        return (struct operands){RD | RS1, EFFECT_BARRIER};
    case RV_BRANCH:
        return (struct operands){RS1 | RS2, EFFECT_BARRIER};
    case RV_MISC_MEM:
        return (struct operands){RS1, rv_funct3(word) ? EFFECT_DELICATE : EFFECT_BARRIER};
    case RV_AMO:
        return atomic_operands(word);
    case RV_SYSTEM:
        return system_operands(word);
    default:
        return unknown;
    }
}

regset registers_read(uint32_t word, struct operands operands)
{
    if (operands.effect == EFFECT_UNKNOWN) {
        return ALL_REGS;
    }
    if (word == RV_ECALL) {
        return ARGUMENT_REGS;
    }
    if (word == RV_EBREAK) { // semihosting
        return RESULT_REGS;
    }
    return (has_field(operands, FIELD_RS1) ? REG(rv_rs1(word)) : 0) |
           (has_field(operands, FIELD_RS2) ? REG(rv_rs2(word)) : 0);
}

regset registers_written(uint32_t word, struct operands operands)
{
    if (word == RV_ECALL || word == RV_EBREAK) { // a handler may answer in what it was given
        return registers_read(word, operands);
    }
    return has_field(operands, FIELD_RD) ? REG(rv_rd(word)) : 0;
}

unsigned move_source(const struct item *item)
{
    uint32_t word = item->word;
    if (item->ref || rv_rd(word) == RV_ZERO) {
        return RV_ZERO;
    }
    if (is_addi(word)) {
        return rv_imm_i(word) == 0 ? rv_rs1(word) : RV_ZERO;
    }
    bool is_add = word == rv_encode(RV_OP, RV_ADD, RV_BASE, rv_rd(word), RV_ZERO, rv_rs2(word));
    return is_add ? rv_rs2(word) : RV_ZERO;
}

unsigned size_with_word(const struct program *program, const struct item *item, uint32_t word)
{
    struct item changed = *item;
    changed.word = word;
    return item_least_size(program, &changed);
}

uint32_t significant_bits(const struct item *item)
{
    if (!item->ref || item->ref->kind == REF_OPAQUE) {
        return item->word;
    }
    switch (rv_opcode(item->word)) {
    case RV_JAL:
    case RV_LUI:
    case RV_AUIPC:
        return rv_with_imm_u(item->word, 0);
    case RV_BRANCH:
        return rv_with_imm_b(item->word, 0);
    default:
        return with_memory_offset(item->word, 0);
    }
}

bool same_instruction(const struct item *a, const struct item *b)
{
    return significant_bits(a) == significant_bits(b) && ref_equal(a->ref, b->ref);
}

uint32_t instruction_hash(const struct item *item)
{
    uint32_t hash = significant_bits(item);
    if (item->ref) {
        hash += place_address(item->ref->target) * 0x85ebca6bU;
    }
    hash *= 0x9e3779b1U;
    return hash ^ hash >> 15;
}
