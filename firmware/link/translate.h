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
// slot of the cache.
enum item_code {
    ITEM_HALF = 0x01, // two bytes follow
    ITEM_PINNED_HALF = 0x05,
    ITEM_PINNED_WORD = 0x09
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

// Each end keeps the instruction last sent for each slot, starting from zeros.
#define CACHE_SLOTS 128U

static inline unsigned cache_slot(uint32_t instruction)
{
    return instruction * 0x9e3779b1U >> 25;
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

// A target is 1 + its zigzagged distance in instructions; or this, then a zigzagged address.
#define TARGET_FIXED 0U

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
