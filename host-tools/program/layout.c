#include "program/layout.h"

#define BRANCH_REACH 4096U

// Compiled code settles in this many rounds. What takes longer is a chain, and is followed.
#define PLAIN_ROUNDS 4

// An instruction that may yet have to grow.
struct candidate {
    struct item *item;
    bool local; // a jump within its area: growth can only stretch it
};

static bool can_grow(const struct item *item)
{
    const struct ref *ref = item->ref;
    if (ref->deferred || item->flags & ITEM_PINNED || item->size == 8)
        return false;
    switch (ref->kind) {
    case REF_BRANCH:
        return true;
    case REF_JUMP:
        return item->size == 2 || ref->scratch != RV_ZERO || rv_rd(item->word) != RV_ZERO;
    case REF_HIGH:
        return item->size == 2;
    case REF_LOW:
    case REF_GP:
        // A lui can go in front only if the instruction overwrites a register anyway.
        return (rv_opcode(item->word) == RV_OP_IMM || rv_opcode(item->word) == RV_LOAD) &&
               rv_rd(item->word) != RV_ZERO &&
               (ref->kind == REF_GP || rv_rs1(item->word) == RV_ZERO);
    default:
        return false;
    }
}

static void start_short(const struct program *program, struct area *area, GArray *candidates)
{
    area->is_stale = true;
    for (unsigned i = 0; i < area->functions->len; i++) {
        for (struct item *item = area_function(area, i)->first; item; item = item->next) {
            if (item->kind != ITEM_INSTRUCTION)
                continue;
            item->flags &= ~ITEM_WIDE;
            item->size = item_least_size(program, item);
            if (!item->ref || !can_grow(item))
                continue;
            const struct item *target = place_item(item->ref->target);
            struct candidate candidate = {item, item->ref->kind <= REF_JUMP && target &&
                                                    target->function->area == area};
            g_array_append_val(candidates, candidate);
        }
    }
}

static uint32_t padding_for(const struct program *program, const struct area *area,
                            const struct alignment *align, uint32_t address)
{
    if (align->log == ALIGN_FIXED)
        return align->skew > address ? align->skew - address : 0;
    uint32_t modulus = 1U << align->log, unit = program_unit(program);
    if (area->relaxable && modulus > unit)
        return -address % unit + modulus - unit + align->skew;
    return (align->skew - address) % modulus;
}

// Padding that runs would add instructions, so earlier ones stay 32-bit to fill it instead.
// Returns the bytes that they take of it, and the caller gives them their addresses again.
static uint32_t widen_before(const struct area *area, unsigned position, struct item *padding,
                             uint32_t size)
{
    uint32_t wanted = size > 4 * (uint64_t)padding->word ? size - 4 * padding->word : 0, gained = 0;
    for (struct item *item = padding->prev; gained + 2 <= wanted; item = item->prev) {
        while (!item && position > 0 && area_function(area, position)->align.log <= 1)
            item = area_function(area, --position)->last;
        if (!item || item->kind != ITEM_INSTRUCTION || item->flags & ITEM_PINNED)
            break;
        if (item->size == 2 && !item->ref && item->old_size == 4) {
            item->flags |= ITEM_WIDE;
            item->size = 4;
            gained += 2;
        }
    }
    return gained;
}

static void narrow_again(struct area *area)
{
    for (unsigned i = 0; i < area->functions->len; i++) {
        for (struct item *item = area_function(area, i)->first; item; item = item->next) {
            if (item->flags & ITEM_WIDE) {
                item->flags &= ~ITEM_WIDE;
                item->size = 2;
            }
        }
    }
}

// Returns whether it widened an instruction that already had its address.
static bool assign_addresses(const struct program *program, struct area *area, bool may_widen)
{
    uint32_t address = area->address;
    bool widened = false;
    for (unsigned i = 0; i < area->functions->len; i++) {
        struct function *function = area_function(area, i);
        if (!function->first)
            continue;
        address += function->align.size = padding_for(program, area, &function->align, address);
        for (struct item *item = function->first; item; item = item->next) {
            if (item->kind == ITEM_PADDING) {
                uint32_t size = padding_for(program, area, item->align, address);
                uint32_t gained = may_widen ? widen_before(area, i, item, size) : 0;
                widened |= gained > 0;
                address += gained;
                item->align->size = size - gained;
            }
            item->address = address;
            address += item_size(item);
        }
    }
    area->size = area->least_size = address - area->address;
    return widened;
}

