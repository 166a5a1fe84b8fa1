// Gives a section's instructions their references.
#include "elf/lift.h"

// The linker may choose another definition of a weak symbol, and places other sections itself.
static bool is_deferred(const struct survey *survey, const struct code *code,
                        const struct relocation *relocation, const struct link *link)
{
    const struct symbol *symbol = image_symbol(survey->image, relocation->symbol);
    return !survey->image->executable &&
           (link->kind > REF_JUMP || link->target.section != code->index ||
            !code_spans(code, link->target.address) || symbol->bind == STB_WEAK ||
            symbol->type == STT_GNU_IFUNC);
}

static struct ref relocated_ref(const struct lifted *lifted, const struct code *code,
                                uint32_t position)
{
    const struct relocation *relocation = &code->section->relocations[position];
    const struct link *link = &lifted->survey.links[code->index][position];
    struct ref ref = {
        .target = place_of(lifted, link->target),
        .symbol = relocation->symbol,
        .source = position + 1,
        .kind = link->kind == LINK_CALL ? REF_JUMP : link->kind,
        .wraps = link->kind == REF_LOW && !rv_fits((int32_t)link->target.address, 12),
        .deferred = is_deferred(&lifted->survey, code, relocation, link),
    };
    if (!ref.target.item && !lifted->program->whole)
        ref.target.offset = (uint32_t)relocation->addend;
    return ref;
}

static bool bare_ref(const struct lifted *lifted, const struct code *code, struct item *item,
                     struct ref *ref)
{
    const struct survey *survey = &lifted->survey;
    unsigned opcode = rv_opcode(item->word);
    const struct item *prev = item->origin == code->start ? nullptr : item - 1;
    while (prev && prev->kind == ITEM_PADDING && prev->origin == item->origin)
        prev--;
    if (*marks_at(code, item->origin) & MARK_PAIRED) {
        *ref = (struct ref){.target = place_of(lifted, pair_target(survey, code, item->origin)),
                            .kind = opcode == RV_JAL ? REF_JUMP : REF_PC_HIGH};
    } else if (opcode == RV_JAL || opcode == RV_BRANCH) {
        struct spot target = jump_target(survey, code, item->origin, item->word);
        *ref = (struct ref){.target = place_of(lifted, target),
                            .kind = opcode == RV_JAL ? REF_JUMP : REF_BRANCH};
    } else if (prev && prev->old_size == 4 && *marks_at(code, prev->origin) & MARK_PAIRED) {
        *ref = (struct ref){.target.item = (struct item *)prev, .kind = REF_PC_LOW};
    } else {
        return false;
    }
    return true;
}

// A jump from one function into another is not the compiler's work, or has a short reach.
static void note_crossing(struct lifted *lifted, const struct code *code, const struct item *item)
{
    const struct ref *ref = item->ref;
    const struct item *target = ref->target.item;
    if (!target || target->function == item->function || ref->kind > REF_JUMP ||
        !target->function->area->has_code)
        return;
    if (target != target->function->first || ref->target.offset != 0)
        target->function->flags |= FUNCTION_OPAQUE;
    if (target->function->area == item->function->area &&
        (ref->kind == REF_BRANCH || (item->flags & ITEM_PINNED && item->old_size == 2))) {
        struct range join = {code->index, MIN(item->function->origin, target->function->origin),
                             MAX(item->function->origin, target->function->origin)};
        g_array_append_val(lifted->survey.joins, join);
    }
}

void lift_refs(struct lifted *lifted, const struct code *code)
{
    const struct area *area = lifted->areas[code->index];
    const struct link *links = lifted->survey.links[code->index];
    uint32_t position = 0;
    for (struct item *item = area->items; item < area->items + area->item_count; item++) {
        struct ref ref;
        if (item->kind != ITEM_INSTRUCTION)
            continue;
        if (*marks_at(code, item->origin) & MARK_RELOCATED) {
            while (code->section->relocations[position].address < item->origin ||
                   links[position].kind >= LINK_DATA)
                position++;
            ref = relocated_ref(lifted, code, position);
        } else if (!bare_ref(lifted, code, item, &ref)) {
            continue;
        }
        if (item->old_size == 8)
            ref.scratch = rv_rd(section_word(code->section, item->origin));
        item->ref = ref_copy(lifted->program, &ref);
        note_crossing(lifted, code, item);
    }
}
