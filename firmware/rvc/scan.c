#include "scan.h"

#include "steps.h"
#include "usage.h"

#define SEMIHOSTING_SIZE 12U
#define PAGE_SIZE 4096U

uint32_t rvc_scan_address(struct rvc_scan *scan, uint32_t index)
{
    return scan->all_wide ? 4 * index : rvc_map_address(&scan->job.map, index);
}

int rvc_scan_take_step(struct rvc_scan *scan)
{
    if (scan->steps_left == 0)
        return 0;
    scan->steps_left--;
    return 1;
}

RV_INLINE enum rvc_status resolve(struct rvc_scan *scan, struct rvc_ref *ref, uint32_t address)
{
    uint32_t index;

    ref->fixed = address > scan->size;
    if (ref->fixed) {
        ref->target = (int32_t)address;
        return RVC_OK;
    }
    index = scan->all_wide ? address / 4 : rvc_map_index(&scan->job.map, address);
    ref->target = (int32_t)index;
    return rvc_scan_address(scan, index) == address ? RVC_OK : RVC_INTO_INSTRUCTION;
}

enum rvc_status rvc_scan_resolve(struct rvc_scan *scan, struct rvc_ref *ref, uint32_t address)
{
    return resolve(scan, ref, address);
}

enum rvc_status rvc_scan_add(struct rvc_scan *scan, enum rvc_ref_kind kind, uint32_t at,
                             uint32_t base, uint32_t address)
{
    struct rvc_ref *ref;

    scan->job.fault_at = at;
    if (scan->job.ref_count == scan->ref_room)
        return RVC_NO_ROOM;
    ref = &scan->job.refs[scan->job.ref_count++];
    ref->at = at;
    ref->base = base;
    ref->kind = (uint8_t)kind;
    ref->open = ref->lost = 0;
    return resolve(scan, ref, address);
}

static void measure(struct rvc_scan *scan)
{
    struct rvc_job *job = &scan->job;
    uint32_t i, common_bits = ~0U, has_auipc = 0;

    for (i = 0; i < job->count; i++) {
        common_bits &= job->code[i];
        has_auipc |= rv_opcode(job->code[i]) == RV_AUIPC;
    }
    scan->has_auipc = (uint8_t)has_auipc;
    scan->all_wide = (uint8_t)rv_is_wide(common_bits);
    if (!scan->all_wide) {
        rvc_map_init(&job->map, job->map.blocks, job->count);
        for (i = 0; i < job->count; i++)
            if (rv_is_wide(job->code[i]))
                rvc_map_widen(&job->map, i);
    }
    scan->size = rvc_scan_address(scan, job->count);
}

/* The bytes that must go in front of an instruction at `address` for it to be aligned. */
static uint32_t shortfall(uint32_t address, unsigned alignment)
{
    uint32_t to_next_page = (0 - address) % PAGE_SIZE;

    if (alignment == RVC_ONE_PAGE)
        return to_next_page < SEMIHOSTING_SIZE ? to_next_page : 0;
    return alignment ? (0 - address) % alignment : 0;
}

static void note_semihosting(struct rvc_scan *scan, uint32_t ebreak)
{
    const uint32_t *code = scan->job.code;

    if (ebreak > 0 && ebreak + 1 < scan->job.count && code[ebreak - 1] == SEMIHOSTING_BEFORE &&
        code[ebreak + 1] == SEMIHOSTING_AFTER &&
        shortfall(rvc_scan_address(scan, ebreak - 1), RVC_ONE_PAGE) == 0) {
        scan->alignments[ebreak - 1] = RVC_ONE_PAGE;
        scan->has_alignment = 1;
    }
}

/* Moves the waiting references that come before an index into their places. */
static void take_waiting(struct rvc_scan *scan, uint32_t index, uint32_t whole_room)
{
    struct rvc_ref *refs = scan->job.refs;

    while (scan->ref_room < whole_room && refs[scan->ref_room].at < index)
        refs[scan->job.ref_count++] = refs[scan->ref_room++];
}

/* The auipcs' references, in order, wait at the far end of the room to be merged with these. */
static enum rvc_status scan_jumps(struct rvc_scan *scan)
{
    const uint32_t *code = scan->job.code;
    uint32_t i, count = scan->job.count, whole_room = scan->ref_room;
    enum rvc_status status = RVC_OK;

