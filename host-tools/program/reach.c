// The sizes that one instruction can take, and how far each of them reaches.
#include "program/layout.h"

static bool has_short_form(const struct program *program, const struct item *item, uint32_t word)
{
    if (program->mode & RVC_EXPAND || item->flags & ITEM_WIDE)
        return false;
    return (item->old_size == 2 && !(item->flags & ITEM_CHANGED)) ||
           !rv_is_wide(rvc_compress(word, program->mode));
}

unsigned item_least_size(const struct program *program, const struct item *item)
{
    const struct ref *ref = item->ref;
    if (item->flags & ITEM_PINNED && item->old_size)
        return item->old_size;
    if (!ref)
        return has_short_form(program, item, item->word) ? 2 : 4;
    if (ref->deferred)
        return MAX(item->old_size, program_unit(program));
    switch (ref->kind) {
    case REF_BRANCH:
        return has_short_form(program, item, rv_with_imm_b(item->word, 0)) ? 2 : 4;
    case REF_JUMP:
        return has_short_form(program, item, rv_with_imm_j(item->word, 0)) ? 2 : 4;
    case REF_HIGH:
        return has_short_form(program, item, rv_with_imm_u(item->word, 1 << 12)) ? 2 : 4;
    default:
        return 4;
    }
}

// The whole distance that an auipc and the instruction that completes it make together.
static int32_t pair_distance(const struct item *auipc)
{
    return (int32_t)(place_address(auipc->ref->target) - auipc->address);
}

static int32_t upper_part(const struct item *auipc)
{
    return rv_high_part(pair_distance(auipc));
}

int32_t item_immediate(const struct program *program, const struct item *item)
{
    uint32_t target = place_address(item->ref->target);
    switch (item->ref->kind) {
    case REF_HIGH:
        return rv_high_part((int32_t)target);
    case REF_LOW:
        return rv_rs1(item->word) == RV_ZERO && !item->ref->wraps ? (int32_t)target
                                                                  : rv_signed(target, 12);
    case REF_PC_HIGH:
        return upper_part(item);
    case REF_PC_LOW: {
        const struct item *auipc = place_item(item->ref->target);
        return (int32_t)((uint32_t)pair_distance(auipc) - (uint32_t)upper_part(auipc) +
                         item->ref->target.offset);
    }
    case REF_GP:
        return (int32_t)(target - place_address(program->gp));
    default:
        return (int32_t)(target - item->address);
    }
}

bool item_reaches(const struct program *program, const struct item *item)
{
    if (item->ref->deferred || item->ref->kind == REF_OPAQUE || item->ref->kind == REF_PC_HIGH)
        return true;
    int32_t value = item_immediate(program, item);
    switch (item->ref->kind) {
    case REF_BRANCH:
        return item->size == 8 ? rv_fits((int32_t)((uint32_t)value - 4), 21)
                               : rv_fits(value, item->size == 2 ? 9 : 13);
    case REF_JUMP:
        return item->size == 8 || rv_fits(value, item->size == 2 ? 12 : 21);
    case REF_HIGH:
        return item->size == 4 ||
               !rv_is_wide(rvc_compress(rv_with_imm_u(item->word, value), program->mode));
    default:
        return item->size == 8 || rv_fits(value, 12);
    }
}