static void lay_out_area(const struct program *program, struct area *area)
{
    bool may_widen = !area->relaxable && !(program->mode & RVC_EXPAND);
    if (area->widened)
        narrow_again(area);
    area->widened = assign_addresses(program, area, may_widen);
    if (area->widened)
        assign_addresses(program, area, false);
    area->laid_at = area->address;
    area->is_stale = false;
}

// An area's size may depend on its address, and its address on the sizes of those before it.
static void lay_out_areas(struct program *program, area_placer *place, void *context)
{
    bool moved = true;
    for (unsigned round = 0; moved && round <= program->areas->len + 2; round++) {
        for (unsigned i = 0; i < program->areas->len; i++) {
            struct area *area = program_area(program, i);
            if (area->is_stale || area->laid_at != area->address)
                lay_out_area(program, area);
        }
        if (!place)
            return;
        place(program, context);
        moved = false;
        for (unsigned i = 0; i < program->areas->len; i++) {
            struct area *area = program_area(program, i);
            area->items[area->item_count - 1].address = area->address + area->size;
            moved |= area->address != area->laid_at;
        }
    }
}

// Tells the jumps that span a grown one, and lengthens those that this takes out of reach.
// Addresses are stale meanwhile, so each jump keeps count of what it has been stretched by.
static void follow_chain(const GArray *list, GArray *grown)
{
    const struct candidate *candidates = (const struct candidate *)list->data;
    g_autofree uint32_t *stretch = g_new0(uint32_t, list->len);
    while (grown->len > 0) {
        uint32_t index = g_array_index(grown, uint32_t, grown->len - 1), first = index;
        g_array_set_size(grown, grown->len - 1);
        const struct item *cause = candidates[index].item;
        while (first > 0 && cause->address - candidates[first - 1].item->address <= BRANCH_REACH)
            first--;
        for (uint32_t i = first; i < list->len; i++) {
            struct item *item = candidates[i].item;
            if (i > index && item->address - cause->address > BRANCH_REACH)
                break;
            if (!candidates[i].local || item->function->area != cause->function->area ||
                item->size == 8 || (item->size == 4 && item->ref->kind == REF_JUMP))
                continue;
            uint32_t target = place_address(item->ref->target);
            if (cause->address < MIN(target, item->address) ||
                cause->address >= MAX(target, item->address))
                continue;
            stretch[i] += cause->size / 2;
            uint32_t distance =
                target - item->address + (target > item->address ? stretch[i] : -stretch[i]);
            unsigned bits = item->ref->kind == REF_JUMP ? 12 : item->size == 2 ? 9 : 13;
            if (!rv_fits((int32_t)distance, bits)) {
                item->size *= 2;
                g_array_append_val(grown, i);
            }
        }
    }
}

static bool lengthen(const struct program *program, const GArray *candidates, bool local,
                     bool follow)
{
    g_autoptr(GArray) grown = g_array_new(false, false, sizeof(uint32_t));
    bool any = false;
    for (uint32_t i = 0; i < candidates->len; i++) {
        const struct candidate *candidate = &g_array_index(candidates, struct candidate, i);
        if (candidate->local != local || item_reaches(program, candidate->item) ||
            !can_grow(candidate->item))
            continue;
        candidate->item->size *= 2;
        candidate->item->function->area->is_stale = true;
        any = true;
        if (follow)
            g_array_append_val(grown, i);
    }
    if (grown->len > 0)
        follow_chain(candidates, grown);
    return any;
}

void program_lay_out(struct program *program, area_placer *place, void *context)
{
    g_autoptr(GArray) candidates = g_array_new(false, false, sizeof(struct candidate));
    for (unsigned i = 0; i < program->areas->len; i++)
        start_short(program, program_area(program, i), candidates);
    // What aims at another area waits for the rest, whose growth may bring it closer.
    unsigned round = 0;
    do
        lay_out_areas(program, place, context);
    while (lengthen(program, candidates, true, ++round > PLAIN_ROUNDS) ||
           lengthen(program, candidates, false, false));
}
