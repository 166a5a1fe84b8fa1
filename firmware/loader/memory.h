// What a guest can reach, and its instructions, loads and stores as the monitor performs them.
#ifndef LOADER_MEMORY_H
#define LOADER_MEMORY_H

#include "bsp/arena.h"
#include "bsp/board.h"
#include "loader/guest.h"
#include "rvc/isa.h"
#include "rvc/rvc.h"

// Fills memory that nothing should write.
#define CANARY 0xa5

// A guest's addresses are the chip's own.
static inline void *memory_at(uint32_t address)
{
    return (void *)address; // NOLINT(performance-no-int-to-ptr)
}

RV_INLINE bool arena_is_large(void)
{
    return arena_size() > LARGE_ARENA;
}

RV_INLINE bool memory_within(uint32_t address, uint32_t size, uint32_t start, uint32_t end)
{
    return address >= start && address <= end && size <= end - address;
}

RV_INLINE bool memory_is_own(const struct guest *guest, uint32_t address, uint32_t size)
{
    return memory_within(address, size, (uint32_t)arena_start, guest->memory_end);
}

// Variables, heap or stack. They can be run, but a jump there is most often a mistake.
RV_INLINE bool memory_is_data(const struct guest *guest, uint32_t address)
{
    return address >= guest->image.code_end && address < guest->memory_end;
}

RV_INLINE bool memory_is_flash(uint32_t address, uint32_t size)
{
    return memory_within(address, size, (uint32_t)flash_start, (uint32_t)flash_end);
}

RV_INLINE bool memory_is_libc_state(uint32_t address, uint32_t size)
{
    return memory_within(address, size, (uint32_t)libc_state_start, (uint32_t)libc_state_end);
}

RV_INLINE bool memory_is_program(const struct guest *guest, uint32_t address)
{
    return address >= guest->program_start && address < guest->program_end;
}

RV_INLINE bool memory_can_run(const struct guest *guest, uint32_t address)
{
    return memory_is_own(guest, address, 4) || memory_is_flash(address, 4);
}

struct instruction {
    uint32_t word; // always the 32-bit form; 0 if there is none
    uint32_t size;
};

RV_INLINE struct instruction memory_fetch(uint32_t address)
{
    const uint16_t *halves = memory_at(address);
    if (rv_is_wide(halves[0]))
        return (struct instruction){halves[0] | (uint32_t)halves[1] << 16, 4};
    return (struct instruction){rvc_expand(halves[0], RVC_EXPAND), 2};
}

// Of a load or a store.
RV_INLINE uint32_t access_size(uint32_t word)
{
    return 1U << (rv_funct3(word) & 3);
}

RV_INLINE uint32_t access_address(const struct guest *guest, uint32_t word)
{
    int32_t offset = rv_opcode(word) == RV_STORE ? rv_imm_s(word) : rv_imm_i(word);
    return guest->x[rv_rs1(word)] + (uint32_t)offset;
}

// Extends what a load has read, by its sign or by zeros.
RV_INLINE uint32_t access_extend(uint32_t word, uint32_t bits)
{
    return rv_funct3(word) == RV_BYTE   ? (uint32_t)rv_signed(bits, 8)
           : rv_funct3(word) == RV_HALF ? (uint32_t)rv_signed(bits, 16)
                                        : bits;
}

// Does what the load or store does, at any alignment. The caller has checked the address.
void memory_access(struct guest *guest, uint32_t word, uint32_t address);

// Both bounds are multiples of 4.
void memory_clear(uint32_t start, uint32_t end);

#endif
