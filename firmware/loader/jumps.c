// Jumps and taken branches: which are calls and returns, and when the guest is inside libc.
#include "loader/checker.h"

// pc is about to go to `target`.
static bool transfer(struct guest *guest, uint32_t target, bool is_return)
{
    struct check *check = guest->check;
    bool to_library = !memory_is_program(guest, target);
    if (to_library && target != GUEST_RETURN_ADDRESS) {
        if (!memory_can_run(guest, target))
            return checker_crash(guest, FINDING_BAD_JUMP, target);
        if (!check->in_library && !is_return)
            check->library = (struct excursion){target, guest->pc};
        else if (guest->pc == check->library.function + 4 && memory_is_own(guest, guest->pc, 4))
            check->library.function = target; // that was its veneer
    }
    check->in_library = to_library;
    return true;
}

bool jumps_branch(struct guest *guest, uint32_t target)
{
    struct check *check = guest->check;
    if (check->in_library)
        return true;
    if (target == check->first_call->callee || target == check->call->callee)
        check->sightings.recursed = true;
    return transfer(guest, target, false);
}

// A return through the ra that an earlier call left there. Not inlined, so that its structures are
// off the monitor's small stack while a return is judged.
[[gnu::noinline]] static bool has_lost_ra(struct guest *guest, unsigned reg)
{
    if (guest->check->undefined[reg] == 0)
        return false;
    struct origin origin = guest->check->origins[reg];
    if (origin.kind != FINDING_CLOBBERED || origin.reg != RV_RA)
        return false;
    origin.kind = FINDING_RA_LOST;
    origin.pc = checker_place(guest);
    guest->crash = checker_finding_for(guest, origin);
    return true;
}

static bool may_return_to(const struct guest *guest, uint32_t target)
{
    if (memory_is_data(guest, target))
        return guest->check->unfollowed.sp != 0 || calls_await(guest, target);
    return target == GUEST_RETURN_ADDRESS || memory_can_run(guest, target);
}

static bool jump_through(struct guest *guest, unsigned reg, uint32_t target)
{
    struct check *check = guest->check;
    if (has_lost_ra(guest, reg))
        return false;
    if (reg == RV_RA && !may_return_to(guest, target)) {
        if (shadow_came_from_unwritten_stack(check, reg))
            checker_depends_on(guest, reg);
        checker_crash(guest, FINDING_BAD_RETURN, target);
        if (check->written_at[RV_RA] != 0)
            guest->crash.pc = check->written_at[RV_RA];
        return false;
    }
    checker_depends_on(guest, reg);
    if (calls_leave(guest, target))
        return transfer(guest, target, true);
    return check->in_library ? transfer(guest, target, false) : jumps_branch(guest, target);
}

bool jumps_jump(struct guest *guest, uint32_t word, uint32_t *next)
{
    struct check *check = guest->check;
    unsigned base = rv_opcode(word) == RV_JALR ? rv_rs1(word) : RV_ZERO;
    uint32_t link = *next;
    *next = rv_opcode(word) == RV_JALR ? (guest->x[base] + (uint32_t)rv_imm_i(word)) & ~1U
                                       : guest->pc + (uint32_t)rv_imm_j(word);

    // `jalr ra` links in ra like a call, but students also return with it.
    bool is_call = rv_rd(word) == RV_RA &&
                   !(base == RV_RA && rv_imm_i(word) == 0 && calls_await(guest, *next));
    if (is_call) {
        checker_depends_on(guest, base);
        checker_set_register(guest, RV_RA, link, 0);
    }
    if (check->in_library || !memory_is_program(guest, *next))
        library_follow_jump(guest, *next);
    if (is_call) {
        if (!check->in_library || memory_is_program(guest, *next))
            calls_enter(guest, *next);
        return transfer(guest, *next, false);
    }
    bool went = rv_opcode(word) == RV_JALR ? jump_through(guest, base, *next)
                : check->in_library        ? transfer(guest, *next, false)
                                           : jumps_branch(guest, *next);
    if (went && rv_rd(word) == RV_RA)
        guest->x[RV_RA] = link; // the return has left it undefined
    else if (went)
        checker_set_register(guest, rv_rd(word), link, 0);
    return went;
}
