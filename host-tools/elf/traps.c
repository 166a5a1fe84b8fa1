// A handler that steps over what trapped by adding 4 needs that instruction to stay 32-bit. ecall,
// ebreak and unimp always do; this finds the loads and stores that may be meant to fault.
#include "elf/trace.h"
#include "rvc/usage.h"

#define CSR_SEPC 0x141
#define CSR_MEPC 0x341
#define CSR_WRITE 1

// The address of the instruction before, within the function; or `address` if there is none.
static uint32_t previous(const struct code *code, uint32_t address)
{
    if (starts_function(code, address) || !(*marks_at(code, address - 1) & MARK_INSIDE))
        return address;
    return *marks_at(code, address - 2) & MARK_START ? address - 2 : address - 4;
}

void note_trap_setup(struct survey *survey, const struct code *code, uint32_t address,
                     uint32_t word)
{
    constexpr unsigned longest_handler = 64;
    unsigned csr = rv_bits(word, 31, 20);
    if (sets_trap_vector(word) && !(*marks_at(code, address) & MARK_TRACED))
        survey->blind_vector = true;
    if (rv_funct3(word) != CSR_WRITE || (csr != CSR_MEPC && csr != CSR_SEPC))
        return;
    bool steps = false, decides = false;
    for (unsigned i = 0; i < longest_handler && previous(code, address) != address; i++) {
        address = previous(code, address);
        uint32_t earlier = decode(survey, code, address).word;
        steps |= rv_opcode(earlier) == RV_OP_IMM && rv_funct3(earlier) == RV_ADD &&
                 rv_imm_i(earlier) == 4 && rv_rs1(earlier) != RV_SP;
        decides |= rv_opcode(earlier) == RV_BRANCH;
        if (!(*marks_at(code, address) & MARK_ENTERED))
            break;
    }
    survey->steps_mepc |= steps;
    survey->steps_always |= steps && !decides;
}

static bool is_access(uint32_t word)
{
    return (rv_opcode(word) == RV_LOAD || rv_opcode(word) == RV_LOAD_FP || rv_is_store(word)) &&
           rv_rs1(word) != RV_SP;
}

// Whether the result is a number that the code spells out, given the registers that hold such.
static bool makes_constant(uint32_t word, uint32_t marks, uint32_t constants)
{
    return !(marks & MARK_RELOCATED) &&
           (rv_opcode(word) == RV_LUI ||
            (rv_opcode(word) == RV_OP_IMM && constants >> rv_rs1(word) & 1));
}

// A probe follows the setting of its handler. Under a handler that never asks why, so may any
// access to a fixed address, and any in a function with no size, which a person wrote.
void keep_faulting_accesses(struct survey *survey, struct code *code)
{
    bool suspect = false;
    uint32_t constants = 1;
    for (uint32_t address = code->start; survey->steps_mepc && address < code->end; address++) {
        uint32_t marks = *marks_at(code, address);
        if (starts_function(code, address)) {
            suspect = survey->steps_always && !(marks & MARK_SIZED);
            constants = 1;
        }
        if (!(marks & MARK_START))
            continue;
        struct decoded own = decode(survey, code, address);
        suspect |= sets_trap_vector(own.word);
        if (is_access(own.word) && own.size == 4 &&
            rvc_compress(own.word, survey->program->mode) != own.word &&
            (suspect || (survey->steps_always && constants >> rv_rs1(own.word) & 1)))
            freeze(survey, code, address, address + 4, "a handler may step over it by adding 4");
        uint32_t result = rv_writes(own.word, rv_rd(own.word)) ? 1U << rv_rd(own.word) : 0;
        constants = makes_constant(own.word, marks, constants) ? constants | result
                                                               : (constants & ~result) | 1;
    }
}
