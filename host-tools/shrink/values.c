// What each instruction does to the machine.
#include "shrink/values.h"

#define KEPT_REGS (CALLEE_SAVED_REGS | REG(RV_RA))

// gp, tp or a global register variable: any call or interrupt may change it.
static bool is_shared(struct value value)
{
    return value.base < 32 && REG(value.base) & (CALLEE_SAVED_REGS | REG(RV_GP) | REG(RV_TP));
}

static bool is_upper(struct value value)
{
    return value.base > 31 && value.base < MERGED && value.base & 1;
}

bool value_reaches(struct value from, struct value to)
{
    return from.base == to.base && !is_shared(from) &&
           (!is_upper(from) || from.offset == to.offset);
}

// What a reference gives as a whole, and what its lui gives.
static bool target_values(const struct ref *ref, struct value *address, struct value *upper)
{
    const struct item *target = place_item(ref->target);
    if (!target || ref->deferred) {
        return false;
    }
    const struct area *area = target->function->area;
    if (area->stays && !area->has_code) {
        *address = (struct value){0, place_address(ref->target)};
        *upper = (struct value){0, rv_high_part((int32_t)address->offset)};
    } else {
        *address = (struct value){(uintptr_t)target, ref->target.offset};
        *upper = (struct value){address->base + 1, address->offset};
    }
    return true;
}

static bool predict_sum(struct value value, uint32_t addend, struct value *result)
{
    *result = (struct value){value.base, value.offset + addend};
    return value_reaches(value, *result);
}

bool machine_sum(const struct machine *machine, const struct item *item, struct value *result)
{
    struct value base = machine->regs[rv_rs1(item->word)];
    if (!item->ref) {
        return predict_sum(base, rv_offset(item->word), result);
    }
    struct value upper;
    return target_values(item->ref, result, &upper) &&
           (item->ref->kind == REF_GP || (item->ref->kind == REF_LOW && value_equal(base, upper)));
}

bool machine_predict(const struct machine *machine, const struct item *item, struct value *result)
{
    uint32_t word = item->word;
    if (is_addi(word)) {
        return machine_sum(machine, item, result);
    }
    if (item->ref) {
        struct value address;
        return item->ref->kind == REF_HIGH && target_values(item->ref, &address, result);
    }
    if (rv_opcode(word) == RV_LUI) {
        *result = (struct value){0, rv_imm_u(word)};
        return true;
    }
    struct value first = machine->regs[rv_rs1(word)];
    if (rv_opcode(word) != RV_OP || rv_funct3(word) != RV_ADD) {
        return false;
    }
    struct value second = machine->regs[rv_rs2(word)];
    if (rv_funct7(word) == RV_ALTERNATE) {
        return !second.base && predict_sum(first, -second.offset, result);
    }
    if (rv_funct7(word) != RV_BASE) {
        return false;
    }
    return second.base ? !first.base && predict_sum(second, first.offset, result)
                       : predict_sum(first, second.offset, result);
}

// Where in the function's own frame a load or store goes, or 0.
static int32_t frame_offset(const struct machine *machine, const struct item *item)
{
    struct value base = machine->regs[rv_rs1(item->word)];
    int32_t offset = (int32_t)(base.offset + rv_offset(item->word));
    return base.base == RV_SP && !item->ref && offset < 0 ? offset : 0;
}

static void forget_slots(struct machine *machine, int32_t from, int32_t to)
{
    FOR_EACH_REG(reg, machine->saved)
    {
        if (machine->slots[reg] + 4 > from && machine->slots[reg] < to) {
            machine->slots[reg] = 0;
            machine->saved &= ~REG(reg);
        }
    }
}

static void run_store(struct machine *machine, const struct item *item, struct frame_events *events)
{
    int32_t offset = frame_offset(machine, item);
    if (!offset) {
        return;
    }
    forget_slots(machine, offset, offset + (1 << rv_funct3(item->word)));
    unsigned reg = rv_rs2(item->word);
    if (rv_opcode(item->word) == RV_STORE && rv_funct3(item->word) == RV_WORD &&
        REG(reg) & KEPT_REGS & ~machine->saved && holds_entry_value(machine, reg)) {
        machine->slots[reg] = offset;
        machine->saved |= REG(reg);
        events->saves |= REG(reg);
    }
}

static bool run_load(const struct machine *machine, const struct item *item, struct value *result,
                     struct frame_events *events)
{
    int32_t offset = frame_offset(machine, item);
    FOR_EACH_REG(reg, offset ? machine->saved : 0)
    {
        if (machine->slots[reg] != (offset & ~3)) {
            continue;
        }
        if (rv_rd(item->word) == reg && rv_funct3(item->word) == RV_WORD) {
            events->restores |= REG(reg);
            *result = (struct value){reg, 0};
            return true;
        }
        events->exposed |= REG(reg);
    }
    return false;
}

static void run(struct machine *machine, const struct item *item, regset written, uint32_t index,
                unsigned part, struct frame_events *events)
{
    if (rv_is_store(item->word)) {
        run_store(machine, item, events);
    }
    struct value result;
    bool known = rv_opcode(item->word) == RV_LOAD ? run_load(machine, item, &result, events)
                                                  : machine_predict(machine, item, &result);
    FOR_EACH_REG(reg, written)
    {
        events->lost |= REG(reg) & CALLEE_SAVED_REGS & ~machine->saved;
        machine->regs[reg] = known ? result : new_value(MADE, index, part, reg);
    }
    if (written & REG(RV_SP) && machine->regs[RV_SP].base == RV_SP) {
        forget_slots(machine, INT32_MIN, (int32_t)machine->regs[RV_SP].offset);
    }
}

// Caller-saved registers are forgotten even if the callee spares them today, since a pass may
// put them to use there. The exception is a copy of ra, which must be there to return by.
static void run_call(struct machine *machine, const struct routine *callee, uint32_t index)
{
    FOR_EACH_REG(reg, callee->clobbers | CALLER_SAVED_REGS)
    {
        if (callee->clobbers & REG(reg) || machine->regs[reg].base != RV_RA) {
            machine->regs[reg] = new_value(MADE, index, 0, reg);
        }
    }
}

void machine_step(struct machine *machine, const struct routine *routine, uint32_t index,
                  struct frame_events *events)
{
    const struct step *step = &routine->steps[index];
    if (!step->item || step->item->kind != ITEM_INSTRUCTION) {
        return;
    }
    regset own =
        step->helper ? REG(rv_rd(step->item->word)) | REG(step->item->ref->scratch) : step->defs;
    run(machine, step->item, own, index, 0, events);
    unsigned part = 1;
    for (const struct item *item = step->helper; item; item = helper_next(item)) {
        run(machine, item, registers_written(item->word, operands_of(item->word)), index, part++,
            events);
    }
    if (step->flow == FLOW_CALL) {
        run_call(machine, step->callee, index);
    }
}
