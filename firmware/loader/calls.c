// Follows calls and returns.
//
// A call is bound by the convention if it goes to or comes from libc, or is recursive. A local
// helper may have a private arrangement with its caller, unless LOAD_EVERY_FUNCTION is set.
#include "loader/checker.h"
#include "loader/native.h"

#include <string.h>

// Held back, so that a call at full speed can be judged even where calls are not followed.
#define LARGEST_CALL (sizeof(struct call) + 14 * sizeof(struct displaced))

// Held back for helpers and gotos: only a bound call's end can be told by sp without following it.
#define HELPER_ROOM (6 * sizeof(struct call))

static uint32_t count_bits(uint32_t set)
{
    uint32_t count = 0;
    for (; set != 0; set &= set - 1)
        count++;
    return count;
}

static struct displaced *displaced_by(struct call *call)
{
    return (struct displaced *)call - count_bits(call->changed & KEPT_REGISTERS);
}

static struct call *caller_of(const struct check *check, struct call *call)
{
    return call == check->first_call ? NULL : (struct call *)displaced_by(call) - 1;
}

static uint32_t changed_since_entry(const struct guest *guest)
{
    const uint32_t *at_entry = guest->check->at_entry;
    uint32_t changed = 0;
#pragma GCC unroll 32
    for (unsigned reg = 0; reg < 32; reg++)
        if ((KEPT_REGISTERS & BIT(reg)) && guest->x[reg] != at_entry[reg])
            changed |= BIT(reg);
    return changed;
}

// Forgets the innermost call. The registers in `restored` count as untouched by it.
static void pop(struct check *check, uint32_t restored)
{
    const struct displaced *displaced = displaced_by(check->call);
    FOR_EACH_REGISTER(reg, check->call->changed & KEPT_REGISTERS)
    {
        check->at_entry[reg] = displaced->value_at_entry;
        if (restored & BIT(reg))
            check->written_at[reg] = displaced->written_at;
        displaced++;
    }
    struct call *caller = caller_of(check, check->call);
    if (check->trespass.call == check->call)
        check->trespass.call =
            caller != NULL && check->trespass.address >= caller->sp ? caller : NULL;
    if (caller != NULL)
        check->call = caller;
}

static bool push(struct guest *guest, uint32_t callee, uint32_t flags, uint32_t held_back)
{
    struct check *check = guest->check;
    uint32_t changed = changed_since_entry(guest);
    struct displaced *displaced = (void *)(check->call + 1);
    struct call *call = (void *)(displaced + count_bits(changed));
    if ((uint32_t)(call + 1) + held_back > check->calls_end)
        return false;

    FOR_EACH_REGISTER(reg, changed)
    {
        *displaced++ = (struct displaced){check->at_entry[reg], check->written_at[reg]};
        check->at_entry[reg] = guest->x[reg];
    }
    *call = (struct call){callee, guest->x[RV_RA], guest->x[RV_SP], changed | flags};
    check->call = call;
    return true;
}

void calls_begin(struct guest *guest)
{
    struct check *check = guest->check;
    memcpy(check->at_entry, guest->x, sizeof check->at_entry);
    check->call = check->first_call;
    *check->call = (struct call){guest->pc, GUEST_RETURN_ADDRESS, guest->x[RV_SP], CALL_BOUND};
    check->unfollowed.sp = 0;
    check->trespass.call = NULL;
}

// ---- Calls ----

// The same jump again at the same sp shows that it was a goto the last time.
static void drop_gotos(struct guest *guest)
{
    struct check *check = guest->check;
    for (struct call *call = check->call; call != check->first_call && call->sp == guest->x[RV_SP];
         call = caller_of(check, call)) {
        if (call->return_address == guest->x[RV_RA]) {
            while (check->call >= call)
                pop(check, 0);
            return;
        }
    }
}

// A helper that is called again only by way of a bound call has not called itself.
static bool is_recursion(const struct guest *guest, uint32_t function)
{
    const struct check *check = guest->check;
    if (function == check->first_call->callee)
        return true;
    if (check->unfollowed.sp != 0)
        return function == check->unfollowed.callee && check->sightings.recursed;
    for (struct call *call = check->call;; call = caller_of(check, call)) {
        if (call->callee == function && call->sp > guest->x[RV_SP])
            return true;
        if (call->changed & CALL_BOUND) // as the first call is
            return false;
    }
}

