/* Halfword's translator core: RV32 instructions to RVC and back, with every jump re-aimed.
 *
 * Freestanding C89 with no heap, I/O or global state: the caller owns all memory.
 * An instruction is a uint32_t; a 16-bit one lies in the low half. */
#ifndef RVC_H
#define RVC_H

#include <stddef.h>
#include <stdint.h>

/* A mode is one direction, ORed with the extensions whose loads and stores may be translated. */
enum rvc_mode {
    RVC_FULL = 0,
    RVC_COURSE = 1,
    RVC_EXPAND = 2,
    RVC_WITH_F = 4,
    RVC_WITH_D = 8
};

/* ---- One instruction ---- */

/* Why an instruction stays 32-bit. */
enum rvc_reason {
    RVC_COMPRESSED,
    RVC_NO_FORM,
    RVC_NOT_IN_PROFILE,
    RVC_IS_HINT,
    RVC_IS_TRAP,
    RVC_NEEDS_FLOAT,
    RVC_RD_NOT_PRIME,
    RVC_RS1_NOT_PRIME,
    RVC_RS2_NOT_PRIME,
    RVC_RD_IS_NO_SOURCE,
    RVC_REGISTER_BARRED,
    RVC_NOT_AGAINST_ZERO,
    RVC_OTHER_LINK,
    RVC_IMMEDIATE_RANGE,
    RVC_IMMEDIATE_STEP,
    RVC_IMMEDIATE_ZERO
};

/* The 16-bit form of a 32-bit instruction, or the instruction itself if it has none. */
uint32_t rvc_compress(uint32_t word, unsigned mode);

/* The 32-bit form of a 16-bit instruction, or 0 if it is reserved or outside the mode. */
uint32_t rvc_expand(uint32_t half, unsigned mode);

/* The mnemonic of a 16-bit instruction, as "c.addi"; NULL if it is reserved. */
const char *rvc_name(uint32_t half);

struct rvc_verdict {
    enum rvc_reason reason;
    const char *form;  /* the form that was used or came closest, as "c.addi"; or NULL */
    int32_t low, high; /* the immediates that this form holds */
    int32_t step;
};

/* What rvc_compress decides about a 32-bit instruction, and why. */
void rvc_explain(uint32_t word, unsigned mode, struct rvc_verdict *verdict);

/* ---- The address map: one bit an instruction, set where it takes 4 bytes ---- */

#define RVC_MAX_COUNT 0x1ffff80UL

struct rvc_map_block {
    uint32_t wide[4];
    uint32_t tally;
};

struct rvc_map {
    struct rvc_map_block *blocks;
    uint32_t count;
    uint32_t tallied; /* blocks below this one have a true tally */
};

#define RVC_MAP_BLOCKS(count) ((count) / 128 + 1)

/* Starts with every instruction 2 bytes long. `blocks` has RVC_MAP_BLOCKS(count) elements. */
void rvc_map_init(struct rvc_map *map, struct rvc_map_block *blocks, uint32_t count);
void rvc_map_widen(struct rvc_map *map, uint32_t index);
#define rvc_map_is_wide(map, index) \
    (((map)->blocks[(index) / 128].wide[(index) / 32 % 4] >> (index) % 32) & 1U)

/* Bytes from the start of the run to an instruction; `index` may be count, for the end. */
uint32_t rvc_map_address(struct rvc_map *map, uint32_t index);

/* The instruction that holds the byte at `address`, or count at and past the end. */
uint32_t rvc_map_index(struct rvc_map *map, uint32_t address);

/* ---- A run of code ---- */

/* A pinned item keeps its size, and its bits too unless a reference re-aims it. It may be data. */
enum rvc_pin {
    RVC_UNPINNED,
    RVC_PIN_HALF,
    RVC_PIN_WORD
};

enum rvc_ref_kind {
    RVC_REF_BRANCH, /* a conditional branch, of either size */
    RVC_REF_JUMP,   /* jal, c.j or c.jal */
    RVC_REF_HIGH,   /* auipc; always stays 32-bit */
    RVC_REF_LOW     /* the addi, load, store or jalr that completes an auipc; likewise */
};

/* An instruction that holds a distance. The distance in its own bits is ignored. */
struct rvc_ref {
    uint32_t at;    /* its index */
    uint32_t base;  /* the index that the distance counts from: `at`, or a low part's auipc */
    int32_t target; /* an index up to count; if `fixed`, bytes from the start of the run */
    uint8_t kind;
    uint8_t fixed;
    uint8_t open; /* the core's own: short so far, but may yet have to grow */
    uint8_t lost; /* out: it cannot reach its target, and its result is not valid */
};

/* A jump without a reference must be pinned. */
struct rvc_job {
    unsigned mode;
    uint32_t count;
    const uint32_t *code;
    const uint8_t *pins;  /* an enum rvc_pin for each instruction */
    struct rvc_ref *refs; /* in order of `at`, at most one an instruction */
    uint32_t ref_count;
    uint32_t *result;   /* out: one item for each of `code`, which it may overwrite */
    struct rvc_map map; /* out: the new sizes; the caller sets map.blocks */
    uint32_t fault_at;  /* out: the instruction that the status is about */
};

enum rvc_status {
    RVC_OK,
    RVC_OUT_OF_REACH, /* the layout is whole, and every such reference is marked `lost` */
    RVC_CANNOT_EXPAND,
    RVC_INTO_INSTRUCTION,
    RVC_AUIPC_UNFOLLOWED,
    RVC_AUIPC_SPLIT,
    RVC_LINK_UNFOLLOWED,
    RVC_CODE_AS_DATA,
    RVC_MISALIGNED,
    RVC_NO_ROOM
};

/* Translates and lays out a run: the smallest result in which every jump reaches its target. */
enum rvc_status rvc_translate(struct rvc_job *job);

/* A sentence about the instruction at fault_at. */
const char *rvc_status_text(enum rvc_status status);

#endif
