/* Lays out a run. Every jump starts short and only those that do not reach grow: shortening from
 * long would miss the jumps that only fit together. */
#include "choose.h"
#include "map.h"
#include "steps.h"

RV_INLINE int32_t short_reach(unsigned kind)
{
    return -(kind == RVC_REF_BRANCH ? imm_lowest(LAYOUT_BRANCH) : imm_lowest(LAYOUT_JUMP));
}

RV_INLINE int within(int32_t distance, int32_t reach)
{
    return (uint32_t)distance + (uint32_t)reach < 2 * (uint32_t)reach;
}

/* Both of its ends must be tallied. */
RV_INLINE int32_t distance_of(const struct rvc_map_block *blocks, const struct rvc_ref *ref)
{
    uint32_t target = (uint32_t)ref->target;

    if (!ref->fixed)
        target = 2 * map_halves_before(blocks, target);
    return (int32_t)(target - 2 * map_halves_before(blocks, ref->base));
}

int32_t rvc_distance(struct rvc_map *map, const struct rvc_ref *ref)
{
    uint32_t target = (uint32_t)ref->target;

    map_tally_for(map, !ref->fixed && target > ref->base ? target : ref->base);
    return distance_of(map->blocks, ref);
}

RV_INLINE uint32_t place(struct rvc_map_block *blocks, uint32_t index, uint32_t instruction,
                         unsigned mode)
{
    if (!(mode & RVC_EXPAND)) {
        uint32_t choice = choose(instruction, mode);
        if (!IS_REFUSAL(choice))
            return choice;
        if (rv_is_wide(instruction))
            map_mark(blocks, index);
        return instruction;
    }
    map_mark(blocks, index);
    return rv_is_wide(instruction) ? instruction : rvc_expand(instruction, mode);
}

uint32_t rvc_place(struct rvc_map *map, uint32_t index, uint32_t instruction, unsigned mode)
{
    return place(map->blocks, index, instruction, mode);
}

RV_INLINE uint32_t choose_jump(unsigned kind, uint32_t word, int32_t distance, unsigned mode)
{
    return kind == RVC_REF_JUMP ? choose_linking(C_J, C_JAL, word, distance, mode)
                                : choose_branch(word, distance, mode);
}

/* Each instruction takes 2 or 4 bytes, which bounds a distance before any size is known.
 * Returns whether the jump starts short. */
RV_INLINE int open_jump(struct rvc_ref *ref, unsigned kind, uint32_t instruction, unsigned mode)
{
    int32_t reach = short_reach(kind);
    uint32_t span = (uint32_t)ref->target - ref->at;

    if (rv_is_wide(instruction) && IS_REFUSAL(choose_jump(kind, instruction, 0, mode)))
        return 0;
    if (!ref->fixed && within((int32_t)span, reach / 4))
        return 1;
    if (rvc_is_beyond(ref, reach))
        return 0;
    ref->open = 1;
    return 1;
}

RV_INLINE void place_ref(struct rvc_map_block *blocks, struct rvc_ref *ref, uint32_t instruction,
                         unsigned pin, unsigned mode)
{
    ref->open = 0;
    if (pin != RVC_UNPINNED || mode & RVC_EXPAND) {
        if (pin == RVC_PIN_HALF)
            return;
    } else if (ref->kind == RVC_REF_BRANCH) {
        if (open_jump(ref, RVC_REF_BRANCH, instruction, mode))
            return;
    } else if (ref->kind == RVC_REF_JUMP && open_jump(ref, RVC_REF_JUMP, instruction, mode)) {
        return;
    }
    map_mark(blocks, ref->at);
}

void rvc_place_ref(struct rvc_map *map, struct rvc_ref *ref, uint32_t instruction, unsigned pin,
                   unsigned mode)
{
    place_ref(map->blocks, ref, instruction, pin, mode);
}

static int lengthen_if_needed(struct rvc_map *map, struct rvc_ref *ref, enum rvc_round round)
{
    int32_t distance = rvc_distance(map, ref);

    if (within(distance, short_reach(ref->kind)) ||
        (ref->fixed && distance > 0) != (round == RVC_ROUND_FIXED_AHEAD))
        return 0;
    rvc_map_widen(map, ref->at);
    ref->open = 0;
    return 1;
}

/* The first open reference from `ref` on, or `end`. Few are open, so this is where time goes. */
RV_INLINE struct rvc_ref *next_open(struct rvc_ref *ref, const struct rvc_ref *end)
{
    while (ref != end && !ref->open)
        ref++;
    return ref;
}

/* The first reference at or after an index. */
static struct rvc_ref *first_from(struct rvc_ref *low, struct rvc_ref *high, uint32_t index)
{
    while (low < high) {
        struct rvc_ref *middle = low + (high - low) / 2;
        if (middle->at < index)
            low = middle + 1;
        else
            high = middle;
    }
    return low;
}