static uint32_t flags_for(const struct guest *guest, uint32_t callee)
{
    struct check *check = guest->check;
    if (check->in_library)
        return CALL_BOUND | CALL_FROM_LIBRARY;
    uint32_t flags = check->undefined[RV_A7] == 0 ? CALL_MAY_HAVE_STACK_ARGUMENTS : 0;
    if ((guest->image.flags & LOAD_EVERY_FUNCTION) || !memory_is_program(guest, callee))
        return flags | CALL_BOUND;
    if (!is_recursion(guest, callee))
        return flags;
    check->sightings.recursed = true;
    bool is_plain = check->plan.is_plain && callee == check->first_call->callee;
    return CALL_BOUND | (is_plain ? CALL_PLAIN : flags);
}

// Not the deepest call so far, which may be on its way to overflow the stack.
static bool may_run_at_speed(const struct guest *guest, uint32_t flags)
{
    const struct check *check = guest->check;
    return check->steps > check->plan.steps && guest->x[RV_SP] > check->deepest_call &&
           (flags & (CALL_BOUND | CALL_FROM_LIBRARY)) == CALL_BOUND;
}

void calls_enter(struct guest *guest, uint32_t callee)
{
    struct check *check = guest->check;
    uint32_t sp = guest->x[RV_SP];
    if (sp < check->deepest_call)
        check->deepest_call = sp;
    if (check->unfollowed.sp == 0)
        drop_gotos(guest);

    uint32_t flags = flags_for(guest, callee);
    if (flags & CALL_FROM_LIBRARY) {
        check->interrupted_library = check->library;
        shadow_undefine(check, library_junk_arguments(check->library.function), FINDING_NEVER_SET,
                        0);
    }
    if (may_run_at_speed(guest, flags) && push(guest, callee, flags, 0)) {
        guest->x[RV_RA] = NATIVE_RETURN_ADDRESS;
        checker_let_run(guest, (flags & CALL_PLAIN) != 0);
    } else if (check->unfollowed.sp == 0 &&
               !push(guest, callee, flags, LARGEST_CALL + (flags & CALL_BOUND ? HELPER_ROOM : 0))) {
        check->unfollowed.callee = callee;
        check->unfollowed.sp = sp;
        check->unfollowed.return_address = guest->x[RV_RA];
    }
}

void calls_note_store(struct guest *guest, uint32_t address)
{
    struct check *check = guest->check;
    if (address < check->call->sp || check->in_library ||
        (check->call->changed & CALL_MAY_HAVE_STACK_ARGUMENTS))
        return;
    if (address >= guest->stack_top) {
        checker_report_here(guest, FINDING_CALLERS_FRAME, address);
    } else if (check->trespass.call != check->call || address > check->trespass.address) {
        check->trespass.call = check->call;
        check->trespass.pc = guest->pc;
        check->trespass.address = address;
    }
}

// ---- Returns ----

static void finish_call(struct guest *guest)
{
    struct check *check = guest->check;
    uint32_t changed = changed_since_entry(guest);
    returns_judge(guest, changed);
    if (check->call->changed & CALL_FROM_LIBRARY)
        check->library = check->interrupted_library;
    if (check->call != check->first_call)
        pop(check, ~changed);
}

bool calls_await(const struct guest *guest, uint32_t target)
{
    const struct check *check = guest->check;
    if (check->unfollowed.sp != 0 && check->unfollowed.return_address == target)
        return true;
    struct call *call = check->call;
    while (call != NULL && call->return_address != target)
        call = caller_of(check, call);
    return call != NULL;
}

bool calls_leave(struct guest *guest, uint32_t target)
{
    struct check *check = guest->check;
    if (check->unfollowed.sp != 0) {
        bool is_its_return = target == check->unfollowed.return_address;
        if (guest->x[RV_SP] < check->unfollowed.sp + (is_its_return ? 0 : 1))
            return false;
        check->unfollowed.sp = 0;
        if (is_its_return)
            return true;
    }

    struct call *call = check->call;
    bool stays_in_library =
        check->in_library && !memory_is_program(guest, target) && target != GUEST_RETURN_ADDRESS;
    while (call->return_address != target) {
        call = caller_of(check, call);
        if (call == NULL || stays_in_library)
            return false;
    }
    while (check->call != call)
        pop(check, 0);
    finish_call(guest);
    return true;
}

uint32_t calls_leave_at_speed(struct guest *guest)
{
    struct check *check = guest->check;
    uint32_t target = guest->pc == NATIVE_RETURN_ADDRESS ? check->call->return_address : guest->pc;
    if (guest->x[RV_RA] == NATIVE_RETURN_ADDRESS)
        guest->x[RV_RA] = target;

    // Where anything happened is not known.
    guest->pc = 0;
    check->in_library = false;
    check->allocator.function = 0;
    while (target == GUEST_RETURN_ADDRESS && check->call != check->first_call)
        pop(check, 0);
    FOR_EACH_REGISTER(reg, changed_since_entry(guest))
    {
        check->written_at[reg] = 0;
    }
    finish_call(guest);
    return target;
}