    while (scan->job.ref_count > 0)
        scan->job.refs[--scan->ref_room] = scan->job.refs[--scan->job.ref_count];
    for (i = 0; i < count && status == RVC_OK; i++) {
        uint32_t word = rvc_as_word(code[i]);
        unsigned opcode = rv_opcode(word);

        if (opcode == RV_BRANCH || opcode == RV_JAL) {
            int32_t distance = opcode == RV_JAL ? rv_imm_j(word) : rv_imm_b(word);
            take_waiting(scan, i, whole_room);
            status = rvc_scan_add(scan, opcode == RV_JAL ? RVC_REF_JUMP : RVC_REF_BRANCH, i, i,
                                  rvc_scan_address(scan, i) + (uint32_t)distance);
        } else if (word == RV_EBREAK) {
            note_semihosting(scan, i);
        }
    }
    take_waiting(scan, count, whole_room);
    return status;
}

/* Shell sort: in place, and with no recursion. */
static void sort_refs(struct rvc_ref *refs, uint32_t count)
{
    uint32_t gap = 1, i, j;

    while (gap < count / 3)
        gap = 3 * gap + 1;
    for (; gap > 0; gap /= 3) {
        for (i = gap; i < count; i++) {
            struct rvc_ref moving = refs[i];
            for (j = i; j >= gap && refs[j - gap].at > moving.at; j -= gap)
                refs[j] = refs[j - gap];
            refs[j] = moving;
        }
    }
}

/* A word cannot both keep its value, as data, and be re-aimed. */
static enum rvc_status check_data(struct rvc_scan *scan)
{
    uint32_t i;

    for (i = 0; i < scan->job.ref_count; i++) {
        scan->job.fault_at = scan->job.refs[i].at;
        if (scan->pins[scan->job.fault_at] != RVC_UNPINNED)
            return RVC_CODE_AS_DATA;
    }
    return RVC_OK;
}

enum rvc_status rvc_scan(struct rvc_scan *scan)
{
    enum rvc_status status;

    scan->job.pins = scan->pins;
    scan->job.ref_count = scan->job.fault_at = 0;
    scan->has_alignment = scan->has_data = 0;
    if (scan->job.count > RVC_MAX_COUNT)
        return RVC_NO_ROOM;
    measure(scan);
    status = scan->has_auipc ? rvc_scan_auipcs(scan) : RVC_OK;
    if (status != RVC_OK)
        return status;
    sort_refs(scan->job.refs, scan->job.ref_count);
    status = scan_jumps(scan);
    if (status == RVC_OK)
        status = rvc_scan_pointers(scan);
    return status == RVC_OK && scan->has_data ? check_data(scan) : status;
}

static enum rvc_status check_upper_parts(struct rvc_job *job)
{
    uint32_t i;

    for (i = 0; i < job->ref_count; i++) {
        const struct rvc_ref *ref = &job->refs[i];
        if (ref->kind == RVC_REF_LOW &&
            rv_high_part(rvc_distance(&job->map, ref)) != rv_imm_u(job->result[ref->base])) {
            job->fault_at = ref->base;
            return RVC_AUIPC_SPLIT;
        }
    }
    return RVC_OK;
}

/* A listing has no room for padding, so alignment comes from leaving earlier instructions wide.
 * Returns the bytes gained before `index`. */
static uint32_t pin_before(struct rvc_scan *scan, uint32_t index, uint32_t wanted)
{
    uint32_t gained = 0;

    while (gained < wanted && index-- > 0) {
        if (scan->pins[index] == RVC_UNPINNED && rv_is_wide(scan->job.code[index]) &&
            !rvc_map_is_wide(&scan->job.map, index)) {
            scan->pins[index] = RVC_PIN_WORD;
            gained += 2;
        }
    }
    return gained;
}

int rvc_review(struct rvc_scan *scan, enum rvc_status *status)
{
    uint32_t i, gained = 0;

    for (i = 0; scan->has_alignment && i < scan->job.count; i++) {
        uint32_t wanted;

        if (!scan->alignments[i])
            continue;
        wanted = shortfall(rvc_map_address(&scan->job.map, i) + gained, scan->alignments[i]);
        if (pin_before(scan, i, wanted) < wanted) {
            scan->job.fault_at = i;
            *status = RVC_MISALIGNED;
            return 0;
        }
        gained += wanted;
    }
    *status = gained == 0 && scan->has_auipc ? check_upper_parts(&scan->job) : RVC_OK;
    return gained > 0;
}
