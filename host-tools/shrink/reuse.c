// Takes constants, addresses and copies from registers that already hold them, or something near.
#include "shrink/passes.h"
#include "shrink/values.h"

struct choice {
    uint32_t word;
    bool keeps_ref;
    int cost;     // in bytes, less those of the steps that it makes dead
    regset frees; // the registers that those steps set
};

struct reuse {
    const struct program *program;
    regset doomed; // set by steps that an earlier choice has made dead
    bool changed;
    // Of the present step:
    const struct item *item;
    const struct machine *machine;
    regset sole;          // only it reads them
    uint8_t set_size[32]; // the size of the step that sets each of those
    struct choice best;
};

const struct step *unread_source(const struct step *step, unsigned reg)
{
    constexpr unsigned FARTHEST = 16;
    for (unsigned n = 0; n < FARTHEST && !step->label; n++) {
        step--;
        if (step->flow != FLOW_NEXT) {
            return nullptr;
        }
        if (step->defs & REG(reg)) {
            return step->operands.effect == EFFECT_NONE ? step : nullptr;
        }
        if (step->uses & REG(reg)) {
            return nullptr;
        }
    }
    return nullptr;
}

// Tries a word that reads register `from`.
static void consider(struct reuse *reuse, uint32_t word, bool keeps_ref, unsigned from)
{
    if (REG(from) & (reuse->doomed | REG(RV_RA))) {
        return;
    }
    struct choice choice = {word, keeps_ref, 0,
                            reuse->sole & ~registers_read(word, operands_of(word))};
    if (keeps_ref) {
        choice.cost = (int)size_with_word(reuse->program, reuse->item, word);
    } else if (word != make_addi(from, from, 0)) {
        choice.cost = (int)word_size(reuse->program, word);
    }
    FOR_EACH_REG(reg, choice.frees)
    {
        choice.cost -= reuse->set_size[reg];
    }
    if (choice.cost < reuse->best.cost) {
        reuse->best = choice;
    }
}

// Tries each register as the base of an addi, load or store whose sum is to be `sum`.
static void try_bases(struct reuse *reuse, uint32_t word, struct value sum)
{
    for (unsigned reg = 0; reg < 32; reg++) {
        struct value base = reuse->machine->regs[reg];
        int32_t offset = (int32_t)(sum.offset - base.offset);
        if (base.base == sum.base && rv_fits(offset, 12) && value_reaches(base, sum)) {
            consider(reuse, with_memory_offset(field_set(word, FIELD_RS1, reg), offset), false,
                     reg);
        }
    }
}

static void try_copies(struct reuse *reuse, const struct step *step, enum field field)
{
    const struct item *item = step->item;
    unsigned old = field_get(item->word, field);
    struct value value = reuse->machine->regs[old];
    bool is_free = step->flow == FLOW_BRANCH ||
                   (step->operands.effect <= EFFECT_ORDERED && (field == FIELD_RS2 || !item->ref));
    if (!is_free || !has_field(step->operands, field) || !value_reaches(value, value)) {
        return;
    }
    for (unsigned reg = 0; reg < 32; reg++) {
        if (reg != old && value_equal(reuse->machine->regs[reg], value)) {
            consider(reuse, field_set(item->word, field, reg), item->ref, reg);
        }
    }
}

static void choose(struct reuse *reuse, struct step *step)
{
    const struct item *item = step->item;
    reuse->sole = 0;
    FOR_EACH_REG(reg, step->uses)
    {
        const struct step *source = sole_source(step, reg);
        if (source && !step_shapes_frame(source)) {
            reuse->sole |= REG(reg);
            reuse->set_size[reg] = item_least_size(reuse->program, source->item);
        }
    }
    struct value value;
    if (step->operands.effect == EFFECT_NONE && machine_predict(reuse->machine, item, &value)) {
        try_bases(reuse, make_addi(rv_rd(item->word), RV_ZERO, 0), value);
        return;
    }
    if (is_access(item->word) && machine_sum(reuse->machine, item, &value)) {
        try_bases(reuse, item->word, value);
    }
    try_copies(reuse, step, FIELD_RS1);
    try_copies(reuse, step, FIELD_RS2);
}

static void reuse_in_step(struct routine *routine, uint32_t index, const struct machine *machine,
                          void *context)
{
    struct reuse *reuse = context;
    struct step *step = &routine->steps[index];
    struct item *item = step->item;
    reuse->doomed = step->label ? 0 : reuse->doomed;
    if (!item || step_shapes_frame(step) || (step->uses | step->defs) & REG(RV_RA) ||
        (step->defs & REG(RV_S0) && routine->flags & ROUTINE_FRAME_POINTER) ||
        (item->ref && item->ref->deferred)) {
        return;
    }
    int size = (int)item_least_size(reuse->program, item);
    reuse->item = item;
    reuse->machine = machine;
    reuse->best = (struct choice){.cost = size};
    choose(reuse, step);
    if (reuse->best.cost < size) {
        item_set(item, reuse->best.word, reuse->best.keeps_ref ? item->ref : nullptr);
        step->operands = operands_of(item->word);
        step->uses = registers_read(item->word, step->operands);
        routine->function->flags |= FUNCTION_NEW_REGISTERS;
        reuse->changed = true;
    }
    reuse->doomed = (reuse->doomed | reuse->best.frees) & ~step->defs;
}

bool reuse_values(struct analysis *analysis, struct routine *routine)
{
    struct reuse reuse = {.program = analysis->program};
    follow_values(routine, reuse_in_step, &reuse);
    return reuse.changed;
}