uint32_t rvc_relax(struct rvc_map *map, struct rvc_ref *refs, uint32_t count, enum rvc_round round)
{
    struct rvc_ref *ref = refs, *end = count ? refs + count : refs;
    uint32_t lengthened = 0;

    while ((ref = next_open(ref, end)) != end) {
        struct rvc_ref *first = ref++, *stretch_end;

        if (!lengthen_if_needed(map, first, round))
            continue;
        lengthened++;
        if (round == RVC_ROUND_FIXED_AHEAD)
            continue;
        /* Only jumps within a short span of a change can be hurt by it. Finishing this stretch
         * before going back lets one look serve all of its changes. */
        stretch_end = first_from(ref, end, first->at + RVC_SHORT_SPAN + 1);
        for (; (ref = next_open(ref, stretch_end)) != stretch_end; ref++)
            lengthened += (uint32_t)lengthen_if_needed(map, ref, round);
        ref =
            first->at > RVC_SHORT_SPAN ? first_from(refs, first, first->at - RVC_SHORT_SPAN) : refs;
    }
    return lengthened;
}

RV_INLINE uint32_t aim(const struct rvc_map *map, const struct rvc_ref *ref, uint32_t word)
{
    int is_short = !rvc_map_is_wide(map, ref->base); /* for a jump, whose base it is */
    int32_t distance = distance_of(map->blocks, ref);

    if (ref->kind > RVC_REF_JUMP) {
        if (ref->kind == RVC_REF_HIGH)
            return rv_with_imm_u(word, rv_high_part(distance));
        return rv_is_store(word) ? rv_with_imm_s(word, distance) : rv_with_imm_i(word, distance);
    }
    if (is_short) {
        word = choose_jump(ref->kind, word, distance, RVC_FULL);
        return IS_REFUSAL(word) ? 0 : word;
    }
    if (ref->kind == RVC_REF_JUMP)
        return rv_fits(distance, 21) ? rv_with_imm_j(word, distance) : 0;
    return rv_fits(distance, 13) ? rv_with_imm_b(word, distance) : 0;
}

void rvc_settle(struct rvc_map *map)
{
    map_tally_for(map, map->count);
}

uint32_t rvc_aim(const struct rvc_map *map, const struct rvc_ref *ref, uint32_t word)
{
    return aim(map, ref, word);
}

/* Works on a copy of the job, which the compiler can keep in registers. Returns how many items it
 * placed: fewer than all if one cannot be expanded. */
RV_INLINE uint32_t place_all(struct rvc_job job, unsigned mode)
{
    struct rvc_ref *ref = job.refs, *end = job.ref_count ? ref + job.ref_count : ref;
    uint32_t index, next_ref = ref == end ? job.count : ref->at;

    for (index = 0; index < job.count; index++) {
        uint32_t item = job.code[index];

        if (index == next_ref) {
            place_ref(job.map.blocks, ref, item, job.pins[index], mode);
            if (++ref != end)
                next_ref = ref->at;
        } else if (job.pins[index] == RVC_UNPINNED) {
            item = place(job.map.blocks, index, item, mode);
            if (rvc_place_failed(item, mode))
                break;
        } else if (job.pins[index] == RVC_PIN_WORD) {
            map_mark(job.map.blocks, index);
        }
        job.result[index] = item;
    }
    return index;
}

/* Returns the first reference that cannot reach, or NULL. */
RV_INLINE const struct rvc_ref *aim_all(struct rvc_job job)
{
    struct rvc_ref *ref = job.ref_count ? job.refs + job.ref_count : job.refs, *lost = NULL;

    while (ref != job.refs) {
        uint32_t at = (--ref)->at, result = aim(&job.map, ref, rvc_as_word(job.code[at]));

        job.result[at] = result;
        ref->lost = result == 0;
        if (result == 0)
            lost = ref;
    }
    return lost;
}

enum rvc_status rvc_translate(struct rvc_job *job)
{
    const struct rvc_ref *lost;

    job->fault_at = 0;
    if (job->count > RVC_MAX_COUNT)
        return RVC_NO_ROOM;
    rvc_map_init(&job->map, job->map.blocks, job->count);
    /* The usual mode gets a loop of its own, with no tests of the mode left in it. */
    job->fault_at = job->mode == RVC_FULL ? place_all(*job, RVC_FULL) : place_all(*job, job->mode);
    if (job->fault_at < job->count)
        return RVC_CANNOT_EXPAND;
    rvc_relax(&job->map, job->refs, job->ref_count, RVC_ROUND_STRETCHED);
    if (rvc_relax(&job->map, job->refs, job->ref_count, RVC_ROUND_FIXED_AHEAD))
        rvc_relax(&job->map, job->refs, job->ref_count, RVC_ROUND_STRETCHED);
    rvc_settle(&job->map);
    lost = aim_all(*job);
    job->fault_at = lost ? lost->at : 0;
    return lost ? RVC_OUT_OF_REACH : RVC_OK;
}
