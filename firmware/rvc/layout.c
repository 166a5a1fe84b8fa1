/* Lays out a run. Every jump starts short and only those that do not reach grow: shortening from
 * long would miss the jumps that only fit together. */
#include "forms.h"
#include "map.h"
#include "steps.h"

RV_INLINE int32_t short_reach(const struct rvc_ref *ref)
{
    return -(ref->kind == RVC_REF_BRANCH ? imm_lowest(LAYOUT_BRANCH) : imm_lowest(LAYOUT_JUMP));
}

RV_INLINE int within(int32_t distance, int32_t reach)
{
    return (uint32_t)distance + (uint32_t)reach < 2 * (uint32_t)reach;
}

RV_INLINE int32_t distance_of(struct rvc_map *map, const struct rvc_ref *ref)
{
    uint32_t target = (uint32_t)ref->target;

    map_tally_for(map, !ref->fixed && target > ref->base ? target : ref->base);
    if (!ref->fixed)
        target = map_tallied_address(map, target);
    return (int32_t)(target - map_tallied_address(map, ref->base));
}

int32_t rvc_distance(struct rvc_map *map, const struct rvc_ref *ref)
{
    return distance_of(map, ref);
}

RV_INLINE uint32_t place(struct rvc_map *map, uint32_t index, uint32_t instruction, unsigned mode)
{
    if (!(mode & RVC_EXPAND)) {
        uint32_t choice = rv_is_wide(instruction) ? rvc_choose(instruction, mode) : instruction;
        if (!IS_REFUSAL(choice))
            return choice;
    } else if (!rv_is_wide(instruction)) {
        instruction = rvc_expand(instruction, mode);
    }
    map_widen(map, index);
    return instruction;
}

uint32_t rvc_place(struct rvc_map *map, uint32_t index, uint32_t instruction, unsigned mode)
{
    return place(map, index, instruction, mode);
}

RV_INLINE int has_short_form(const struct rvc_ref *ref, uint32_t instruction, unsigned mode)
{
    if (mode & RVC_EXPAND || ref->kind > RVC_REF_JUMP)
        return 0;
    if (!rv_is_wide(instruction))
        return 1;
    if (ref->kind == RVC_REF_JUMP)
        return rv_rd(instruction) <= RV_RA;
    return !IS_REFUSAL(rvc_choose(rv_with_imm_b(instruction, 0), mode));
}

/* Each instruction takes 2 or 4 bytes, which bounds a distance before any size is known. */
void rvc_place_ref(struct rvc_map *map, struct rvc_ref *ref, uint32_t instruction, unsigned pin,
                   unsigned mode)
{
    int32_t reach = short_reach(ref);
    uint32_t span = (uint32_t)ref->target - ref->at;
    int too_far = ref->fixed
                      ? (int32_t)(span - 3 * ref->at) >= reach || (int32_t)(span - ref->at) < -reach
                      : !within((int32_t)(2 * span), reach);

    ref->open = 0;
    if (pin == RVC_PIN_HALF)
        return;
    if (pin == RVC_PIN_WORD || too_far || !has_short_form(ref, instruction, mode))
        map_widen(map, ref->at);
    else
        ref->open = ref->fixed || !within((int32_t)(4 * span), reach);
}

static int lengthen_if_needed(struct rvc_map *map, struct rvc_ref *ref, enum rvc_round round)
{
    int32_t distance = rvc_distance(map, ref);

    if (within(distance, short_reach(ref)) ||
        (ref->fixed && distance > 0) != (round == RVC_ROUND_FIXED_AHEAD))
        return 0;
    map_widen(map, ref->at);
    ref->open = 0;
    return 1;
}

uint32_t rvc_relax(struct rvc_map *map, struct rvc_ref *refs, uint32_t count, enum rvc_round round)
{
    uint32_t lengthened = 0, next = 0;

    while (next < count) {
        uint32_t first = next++;
        uint32_t at = refs[first].at;

        if (!refs[first].open || !lengthen_if_needed(map, &refs[first], round))
            continue;
        lengthened++;
        if (round == RVC_ROUND_FIXED_AHEAD)
            continue;
        /* Only jumps within a short span of a change can be hurt by it. Finishing this stretch
         * before going back lets one look serve all of its changes. */
        for (; next < count && refs[next].at - at <= RVC_SHORT_SPAN; next++)
            lengthened += refs[next].open && lengthen_if_needed(map, &refs[next], round);
        for (next = first; next > 0 && at - refs[next - 1].at <= RVC_SHORT_SPAN;)
            next--;
    }
    return lengthened;
}

uint32_t rvc_aim(struct rvc_map *map, const struct rvc_ref *ref, uint32_t instruction)
{
    int32_t distance = distance_of(map, ref);
    uint32_t word = rvc_as_word(instruction);

    if (ref->kind == RVC_REF_JUMP)
        word = rv_fits(distance, 21) ? rv_with_imm_j(word, distance) : 0;
    else if (ref->kind == RVC_REF_BRANCH)
        word = rv_fits(distance, 13) ? rv_with_imm_b(word, distance) : 0;
    else if (ref->kind == RVC_REF_HIGH)
        return rv_with_imm_u(word, rv_high_part(distance));
    else
        return rv_is_store(word) ? rv_with_imm_s(word, distance) : rv_with_imm_i(word, distance);
    if (rvc_map_is_wide(map, ref->at))
        return word;
    word = rvc_choose(word, RVC_FULL);
    return IS_REFUSAL(word) ? 0 : word;
}

/* Places the items from `index` up to `end`, none of which has a reference. */
RV_INLINE int place_plain(struct rvc_job *job, uint32_t index, uint32_t end)
{
    for (; index < end; index++) {
        uint32_t item = job->code[index];

        if (job->pins[index] == RVC_UNPINNED) {
            item = place(&job->map, index, item, job->mode);
            if (rvc_place_failed(item, job->mode)) {
                job->fault_at = index;
                return 0;
            }
        } else if (job->pins[index] == RVC_PIN_WORD) {
            map_widen(&job->map, index);
        }
        job->result[index] = item;
    }
    return 1;
}

enum rvc_status rvc_translate(struct rvc_job *job)
{
    struct rvc_ref *ref, *end = job->ref_count ? job->refs + job->ref_count : job->refs;
    enum rvc_status status = RVC_OK;
    uint32_t index = 0;

    job->fault_at = 0;
    if (job->count > RVC_MAX_COUNT)
        return RVC_NO_ROOM;
    rvc_map_init(&job->map, job->map.blocks, job->count);
    for (ref = job->refs;; ref++) {
        if (!place_plain(job, index, ref == end ? job->count : ref->at))
            return RVC_CANNOT_EXPAND;
        if (ref == end)
            break;
        rvc_place_ref(&job->map, ref, job->code[ref->at], job->pins[ref->at], job->mode);
        index = ref->at + 1;
    }
    rvc_relax(&job->map, job->refs, job->ref_count, RVC_ROUND_STRETCHED);
    if (rvc_relax(&job->map, job->refs, job->ref_count, RVC_ROUND_FIXED_AHEAD))
        rvc_relax(&job->map, job->refs, job->ref_count, RVC_ROUND_STRETCHED);
    for (ref = job->refs; ref != end; ref++) {
        job->result[ref->at] = rvc_aim(&job->map, ref, job->code[ref->at]);
        ref->lost = job->result[ref->at] == 0;
        if (ref->lost && status == RVC_OK) {
            status = RVC_OUT_OF_REACH;
            job->fault_at = ref->at;
        }
    }
    return status;
}
