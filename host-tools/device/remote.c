// The target never holds the program, so jumps go again for each step that needs them.
#include "device/remote.h"

#include "engine/refs.h"
#include "link/translate.h"

#include <glib.h>

struct transfer {
    struct remote_engine *remote;
    struct device *device;
    struct rvc_job *job;
    struct error *error;
    struct caches caches;
    uint32_t *open; // indices of references
    uint32_t open_count;
};

static void write_number(struct transfer *transfer, uint32_t value)
{
    for (; value >= 0x80; value >>= 7)
        device_write_u8(transfer->device, (uint8_t)(value | 0x80));
    device_write_u8(transfer->device, (uint8_t)value);
}

static void write_instruction(struct transfer *transfer, uint32_t instruction)
{
    struct caches *caches = &transfer->caches;
    uint32_t small = cache_slot(instruction, SMALL_SLOTS),
             large = cache_slot(instruction, caches->large_slots);
    if (caches->small[small] == instruction) {
        device_write_u8(transfer->device, (uint8_t)(2 * small));
        return;
    }
    if (caches->large[large] == instruction) {
        device_write_u8(transfer->device, (uint8_t)(ITEM_LARGE_SLOT | large >> 8 << 2));
        device_write_u8(transfer->device, (uint8_t)large);
    } else if (rv_is_wide(instruction)) {
        device_write_u32(transfer->device, instruction);
    } else {
        device_write_u8(transfer->device, ITEM_HALF);
        device_write(transfer->device, &instruction, 2);
    }
    caches_remember(caches, instruction);
}

static void write_target(struct transfer *transfer, const struct rvc_ref *ref)
{
    if (ref->fixed)
        write_number(transfer, TARGET_FIXED);
    write_number(transfer, ref->fixed ? zigzag((uint32_t)ref->target)
                                      : zigzag((uint32_t)ref->target - ref->at) + TARGET_NEAR);
}

static void write_ref(struct transfer *transfer, const struct rvc_ref *ref, uint32_t previous)
{
    write_number(transfer, (ref->at - previous) << REF_KIND_BITS | ref->kind);
    if (ref->kind == RVC_REF_LOW)
        write_number(transfer, zigzag(ref->base - ref->at));
    write_target(transfer, ref);
}

// Gives an enum reply_code in `code`, or 0 there and an instruction.
static bool read_reply(struct transfer *transfer, uint8_t *code, uint32_t *instruction)
{
    uint8_t bytes[4] = {};
    if (!device_read(transfer->device, bytes, 1, transfer->error))
        return false;
    *code = is_reply_code(bytes[0]) ? bytes[0] : 0;
    if (!*code &&
        !device_read(transfer->device, bytes + 1, rv_is_wide(bytes[0]) ? 3 : 1, transfer->error))
        return false;
    memcpy(instruction, bytes, sizeof bytes);
    return true;
}

// A jump takes about as long on the wire in the last step as any instruction does in the first.
static void show_progress(struct transfer *transfer, uint32_t done)
{
    progress_update(&transfer->remote->progress, device_info(transfer->device)->board, done,
                    transfer->job->count + transfer->job->ref_count);
}

// An auipc and what completes it always take 4 bytes.
static enum rvc_pin pin_of(const struct rvc_job *job, uint32_t index, const struct rvc_ref *ref)
{
    return job->pins[index] == RVC_UNPINNED && ref && ref->kind > RVC_REF_JUMP ? RVC_PIN_WORD
                                                                               : job->pins[index];
}

static void write_items(struct transfer *transfer)
{
    const struct rvc_job *job = transfer->job;
    for (uint32_t index = 0, next = 0; index < job->count; index++) {
        const struct rvc_ref *ref = ref_at(job, index, &next);
        enum rvc_pin pin = pin_of(job, index, ref);
        uint8_t kind;
        if (pin != RVC_UNPINNED) {
            device_write_u8(transfer->device,
                            pin == RVC_PIN_WORD ? ITEM_PINNED_WORD : ITEM_PINNED_HALF);
            continue;
        }
        g_assert(is_jump(job->code[index], &kind) ? ref && ref->kind == kind : !ref);
        // The core ignores a jump's own distance, and without it far more jumps are in the cache.
        write_instruction(transfer,
                          ref ? without_distance(ref, job->code[index]) : job->code[index]);
        if (ref && rvc_is_beyond(ref, 2 * RVC_SHORT_SPAN))
            write_number(transfer, TARGET_FAR);
        else if (ref)
            write_target(transfer, ref);
    }
}

static bool read_items(struct transfer *transfer, enum rvc_status *status)
{
    struct rvc_job *job = transfer->job;
    for (uint32_t index = 0, next = 0; index < job->count; index++) {
        struct rvc_ref *ref = ref_at(job, index, &next);
        enum rvc_pin pin = pin_of(job, index, ref);
        uint8_t code = REPLY_UNCHANGED;
        uint32_t result = 0;
        if (pin == RVC_UNPINNED && !read_reply(transfer, &code, &result))
            return false;
        if (code == REPLY_FAILED && *status == RVC_OK) {
            *status = RVC_CANNOT_EXPAND;
            job->fault_at = index;
        }
        if (code == REPLY_OPEN && ref)
            transfer->open[transfer->open_count++] = next - 1;
        if (!ref)
            job->result[index] = result = code == REPLY_UNCHANGED ? job->code[index] : result;
        if (pin != RVC_UNPINNED ? pin == RVC_PIN_WORD
            : ref               ? code == REPLY_LONG
                                : rv_is_wide(result))
            rvc_map_widen(&job->map, index);
        show_progress(transfer, index);
    }
    return true;
}

