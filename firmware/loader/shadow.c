#include "loader/checker.h"

#define STATE_BITS 2U
#define STATE_MASK 3U
#define STATES_IN_WORD 16U

static bool is_shadowed(const struct guest *guest, uint32_t address)
{
    return address >= guest->check->shadow_start && address < guest->memory_end;
}

// The states of the aligned word around an address.
RV_INLINE uint8_t *states_at(const struct check *check, uint32_t address)
{
    return &check->shadow[(address - check->shadow_start) / 4];
}

enum memory_state check_state(const struct guest *guest, uint32_t address)
{
    if (!is_shadowed(guest, address))
        return MEMORY_WRITTEN;
    return *states_at(guest->check, address) >> address % 4 * STATE_BITS & STATE_MASK;
}

static void set_state(struct check *check, uint32_t address, enum memory_state state)
{
    uint8_t *states = states_at(check, address);
    uint32_t shift = address % 4 * STATE_BITS;
    *states = (uint8_t)((*states & ~(STATE_MASK << shift)) | (uint32_t)state << shift);
}

void check_mark(struct guest *guest, uint32_t address, uint32_t size, enum memory_state state)
{
    struct check *check = guest->check;
    if (check == NULL || !memory_within(address, size, check->shadow_start, guest->memory_end))
        return;
    uint32_t end = address + size;
    for (; address < end && address % STATES_IN_WORD != 0; address++)
        set_state(check, address, state);
    for (; end > address && end % STATES_IN_WORD != 0; end--)
        set_state(check, end - 1, state);
    uint32_t *last = (void *)states_at(check, end);
    for (uint32_t *word = (void *)states_at(check, address); word < last; word++)
        *word = state * 0x55555555U;
}

// ---- Undefined values in registers ----

struct origin shadow_pick_up(const struct guest *guest, unsigned reg)
{
    struct origin origin = guest->check->origins[reg];
    if (origin.pc == 0)
        origin.pc = checker_place(guest);
    return origin;
}

bool shadow_came_from_unwritten_stack(const struct check *check, unsigned reg)
{
    unsigned source = check->origins[reg].kind;
    return check->undefined[reg] != 0 &&
           (source == FINDING_UNWRITTEN_STACK || source == FINDING_BELOW_SP);
}

void shadow_undefine(struct check *check, uint32_t registers, enum finding_kind kind,
                     uint32_t detail)
{
    for (unsigned reg = 0; registers != 0; reg++, registers >>= 1) {
        if (registers & 1) {
            check->undefined[reg] = UINT32_MAX;
            check->origins[reg] =
                (struct origin){.detail = detail, .kind = (uint8_t)kind, .reg = (uint8_t)reg};
        }
    }
}

// ---- Undefined values in memory ----

static struct spill *find_spill(struct check *check, uint32_t address)
{
    for (struct spill *spill = check->spills; spill < check->spills + SPILL_COUNT; spill++)
        if (spill->address / 4 == address / 4)
            return spill;
    return NULL;
}

// The register whose first junk the word at this address holds, or 0.
static unsigned junk_owner(uint32_t address)
{
    uint32_t offset = *(uint32_t *)memory_at(address & ~3U) - FIRST_JUNK;
    return offset % JUNK_STEP == 0 && offset / JUNK_STEP < 32 ? offset / JUNK_STEP : 0;
}

static void remember_spill(struct check *check, uint32_t address, const struct origin *origin)
{
    struct spill *spill = find_spill(check, address);
    // Every prologue saves registers that were never set. They would push out all the others.
    if (origin->kind == FINDING_NEVER_SET && junk_owner(address) != 0) {
        if (spill != NULL)
            spill->address = 0;
        return;
    }
    if (spill == NULL)
        spill = &check->spills[check->next_spill++ % SPILL_COUNT];
    *spill = (struct spill){address, *origin};
}

static bool is_heap(const struct guest *guest, uint32_t address)
{
    return address >= guest->heap_start && address < guest->heap_end;
}

static bool is_callers_frame(const struct guest *guest, uint32_t address)
{
    return address - guest->stack_top < GUEST_CALLERS_FRAME;
}

static struct origin origin_of(struct guest *guest, uint32_t address, enum memory_state state)
{
    struct origin origin = {.pc = checker_place(guest), .detail = address};
    if (state == MEMORY_TAINTED) {
        const struct spill *spill = find_spill(guest->check, address);
        if (spill != NULL)
            return spill->origin;
        if (junk_owner(address) != 0)
            return (struct origin){.kind = FINDING_NEVER_SET, .reg = (uint8_t)junk_owner(address)};
        origin.kind = FINDING_SAVED_JUNK;
    } else if (is_heap(guest, address)) {
        origin.kind =
            state == MEMORY_UNWRITTEN ? FINDING_UNWRITTEN_HEAP : FINDING_READ_OUTSIDE_BLOCK;
    } else if (state == MEMORY_UNWRITTEN || is_callers_frame(guest, address)) {
        origin.kind = address < guest->x[RV_SP] ? FINDING_BELOW_SP : FINDING_UNWRITTEN_STACK;
    } else {
        origin.kind = FINDING_READ_OUTSIDE_ARRAY;
    }
    return origin;
}

RV_INLINE bool is_all_written(const struct guest *guest, uint32_t address, uint32_t size)
{
    return address % 4 + size <= 4 &&
           (!is_shadowed(guest, address) || *states_at(guest->check, address) == MEMORY_WRITTEN);
}

uint32_t shadow_load(struct guest *guest, uint32_t address, uint32_t size, struct origin *origin)
{
    if (is_all_written(guest, address, size) || guest->check->allocator.function != 0)
        return 0;

    uint32_t undefined = 0;
    for (uint32_t i = 0; i < size; i++) {
        enum memory_state state = check_state(guest, address + i);
        if (state == MEMORY_WRITTEN)
            continue;
        // libc's string functions read the whole word that a string ends in.
        if (i > 0 && undefined == 0 && guest->check->in_library)
            return 0;
        if (undefined == 0)
            *origin = origin_of(guest, address + i, state);
        undefined |= 0xffU << 8 * i;
    }
    return undefined;
}

static void report_overrun(struct guest *guest, uint32_t address)
{
    enum finding_kind kind = FINDING_ARRAY_OVERRUN;
    if (is_heap(guest, address))
        kind = FINDING_HEAP_OVERRUN;
    else if (is_callers_frame(guest, address))
        kind = FINDING_CALLERS_FRAME;
    checker_report_here(guest, kind, address);
}

void shadow_store(struct guest *guest, uint32_t address, uint32_t size, uint32_t undefined,
                  const struct origin *origin)
{
    struct check *check = guest->check;
    if (address < check->lowest_store && address >= guest->stack_limit)
        check->lowest_store = address;
    if (undefined == 0 && is_all_written(guest, address, size))
        return;

    bool tainted = false;
    for (uint32_t at = address; at < address + size; at++, undefined >>= 8) {
        if (check_state(guest, at) == MEMORY_OFF_LIMITS) {
            report_overrun(guest, at);
        } else if (is_shadowed(guest, at)) {
            // A byte with any defined bit counts as written: it may hold bit-fields.
            bool junk = (undefined & 0xff) == 0xff;
            set_state(check, at, junk ? MEMORY_TAINTED : MEMORY_WRITTEN);
            tainted |= junk;
        }
    }
    if (tainted)
        remember_spill(check, address, origin);
}
