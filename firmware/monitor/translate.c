#include "monitor/translate.h"

#include "bsp/arena.h"
#include "link/translate.h"
#include "monitor/session.h"

#include <string.h>

#define FAR_ADDRESS 0x40000000U

// It fills the arena, with the large cache after the map.
struct translation {
    unsigned mode;
    struct rvc_map map;
    struct caches caches;
    struct rvc_ref batch[RELAX_BATCH];
    struct rvc_map_block blocks[];
};

uint32_t translate_word_limit(void)
{
    size_t blocks = (arena_size() - sizeof(struct translation) - sizeof(uint32_t)) /
                    sizeof(struct rvc_map_block);
    return blocks > RVC_MAP_BLOCKS(RVC_MAX_COUNT) ? RVC_MAX_COUNT : (uint32_t)(blocks - 1) * 128;
}

static void require(bool holds)
{
    if (!holds)
        session_abandon();
}

static uint32_t read_number(void)
{
    uint32_t value = 0;
    for (unsigned shift = 0;; shift += 7) {
        require(shift < 32);
        uint8_t byte = session_read_u8();
        value |= (byte & 0x7fU) << shift;
        if (byte < 0x80)
            return value;
    }
}

static uint32_t read_uncached(const struct caches *caches, uint8_t first)
{
    uint32_t second = session_read_u8();
    if (first == ITEM_HALF)
        return second | (uint32_t)session_read_u8() << 8;
    if (rv_is_wide(first)) {
        uint16_t upper;
        session_read(&upper, sizeof upper);
        return first | second << 8 | (uint32_t)upper << 16;
    }
    uint32_t slot = rv_bits(first, 6, 2) << 8 | second;
    require(slot < caches->large_slots);
    return caches->large[slot];
}

static uint32_t read_instruction(struct translation *job, uint8_t first)
{
    if (first % 2 == 0)
        return job->caches.small[first / 2];
    uint32_t instruction = read_uncached(&job->caches, first);
    caches_remember(&job->caches, instruction);
    return instruction;
}

static void read_target(const struct translation *job, struct rvc_ref *ref)
{
    uint32_t code = read_number();
    ref->fixed = code < TARGET_NEAR;
    ref->target = (int32_t)(code == TARGET_FAR     ? FAR_ADDRESS
                            : code == TARGET_FIXED ? unzigzag(read_number())
                                                   : ref->at + unzigzag(code - TARGET_NEAR));
    require(ref->fixed || (uint32_t)ref->target <= job->map.count);
}

// `previous` is the index of the reference before, or 0.
static void read_ref(const struct translation *job, struct rvc_ref *ref, uint32_t previous)
{
    uint32_t head = read_number();
    ref->kind = (uint8_t)rv_bits(head, REF_KIND_BITS - 1, 0);
    ref->base = ref->at = previous + (head >> REF_KIND_BITS);
    if (ref->kind == RVC_REF_LOW)
        ref->base += unzigzag(read_number());
    require(ref->at < job->map.count && ref->base < job->map.count);
    read_target(job, ref);
}

static void write_instruction(uint32_t instruction)
{
    session_write(&instruction, rv_is_wide(instruction) ? 4 : 2);
}

static void write_size(const struct translation *job, const struct rvc_ref *ref)
{
    session_write_u8(rvc_map_is_wide(&job->map, ref->at) ? REPLY_LONG
                     : ref->open                         ? REPLY_OPEN
                                                         : REPLY_SHORT);
}

static void place(struct translation *job, uint32_t index)
{
    uint8_t first = session_read_u8();
    if (first == ITEM_PINNED_WORD)
        rvc_map_widen(&job->map, index);
    if (first == ITEM_PINNED_WORD || first == ITEM_PINNED_HALF)
        return;
    uint32_t instruction = read_instruction(job, first);
    struct rvc_ref ref = {.at = index, .base = index};
    if (is_jump(instruction, &ref.kind)) {
        read_target(job, &ref);
        rvc_place_ref(&job->map, &ref, instruction, RVC_UNPINNED, job->mode);
        write_size(job, &ref);
        return;
    }
    uint32_t result = rvc_place(&job->map, index, instruction, job->mode);
    if (rvc_place_failed(result, job->mode))
        session_write_u8(REPLY_FAILED);
    else if (result == instruction)
        session_write_u8(REPLY_UNCHANGED);
    else
        write_instruction(result);
}

static void relax(struct translation *job)
{
    enum rvc_round round = session_read_u8();
    uint32_t count = read_number();
    require(count <= RELAX_BATCH);
    for (uint32_t i = 0; i < count; i++) {
        read_ref(job, &job->batch[i], i > 0 ? job->batch[i - 1].at : 0);
        job->batch[i].open = 1;
    }
    rvc_relax(&job->map, job->batch, count, round);
    for (uint32_t i = 0; i < count; i++)
        write_size(job, &job->batch[i]);
}

static void aim(struct translation *job)
{
    struct rvc_ref ref = {0};
    rvc_settle(&job->map);
    for (uint32_t left = read_number(); left > 0; left--) {
        read_ref(job, &ref, ref.at);
        uint32_t word = rvc_as_word(read_instruction(job, session_read_u8()));
        uint32_t result = rvc_aim(&job->map, &ref, word);
        if (result == 0)
            session_write_u8(REPLY_FAILED);
        else
            write_instruction(result);
    }
}

void translate_serve(void)
{
    struct translation *job = (struct translation *)arena_start;
    job->mode = session_read_u8();
    uint32_t count = read_number();
    require(count <= translate_word_limit());
    rvc_map_init(&job->map, job->blocks, count);
    job->caches = (struct caches){.large = (uint32_t *)&job->blocks[RVC_MAP_BLOCKS(count)],
                                  .large_slots = large_slots_for(count, translate_word_limit())};
    memset(job->caches.large, 0, job->caches.large_slots * sizeof(uint32_t));
    for (uint32_t index = 0; index < count; index++)
        place(job, index);
    for (uint8_t step = session_read_u8(); step != STEP_END; step = session_read_u8()) {
        require(step == STEP_RELAX || step == STEP_AIM);
        if (step == STEP_RELAX)
            relax(job);
        else
            aim(job);
    }
}