// Relaxes open[*start, end). Those that stay open are moved to its far end, and *start follows.
// *first_grown is the first instruction that grew, if one did.
static bool relax_batch(struct transfer *transfer, enum rvc_round round, uint32_t *start,
                        uint32_t end, uint32_t *first_grown)
{
    const struct rvc_ref *refs = transfer->job->refs;
    uint32_t *batch = transfer->open + *start, count = end - *start;
    device_write_u8(transfer->device, STEP_RELAX);
    device_write_u8(transfer->device, round);
    write_number(transfer, count);
    for (uint32_t i = 0; i < count; i++)
        write_ref(transfer, &refs[batch[i]], i > 0 ? refs[batch[i - 1]].at : 0);
    uint8_t codes[RELAX_BATCH];
    if (!device_read(transfer->device, codes, count, transfer->error))
        return false;
    for (*start = end; count-- > 0;) {
        if (codes[count] == REPLY_LONG) {
            *first_grown = refs[batch[count]].at;
            rvc_map_widen(&transfer->job->map, *first_grown);
        } else {
            transfer->open[--*start] = batch[count];
        }
    }
    return true;
}

// What rvc_relax does, a batch at a time. open[0, done) is settled and open[next, ...) is not.
// After a growth it works backward through all that could span it, then forward again: so a chain
// of jumps that push each other out of range goes a few times, whichever way it runs.
static bool relax(struct transfer *transfer, enum rvc_round round)
{
    const struct rvc_ref *refs = transfer->job->refs;
    uint32_t *open = transfer->open, done = 0, next = 0, earliest = UINT32_MAX;
    while (next < transfer->open_count) {
        uint32_t end = MIN(next + RELAX_BATCH, transfer->open_count), growth = UINT32_MAX;
        if (!relax_batch(transfer, round, &next, end, &growth))
            return false;
        if (round == RVC_ROUND_STRETCHED)
            earliest = MIN(earliest, growth);
        uint32_t reopened = 0;
        for (; reopened < RELAX_BATCH && done > 0 &&
               refs[open[done - 1]].at + RVC_SHORT_SPAN >= earliest;
             reopened++)
            open[--next] = open[--done];
        if (reopened > 0)
            continue;
        earliest = UINT32_MAX;
        while (next < end)
            open[done++] = open[next++];
    }
    transfer->open_count = done;
    return true;
}

static bool settle(struct transfer *transfer)
{
    if (!relax(transfer, RVC_ROUND_STRETCHED))
        return false;
    bool any_fixed = false;
    uint32_t before = transfer->open_count;
    for (uint32_t i = 0; i < before; i++)
        any_fixed |= transfer->job->refs[transfer->open[i]].fixed;
    return !any_fixed || (relax(transfer, RVC_ROUND_FIXED_AHEAD) &&
                          (transfer->open_count == before || relax(transfer, RVC_ROUND_STRETCHED)));
}

static bool aim(struct transfer *transfer, enum rvc_status *status)
{
    struct rvc_job *job = transfer->job;
    device_write_u8(transfer->device, STEP_AIM);
    write_number(transfer, job->ref_count);
    for (uint32_t i = 0; i < job->ref_count; i++) {
        const struct rvc_ref *ref = &job->refs[i];
        write_ref(transfer, ref, i > 0 ? ref[-1].at : 0);
        write_instruction(transfer, without_distance(ref, job->code[ref->at]));
    }
    for (uint32_t i = 0; i < job->ref_count; i++) {
        struct rvc_ref *ref = &job->refs[i];
        uint8_t code;
        if (!read_reply(transfer, &code, &job->result[ref->at]))
            return false;
        ref->lost = code == REPLY_FAILED;
        if (ref->lost)
            job->result[ref->at] = 0;
        if (ref->lost && *status == RVC_OK) {
            *status = RVC_OUT_OF_REACH;
            job->fault_at = ref->at;
        }
        show_progress(transfer, job->count + i);
    }
    return true;
}

static bool translate_there(struct engine *engine, struct rvc_job *job, enum rvc_status *status,
                            struct error *error)
{
    struct remote_engine *remote = (struct remote_engine *)engine;
    if (job->count > engine->word_limit)
        return fail(error, "%u instructions are more than the %u that %s can hold; use --on host",
                    job->count, engine->word_limit, device_info(remote->device)->board);
    g_autofree uint32_t *open = g_new(uint32_t, job->ref_count + 1);
    struct transfer transfer = {
        .remote = remote, .device = remote->device, .job = job, .error = error, .open = open};
    transfer.caches.large_slots = large_slots_for(job->count, engine->word_limit);
    g_autofree uint32_t *large = transfer.caches.large =
        g_new0(uint32_t, transfer.caches.large_slots);
    *status = RVC_OK;
    job->fault_at = 0;
    rvc_map_init(&job->map, job->map.blocks, job->count);
    device_write_u8(remote->device, REQUEST_TRANSLATE);
    device_write_u8(remote->device, (uint8_t)job->mode);
    write_number(&transfer, job->count);
    write_items(&transfer);
    bool done = read_items(&transfer, status) &&
                (*status != RVC_OK || (settle(&transfer) && aim(&transfer, status)));
    device_write_u8(remote->device, STEP_END);
    progress_clear(&remote->progress);
    return done;
}

void remote_engine_init(struct remote_engine *remote, struct device *device)
{
    *remote = (struct remote_engine){
        .engine = {.translate = translate_there, .word_limit = device_info(device)->word_limit},
        .device = device};
}
