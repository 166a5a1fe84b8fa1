// The bytes of REQUEST_TRANSLATE. docs/protocol.md describes its steps.
#ifndef LINK_TRANSLATE_H
#define LINK_TRANSLATE_H

#include "rvc/steps.h"

#include <stdbool.h>

// What follows the first pass, in which every item is placed.
enum translate_step {
    STEP_END,
    STEP_RELAX,
    STEP_AIM
};

#define RELAX_BATCH 64U

// An item's first byte. One that ends in the bits 11 starts a word, and an even one is twice a
// slot of the small cache.
enum item_code {
    ITEM_HALF = 0x01, // two bytes follow
    ITEM_PINNED_HALF = 0x05,
    ITEM_PINNED_WORD = 0x09,
    ITEM_LARGE_SLOT = 0x81 // with the slot's upper bits in bits 6:2; its low byte follows
};

// A reply is an instruction of either size, or one of these bytes, which no RV32 one starts with.
enum reply_code {
    REPLY_UNCHANGED = 0x1f,
    REPLY_FAILED = 0x3f,
    REPLY_SHORT = 0x5f,
    REPLY_LONG = 0x7f,
    REPLY_OPEN = 0x9f
};

static inline bool is_reply_code(uint8_t byte)
{
    return (byte & REPLY_UNCHANGED) == REPLY_UNCHANGED;
}

// Each end keeps the instruction last sent for each slot of two caches, starting from zeros. The
// large one has the room that the map leaves, and takes what falls out of the small one.
#define SMALL_SLOTS 128U
#define MOST_LARGE_SLOTS 8192U

struct caches {
    uint32_t small[SMALL_SLOTS];
    uint32_t *large;
    uint32_t large_slots; // at least 1
};

static inline uint32_t cache_slot(uint32_t instruction, uint32_t slots)
{
    return (instruction * 0x9e3779b1U >> 16) * slots >> 16;
}

// For each instruction that was not sent as a slot of the small cache.
static inline void caches_remember(struct caches *caches, uint32_t instruction)
{
    uint32_t *slot = &caches->small[cache_slot(instruction, SMALL_SLOTS)];
    caches->large[cache_slot(*slot, caches->large_slots)] = *slot;
    *slot = instruction;
}

// What the map of `count` instructions leaves, on a target with this word limit.
static inline uint32_t large_slots_for(uint32_t count, uint32_t word_limit)
{
    uint32_t blocks = RVC_MAP_BLOCKS(word_limit) - RVC_MAP_BLOCKS(count);
    uint32_t slots = 1 + blocks * (uint32_t)(sizeof(struct rvc_map_block) / sizeof(uint32_t));
    return slots < MOST_LARGE_SLOTS ? slots : MOST_LARGE_SLOTS;
}

// Whether an item is followed by its target in the first pass, and as which kind of reference.
static inline bool is_jump(uint32_t instruction, uint8_t *kind)
{
    unsigned opcode = rv_opcode(rvc_as_word(instruction));
    *kind = opcode == RV_JAL ? RVC_REF_JUMP : RVC_REF_BRANCH;
    return opcode == RV_JAL || opcode == RV_BRANCH;
}

// A reference starts with the instructions since the last one, above its kind.
#define REF_KIND_BITS 2

// A target is one of these numbers.
enum target_code {
    TARGET_FIXED, // a zigzagged address follows
    TARGET_FAR,   // in the first pass: past the reach of any short jump, however sizes turn out
    TARGET_NEAR   // plus the zigzagged distance in instructions
};

// Folds the sign into the lowest bit, so that small numbers of either sign are short in LEB128.
static inline uint32_t zigzag(uint32_t value)
{
    return value << 1 ^ (0 - (value >> 31));
}

static inline uint32_t unzigzag(uint32_t value)
{
    return value >> 1 ^ (0 - (value & 1));
}

#endif
