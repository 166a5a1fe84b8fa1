/* How a 32-bit instruction uses the integer registers and where it goes next. */
#ifndef RVC_USAGE_H
#define RVC_USAGE_H

#include "isa.h"

enum rv_use {
    RV_USE_NONE,
    RV_USE_BASE, /* only to add an immediate to: addi, a load, a store or jalr */
    RV_USE_VALUE /* in any other way, or perhaps, by an instruction that is not known */
};

enum rv_use rv_use_of(uint32_t word, unsigned reg);
int rv_writes(uint32_t word, unsigned reg);

/* The immediate that goes with RV_USE_BASE. */
RV_INLINE int32_t rv_offset(uint32_t word)
{
    return rv_is_store(word) ? rv_imm_s(word) : rv_imm_i(word);
}

RV_INLINE int rv_is_argument(unsigned reg)
{
    return reg >= RV_A0 && reg <= RV_A7;
}

RV_INLINE int rv_is_jump(uint32_t word)
{
    return rv_opcode(word) == RV_JAL || rv_opcode(word) == RV_JALR;
}

RV_INLINE int rv_is_call(uint32_t word)
{
    return (rv_is_jump(word) && rv_rd(word) != RV_ZERO) || word == RV_ECALL;
}

#define RV_MRET 0x30200073U
#define RV_SRET 0x10200073U
#define RV_WFI 0x10500073U

/* The words around the ebreak of a semihosting call. */
#define SEMIHOSTING_BEFORE 0x01f01013U /* slli x0, x0, 0x1f */
#define SEMIHOSTING_AFTER 0x40705013U  /* srai x0, x0, 7 */

RV_INLINE int rv_falls_through(uint32_t word)
{
    return rv_is_call(word) || (!rv_is_jump(word) && word != RV_MRET && word != RV_SRET);
}

#endif
