// The arithmetic of RV32IM, on values and on the bits of them that are undefined.
#ifndef LOADER_ALU_H
#define LOADER_ALU_H

#include "rvc/isa.h"

#include <stdbool.h>

RV_INLINE bool is_valid_operation(uint32_t word)
{
    unsigned operation = rv_funct3(word);
    unsigned funct7 = rv_funct7(word);
    if (rv_opcode(word) == RV_OP)
        return funct7 == RV_BASE || funct7 == RV_MULDIV ||
               (funct7 == RV_ALTERNATE && (operation == RV_ADD || operation == RV_SRL));
    return (operation != RV_SLL && operation != RV_SRL) || funct7 == RV_BASE ||
           (funct7 == RV_ALTERNATE && operation == RV_SRL);
}

enum muldiv {
    MUL,
    MULH,
    MULHSU,
    MULHU,
    DIV,
    DIVU,
    REM,
    REMU
};

// The chip's own instructions give the ISA's results for overflow and division by zero.
#define CHIP(name, a, b)                                              \
    __extension__({                                                   \
        uint32_t result_;                                             \
        __asm__(name " %0, %1, %2" : "=r"(result_) : "r"(a), "r"(b)); \
        result_;                                                      \
    })

static inline uint32_t multiply_or_divide(enum muldiv operation, uint32_t a, uint32_t b)
{
    switch (operation) {
    case MUL:
        return a * b;
    case MULH:
        return CHIP("mulh", a, b);
    case MULHSU:
        return CHIP("mulhsu", a, b);
    case MULHU:
        return CHIP("mulhu", a, b);
    case DIV:
        return CHIP("div", a, b);
    case DIVU:
        return CHIP("divu", a, b);
    case REM:
        return CHIP("rem", a, b);
    default:
        return CHIP("remu", a, b);
    }
}

RV_INLINE uint32_t compute(enum rv_operation operation, bool alternate, uint32_t a, uint32_t b)
{
    switch (operation) {
    case RV_ADD:
        return alternate ? a - b : a + b;
    case RV_SLL:
        return a << b % 32;
    case RV_SLT:
        return (int32_t)a < (int32_t)b;
    case RV_SLTU:
        return a < b;
    case RV_XOR:
        return a ^ b;
    case RV_SRL:
        return alternate ? (uint32_t)((int32_t)a >> b % 32) : a >> b % 32;
    case RV_OR:
        return a | b;
    default:
        return a & b;
    }
}

struct operand {
    uint32_t value, undefined;
};

// The undefined bits of an operation's result.
static inline uint32_t spread(uint32_t word, bool alternate, struct operand a, struct operand b)
{
    uint32_t either = a.undefined | b.undefined;
    bool is_register_form = rv_opcode(word) == RV_OP;
    if (is_register_form && rv_funct7(word) == RV_MULDIV)
        return (a.value | a.undefined) != 0 && (b.value | b.undefined) != 0 ? UINT32_MAX : 0;

    bool with_itself = is_register_form && rv_rs1(word) == rv_rs2(word);
    switch (rv_funct3(word)) {
    case RV_ADD:
        if (with_itself && alternate)
            return 0;
        return (b.value | b.undefined) == 0 || (a.value | a.undefined) == 0 ? either
                                                                            : either | -either;
    case RV_SLL:
    case RV_SRL:
        return b.undefined % 32 != 0 ? UINT32_MAX
                                     : compute(rv_funct3(word), alternate, a.undefined, b.value);
    case RV_XOR:
        return with_itself ? 0 : either;
    case RV_OR:
        return either & (a.undefined | ~a.value) & (b.undefined | ~b.value);
    case RV_AND:
        return either & (a.undefined | a.value) & (b.undefined | b.value);
    default:
        return with_itself ? 0 : 1;
    }
}

#endif
