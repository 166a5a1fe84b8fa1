// Addresses data through gp wherever that reaches, which lld leaves undone and GNU ld does in part.
#include "shrink/passes.h"
#include "shrink/values.h"

// Whether the entry code sets gp before it leads anywhere, and nothing else ever writes it.
static bool is_set_once(const struct analysis *analysis)
{
    const struct item *entry = place_item(analysis->program->entry);
    const struct routine *start = entry ? entry->function->data : nullptr;
    const struct step *end = start ? &start->steps[entry->mark] : nullptr;
    bool is_set = false;
    for (; end && end->item && end->flow == FLOW_NEXT && !is_set; end++) {
        const struct ref *ref = end->item->kind == ITEM_INSTRUCTION ? end->item->ref : nullptr;
        if (ref && end->defs == REG(RV_GP) && is_addi(end->item->word)) {
            ref = ref->kind == REF_PC_LOW ? place_item(ref->target)->ref : ref;
            is_set = ref && place_address(ref->target) == place_address(analysis->program->gp);
        }
    }
    for (unsigned r = 0; is_set && r < analysis->routines->len; r++) {
        const struct routine *routine = analysis_routine(analysis, r);
        for (const struct step *step = routine->steps; step->item; step++) {
            // A trap may come from a program that has its own gp.
            is_set &= step->flow != FLOW_RESUME || analysis->program->uses_gp;
            is_set &= !(step->defs & REG(RV_GP)) || (routine == start && step < end);
        }
    }
    return is_set;
}

static bool stays(struct place place)
{
    return !place.item || (place_item(place) && place_item(place)->function->area->stays &&
                           !place_item(place)->function->area->has_code);
}

static void use_gp(struct routine *routine, uint32_t index, const struct machine *machine,
                   void *context)
{
    const struct program *program = context;
    struct item *item = routine->steps[index].item;
    struct value sum;
    if (item && item->ref && item->ref->kind == REF_LOW && item->ref->target.item &&
        (is_access(item->word) || is_addi(item->word)) && stays(item->ref->target) &&
        machine_sum(machine, item, &sum) &&
        rv_fits((int32_t)(sum.offset - place_address(program->gp)), 12)) {
        item->ref->kind = REF_GP;
        item_set(item, field_set(item->word, FIELD_RS1, RV_GP), item->ref);
        routine->function->flags |= FUNCTION_NEW_REGISTERS;
    }
}

bool gp_is_usable(const struct analysis *analysis)
{
    return analysis->program->has_gp && stays(analysis->program->gp) && is_set_once(analysis);
}

bool address_through_gp(struct analysis *analysis, struct routine *routine)
{
    follow_values(routine, use_gp, analysis->program);
    return true;
}
