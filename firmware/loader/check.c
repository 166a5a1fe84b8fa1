#include "loader/checker.h"
#include "loader/native.h"
#include "monitor/session.h"

#include <string.h>

// The calls in progress get at least this, and a sixteenth of what a large arena has.
#define LEAST_CALL_SPACE 384U
#define STEPS_BETWEEN_POLLS 2048U

// Code that makes no calls goes to full speed after this many times the plan's steps.
#define STEP_LIMIT_FACTOR 4U

uint32_t checker_guest_share(uint32_t room)
{
    room -= sizeof(struct check) + LEAST_CALL_SPACE;
    if (arena_is_large())
        room -= room / 16;
    return room / 5 * 4;
}

struct check *checker_create(const struct guest *guest, uint32_t start, uint32_t end)
{
    struct check *check = memory_at(start);
    memset(check, 0, sizeof *check);
    check->shadow = (uint8_t *)(check + 1);
    check->shadow_start = guest->image.code_end & ~15U;
    check->first_call = (void *)(check->shadow + (guest->memory_end - check->shadow_start) / 4);
    check->calls_end = end;
    return check;
}

void check_give_junk(struct guest *guest, uint32_t arguments)
{
    for (unsigned reg = RV_GP; reg < 32; reg++)
        if (reg - RV_A0 >= arguments)
            guest->x[reg] = FIRST_JUNK + reg * JUNK_STEP;
}

void check_begin(struct guest *guest, const struct check_plan *plan)
{
    struct check *check = guest->check;
    check->plan = *plan;
    check->mode = CHECK_STEPPING;
    check->steps = check->seen_count = check->allocator.function = check->sp_lost_at = 0;
    check->sightings = (struct check_sightings){0};
    check->in_library = check->has_empty_block = check->has_own_stack = false;
    check->deepest_call = check->lowest_store = guest->stack_top;
    memset(check->spills, 0, sizeof check->spills);
    memset(check->undefined, 0, sizeof check->undefined);
    memset(check->written_at, 0, sizeof check->written_at);

    check_give_junk(guest, plan->arguments);
    uint32_t arguments = (BIT(plan->arguments) - 1) << RV_A0;
    shadow_undefine(check, BITS(RV_GP, RV_T6) & ~arguments, FINDING_NEVER_SET, 0);

    check_mark(guest, check->shadow_start, guest->memory_end - check->shadow_start, MEMORY_WRITTEN);
    check_mark(guest, guest->stack_limit, guest->stack_top - guest->stack_limit, MEMORY_UNWRITTEN);
    check_mark(guest, guest->heap_start, guest->heap_end - guest->heap_start, MEMORY_OFF_LIMITS);
    calls_begin(guest);
    native_close_libc(guest);
}

const struct check_sightings *check_sightings(const struct guest *guest)
{
    return &guest->check->sightings;
}

void checker_report(struct guest *guest, const struct finding *finding)
{
    struct check *check = guest->check;
    if (check->sightings.derailed || check->allocator.function != 0)
        return;
    uint32_t key = (finding->pc ^ finding->function << 9) << 11 ^ finding->kind << 5 ^ finding->reg;
    for (uint32_t i = 0; i < check->seen_count && i < SEEN_COUNT; i++)
        if (check->seen[i] == key)
            return;
    check->seen[check->seen_count++ % SEEN_COUNT] = key;
    check->plan.report(guest, finding);
}

struct finding checker_finding_for(const struct guest *guest, struct origin origin)
{
    const struct check *check = guest->check;
    bool in_library = check->in_library && origin.pc == check->library.site;
    return (struct finding){.kind = origin.kind,
                            .pc = origin.pc,
                            .library = in_library ? check->library.function : 0,
                            .reg = origin.reg,
                            .detail = origin.detail};
}

static struct finding finding_here(const struct guest *guest, enum finding_kind kind,
                                   uint32_t detail)
{
    struct origin origin = {.pc = checker_place(guest), .detail = detail, .kind = (uint8_t)kind};
    return checker_finding_for(guest, origin);
}

void checker_report_here(struct guest *guest, enum finding_kind kind, uint32_t detail)
{
    struct finding finding = finding_here(guest, kind, detail);
    checker_report(guest, &finding);
}

