#include "run/suspects.h"

#include "loader/memory.h"

#define LONGEST_RUN_IN_DATA 64U

static void add(struct run_suspects *suspects, uint32_t address)
{
    if (suspects->count < RUN_MOST_SUSPECTS)
        suspects->addresses[suspects->count] = address;
    suspects->count++;
}

static bool holds(const struct guest *guest, uint32_t address, uint32_t value)
{
    return address % 4 == 0 && memory_is_own(guest, address, 4) &&
           *(const uint32_t *)memory_at(address) == value;
}

// Data may pass for a few instructions before one traps.
static bool leads_to_pc(const struct guest *guest, uint32_t target)
{
    return memory_is_data(guest, target) ? guest->pc - target < LONGEST_RUN_IN_DATA
                                         : target == guest->pc;
}

// The jumps through a register that lead to pc. Every ret does, so with `by_epilogue` one counts
// only if the instructions before it load ra from a stack slot that holds this very value.
static struct run_suspects find_jumps(const struct guest *guest, bool by_epilogue)
{
    struct run_suspects suspects = {0};
    uint32_t slot = 0; // of ra, if sp ends as it is now
    for (uint32_t at = guest->image.code_start; at < guest->image.code_end;) {
        struct instruction instruction = memory_fetch(at);
        uint32_t word = instruction.word;
        uint32_t sum = guest->x[rv_rs1(word)] + (uint32_t)rv_imm_i(word);
        unsigned opcode = rv_opcode(word);
        if (opcode == RV_LOAD && rv_rd(word) == RV_RA && rv_rs1(word) == RV_SP)
            slot = sum;
        if (opcode == RV_OP_IMM && rv_rd(word) == RV_SP && slot)
            slot -= (uint32_t)rv_imm_i(word);
        if (opcode == RV_JALR && rv_rd(word) == RV_ZERO && leads_to_pc(guest, sum & ~1U) &&
            (!by_epilogue || holds(guest, slot, guest->x[RV_RA])))
            add(&suspects, at);
        if (opcode == RV_JALR || opcode == RV_JAL)
            slot = 0;
        at += instruction.size;
    }
    return suspects;
}

static bool calls_library(const struct guest *guest, uint32_t return_address, uint32_t size)
{
    uint32_t at = return_address - size;
    if (at % 2 != 0 || !memory_within(at, size, guest->image.code_start, guest->image.code_end))
        return false;
    struct instruction call = memory_fetch(at);
    return call.size == size && rv_opcode(call.word) == RV_JAL && rv_rd(call.word) == RV_RA &&
           at + (uint32_t)rv_imm_j(call.word) < guest->image.code_start;
}

// The first word on the stack that is the return address of a call into libc.
static struct run_suspects find_library_call(const struct guest *guest)
{
    struct run_suspects suspects = {0};
    for (uint32_t at = guest->x[RV_SP] & ~3U; memory_is_own(guest, at, 4) && !suspects.count;
         at += 4) {
        uint32_t word = *(const uint32_t *)memory_at(at);
        if (calls_library(guest, word, 4) || calls_library(guest, word, 2))
            add(&suspects, word - 2);
    }
    return suspects;
}

struct run_suspects find_suspects(const struct guest *guest)
{
    if (memory_can_run(guest, guest->pc) && !memory_is_data(guest, guest->pc))
        return memory_is_program(guest, guest->pc) ? (struct run_suspects){0}
                                                   : find_library_call(guest);
    struct run_suspects suspects = find_jumps(guest, true);
    return suspects.count ? suspects : find_jumps(guest, false);
}
