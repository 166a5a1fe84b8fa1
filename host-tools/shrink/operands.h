// Which integer registers an instruction names, and what else it touches.
#ifndef SHRINK_OPERANDS_H
#define SHRINK_OPERANDS_H

#include "program/layout.h"
#include "rvc/usage.h"

// One bit a register. x0 is never a member.
typedef uint32_t regset;

#define REG(reg) ((regset)1 << (reg) & ~(regset)1)
#define REG_RANGE(first, last) (((regset)2 << (last)) - ((regset)1 << (first)))
#define ALL_REGS REG_RANGE(RV_RA, RV_T6)
#define ARGUMENT_REGS REG_RANGE(RV_A0, RV_A7)
#define RESULT_REGS REG_RANGE(RV_A0, RV_A1)
#define TEMPORARY_REGS (REG_RANGE(RV_T0, RV_T2) | REG_RANGE(RV_T3, RV_T6))
#define CALLER_SAVED_REGS (ARGUMENT_REGS | TEMPORARY_REGS)
#define CALLEE_SAVED_REGS (REG_RANGE(RV_S0, RV_S1) | REG_RANGE(RV_S2, RV_S11))
#define PRIME_REGS REG_RANGE(RV_S0, RV_A5)
#define POINTER_REGS REG_RANGE(RV_SP, RV_TP)

#define FOR_EACH_REG(reg, set)               \
    for (regset reg##_left = (set), reg = 0; \
         reg##_left && (reg = __builtin_ctz(reg##_left), true); reg##_left &= reg##_left - 1)

enum field {
    FIELD_RD,
    FIELD_RS1,
    FIELD_RS2,
    FIELD_COUNT,
};

enum effect {
    EFFECT_NONE,     // it only computes rd
    EFFECT_ORDERED,  // memory, which may be a device, or floating-point state
    EFFECT_BARRIER,  // jumps, nops, CSRs, fences, auipc: where it stands matters
    EFFECT_DELICATE, // ecall, lr, sc, mret: its whole function is best left alone
    EFFECT_UNKNOWN,
};

struct operands {
    uint8_t fields; // one bit for each field that names an integer register
    uint8_t effect;
};

struct operands operands_of(uint32_t word);
regset registers_read(uint32_t word, struct operands operands);
regset registers_written(uint32_t word, struct operands operands);

static inline bool has_field(struct operands operands, enum field field)
{
    return operands.fields >> field & 1;
}

static inline unsigned field_get(uint32_t word, enum field field)
{
    return field == FIELD_RD ? rv_rd(word) : field == FIELD_RS1 ? rv_rs1(word) : rv_rs2(word);
}

static inline uint32_t field_set(uint32_t word, enum field field, unsigned reg)
{
    unsigned change = field_get(word, field) ^ reg;
    return word ^ rv_encode(0, 0, 0, field == FIELD_RD ? change : 0,
                            field == FIELD_RS1 ? change : 0, field == FIELD_RS2 ? change : 0);
}

static inline uint32_t make_addi(unsigned rd, unsigned rs1, int32_t imm)
{
    return rv_with_imm_i(rv_encode(RV_OP_IMM, RV_ADD, 0, rd, rs1, 0), imm);
}

static inline uint32_t make_jal(unsigned link)
{
    return rv_encode(RV_JAL, 0, 0, link, 0, 0);
}

static inline uint32_t make_jr(unsigned reg)
{
    return rv_encode(RV_JALR, 0, 0, RV_ZERO, reg, 0);
}

// What an instruction refers to, or nullptr. Other items have no `ref` to read.
static inline struct item *item_target(const struct item *item)
{
    return item->kind == ITEM_INSTRUCTION && item->ref ? place_item(item->ref->target) : nullptr;
}

static inline bool is_plain_jump(const struct item *item)
{
    return rv_opcode(item->word) == RV_JAL && rv_rd(item->word) == RV_ZERO;
}

static inline bool is_addi(uint32_t word)
{
    return rv_opcode(word) == RV_OP_IMM && rv_funct3(word) == RV_ADD;
}

static inline bool is_load(uint32_t word)
{
    return rv_opcode(word) == RV_LOAD || rv_opcode(word) == RV_LOAD_FP;
}

static inline bool is_access(uint32_t word)
{
    return is_load(word) || rv_is_store(word);
}

// Sets what rv_offset() reads.
static inline uint32_t with_memory_offset(uint32_t word, int32_t offset)
{
    return rv_is_store(word) ? rv_with_imm_s(word, offset) : rv_with_imm_i(word, offset);
}

// The register that the item copies to rd, or RV_ZERO if it is no move.
unsigned move_source(const struct item *item);

// The least size of an instruction with no reference.
static inline unsigned word_size(const struct program *program, uint32_t word)
{
    return rv_is_wide(rvc_compress(word, program->mode)) ? 4 : 2;
}

// The least size that an item would have with another word.
unsigned size_with_word(const struct program *program, const struct item *item, uint32_t word);

// The word without the immediate that layout fills in, if it has a reference.
uint32_t significant_bits(const struct item *item);

// Whether two instructions do the same wherever they stand.
bool same_instruction(const struct item *a, const struct item *b);
uint32_t instruction_hash(const struct item *item);

#endif