void checker_depends_on(struct guest *guest, unsigned reg)
{
    if (guest->check->undefined[reg] == 0)
        return;
    struct finding finding = checker_finding_for(guest, shadow_pick_up(guest, reg));
    checker_report(guest, &finding);
}

bool checker_crash(struct guest *guest, enum finding_kind kind, uint32_t detail)
{
    guest->crash = finding_here(guest, kind, detail);
    return false;
}

static void mark_written(struct guest *guest, uint32_t start, uint32_t end)
{
    check_mark(guest, start, end - start, MEMORY_WRITTEN);
}

void checker_let_run(struct guest *guest, bool is_plain_call)
{
    struct check *check = guest->check;
    check->mode = CHECK_AT_SPEED;
    if (is_plain_call) {
        for (unsigned reg = RV_A0; reg < RV_A0 + check->plan.arguments; reg++)
            checker_depends_on(guest, reg);
        check->undefined[RV_A0] = 0;
        mark_written(guest, check->shadow_start, guest->stack_limit);
        mark_written(guest, guest->stack_top + GUEST_CALLERS_FRAME, guest->memory_end);
    } else {
        memset(check->undefined, 0, sizeof check->undefined);
        mark_written(guest, check->shadow_start, guest->memory_end);
    }
}

static bool step_a_while(struct guest *guest, enum guest_stop *stop)
{
    struct check *check = guest->check;
    uint32_t before = check->steps;
    bool going = step_many(guest, STEPS_BETWEEN_POLLS, stop);
    if (going && check->steps - before == STEPS_BETWEEN_POLLS)
        session_poll();
    if (guest->budget == GUEST_NO_BUDGET)
        return going;

    uint32_t spent = check->steps - before;
    if (going && spent >= guest->budget) {
        *stop = GUEST_CRASHED;
        return checker_crash(guest, FINDING_ENDLESS, guest->full_budget);
    }
    guest->budget -= spent < guest->budget ? spent : 0;
    return going;
}

enum guest_stop checker_resume(struct guest *guest)
{
    struct check *check = guest->check;
    enum guest_stop stop = GUEST_RETURNED;
    uint32_t lowest_sp = guest->x[RV_SP];
    while (guest->pc != GUEST_RETURN_ADDRESS) {
        // A stack that is still growing is stepped through, so that an overflow harms nothing.
        if (guest->x[RV_SP] < lowest_sp)
            lowest_sp = guest->x[RV_SP];
        else if (check->mode == CHECK_STEPPING &&
                 check->steps / STEP_LIMIT_FACTOR > check->plan.steps)
            checker_let_run(guest, false);
        if (check->mode == CHECK_STEPPING) {
            if (!step_a_while(guest, &stop))
                return stop;
            continue;
        }
        stop = native_resume(guest);
        if (stop != GUEST_RETURNED)
            return stop;
        check->mode = CHECK_STEPPING;
        guest->pc = calls_leave_at_speed(guest);
    }
    return GUEST_RETURNED;
}

// ---- What ecalls say ----

static bool is_stepping(const struct guest *guest)
{
    return guest->check != NULL && guest->check->mode == CHECK_STEPPING;
}

void check_ecall_uses(struct guest *guest, unsigned reg)
{
    if (is_stepping(guest))
        checker_depends_on(guest, reg);
}

void check_ecall_sets(struct guest *guest, unsigned reg)
{
    if (is_stepping(guest))
        guest->check->undefined[reg] = 0;
}

void check_ecall_reads(struct guest *guest, uint32_t address, uint32_t size)
{
    for (uint32_t i = 0; i < size && is_stepping(guest); i++) {
        struct origin origin;
        if (shadow_load(guest, address + i, 1, &origin) != 0) {
            struct finding finding = checker_finding_for(guest, origin);
            checker_report(guest, &finding);
            return;
        }
    }
}

void check_ecall_writes(struct guest *guest, uint32_t address, uint32_t size)
{
    for (uint32_t i = 0; i < size && is_stepping(guest); i++)
        shadow_store(guest, address + i, 1, 0, NULL);
}

void check_copy(struct guest *guest, uint32_t to, uint32_t from, uint32_t size)
{
    for (uint32_t i = 0; i < size && is_stepping(guest); i++) {
        bool written = check_state(guest, from + i) == MEMORY_WRITTEN;
        check_mark(guest, to + i, 1, written ? MEMORY_WRITTEN : MEMORY_UNWRITTEN);
    }
}
