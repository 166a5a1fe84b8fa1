/* The fields of 32-bit RISC-V instructions, as in the ISA manual's base instruction formats. */
#ifndef RVC_ISA_H
#define RVC_ISA_H

#include <stdint.h>

#ifdef __GNUC__
#define RV_INLINE static __inline__ __attribute__((always_inline, unused))
#else
#define RV_INLINE static
#endif

enum rv_opcode {
    RV_LOAD = 0x03,
    RV_LOAD_FP = 0x07,
    RV_MISC_MEM = 0x0f,
    RV_OP_IMM = 0x13,
    RV_AUIPC = 0x17,
    RV_STORE = 0x23,
    RV_STORE_FP = 0x27,
    RV_AMO = 0x2f,
    RV_OP = 0x33,
    RV_LUI = 0x37,
    RV_MADD = 0x43,
    RV_MSUB = 0x47,
    RV_NMSUB = 0x4b,
    RV_NMADD = 0x4f,
    RV_OP_FP = 0x53,
    RV_BRANCH = 0x63,
    RV_JALR = 0x67,
    RV_JAL = 0x6f,
    RV_SYSTEM = 0x73
};

/* funct3 of OP and OP-IMM */
enum rv_operation {
    RV_ADD,
    RV_SLL,
    RV_SLT,
    RV_SLTU,
    RV_XOR,
    RV_SRL,
    RV_OR,
    RV_AND
};

/* funct3 of BRANCH */
enum rv_condition {
    RV_BEQ,
    RV_BNE,
    RV_BLT = 4,
    RV_BGE,
    RV_BLTU,
    RV_BGEU
};

/* funct3 of loads and stores */
enum rv_width {
    RV_BYTE,
    RV_HALF,
    RV_WORD,
    RV_DOUBLE,
    RV_BYTE_UNSIGNED,
    RV_HALF_UNSIGNED
};

enum rv_funct7 {
    RV_BASE = 0x00,
    RV_MULDIV = 0x01,
    RV_ALTERNATE = 0x20 /* sub and sra */
};

/* clang-format off */
enum rv_register {
    RV_ZERO, RV_RA, RV_SP,  RV_GP,  RV_TP, RV_T0, RV_T1, RV_T2,
    RV_S0,   RV_S1, RV_A0,  RV_A1,  RV_A2, RV_A3, RV_A4, RV_A5,
    RV_A6,   RV_A7, RV_S2,  RV_S3,  RV_S4, RV_S5, RV_S6, RV_S7,
    RV_S8,   RV_S9, RV_S10, RV_S11, RV_T3, RV_T4, RV_T5, RV_T6
};
/* clang-format on */

#define RV_NOP 0x00000013U
#define RV_ECALL 0x00000073U
#define RV_EBREAK 0x00100073U
#define RV_UNIMP 0xc0001073U

/* The psABI's name of an integer register. */
const char *rv_register_name(unsigned number);

/* value[high:low] */
RV_INLINE uint32_t rv_bits(uint32_t value, unsigned high, unsigned low)
{
    return (value >> low) & ((2U << (high - low)) - 1);
}

RV_INLINE int32_t rv_signed(uint32_t value, unsigned width)
{
    return (int32_t)(value << (32 - width)) >> (32 - width);
}

RV_INLINE int rv_fits(int32_t value, unsigned width)
{
    return ((uint32_t)value + (1U << (width - 1))) >> width == 0;
}

RV_INLINE int rv_is_wide(uint32_t instruction)
{
    return (instruction & 3) == 3;
}

/* One of x8-x15, which a 3-bit register field can name. */
RV_INLINE int rv_is_prime(unsigned reg)
{
    return reg - RV_S0 < 8;
}

RV_INLINE unsigned rv_opcode(uint32_t word)
{
    return rv_bits(word, 6, 0);
}

RV_INLINE unsigned rv_rd(uint32_t word)
{
    return rv_bits(word, 11, 7);
}

RV_INLINE unsigned rv_funct3(uint32_t word)
{
    return rv_bits(word, 14, 12);
}

RV_INLINE unsigned rv_rs1(uint32_t word)
{
    return rv_bits(word, 19, 15);
}

RV_INLINE unsigned rv_rs2(uint32_t word)
{
    return rv_bits(word, 24, 20);
}

RV_INLINE unsigned rv_funct7(uint32_t word)
{
    return rv_bits(word, 31, 25);
}

RV_INLINE int32_t rv_imm_i(uint32_t word)
{
    return (int32_t)word >> 20;
}

RV_INLINE int32_t rv_imm_s(uint32_t word)
{
    return rv_signed(rv_bits(word, 31, 25) << 5 | rv_bits(word, 11, 7), 12);
}

RV_INLINE int32_t rv_imm_b(uint32_t word)
{
    return rv_signed(rv_bits(word, 31, 31) << 12 | rv_bits(word, 30, 25) << 5 |
                         rv_bits(word, 11, 8) << 1 | rv_bits(word, 7, 7) << 11,
                     13);
}

RV_INLINE int32_t rv_imm_u(uint32_t word)
{
    return (int32_t)(word & 0xfffff000U);
}

RV_INLINE int32_t rv_imm_j(uint32_t word)
{
    return rv_signed(rv_bits(word, 31, 31) << 20 | rv_bits(word, 30, 21) << 1 |
                         rv_bits(word, 20, 20) << 11 | rv_bits(word, 19, 12) << 12,
                     21);
}

/* An R-type instruction; with 0 in the unused fields, the frame of any other type. */
RV_INLINE uint32_t rv_encode(unsigned opcode, unsigned funct3, unsigned funct7, unsigned rd,
                             unsigned rs1, unsigned rs2)
{
    return (uint32_t)funct7 << 25 | rs2 << 20 | rs1 << 15 | funct3 << 12 | rd << 7 | opcode;
}

RV_INLINE uint32_t rv_with_imm_i(uint32_t word, int32_t imm)
{
    return rv_bits(word, 19, 0) | (uint32_t)imm << 20;
}

RV_INLINE uint32_t rv_with_imm_s(uint32_t word, int32_t imm)
{
    return (word & 0x01fff07fU) | rv_bits((uint32_t)imm, 11, 5) << 25 |
           rv_bits((uint32_t)imm, 4, 0) << 7;
}

RV_INLINE uint32_t rv_with_imm_b(uint32_t word, int32_t imm)
{
    uint32_t bits = (uint32_t)imm;
    return (word & 0x01fff07fU) | rv_bits(bits, 12, 12) << 31 | rv_bits(bits, 10, 5) << 25 |
           rv_bits(bits, 4, 1) << 8 | rv_bits(bits, 11, 11) << 7;
}

RV_INLINE uint32_t rv_with_imm_u(uint32_t word, int32_t imm)
{
    return rv_bits(word, 11, 0) | ((uint32_t)imm & 0xfffff000U);
}

RV_INLINE uint32_t rv_with_imm_j(uint32_t word, int32_t imm)
{
    uint32_t bits = (uint32_t)imm;
    return rv_bits(word, 11, 0) | rv_bits(bits, 20, 20) << 31 | rv_bits(bits, 10, 1) << 21 |
           rv_bits(bits, 11, 11) << 20 | rv_bits(bits, 19, 12) << 12;
}

/* The upper part of a value, rounded so that a signed 12-bit lower part completes it. */
RV_INLINE int32_t rv_high_part(int32_t value)
{
    return rv_imm_u((uint32_t)value + 0x800);
}

RV_INLINE int rv_is_store(uint32_t word)
{
    return rv_opcode(word) == RV_STORE || rv_opcode(word) == RV_STORE_FP;
}

#endif
