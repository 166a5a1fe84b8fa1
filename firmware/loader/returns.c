// The calling convention, as it applies when the innermost call returns.
#include "loader/checker.h"

static void report_not_restored(struct guest *guest, unsigned reg)
{
    struct check *check = guest->check;
    struct finding finding = {.kind = FINDING_NOT_RESTORED,
                              .pc = check->written_at[reg],
                              .function = check->call->callee,
                              .reg = reg};
    if (finding.pc != 0 && rv_opcode(memory_fetch(finding.pc).word) == RV_LOAD) {
        if (rv_rs1(memory_fetch(finding.pc).word) == RV_SP)
            finding.kind = FINDING_WRONG_SLOT;
        // Small numbers are often equal by chance, so the other register must be wrong as well.
        FOR_EACH_REGISTER(other, KEPT_REGISTERS)
        {
            if (guest->x[reg] == check->at_entry[other] &&
                guest->x[other] != check->at_entry[other]) {
                finding.kind = FINDING_SWAPPED;
                finding.detail = other;
            }
        }
        if (shadow_came_from_unwritten_stack(check, reg))
            finding.kind = FINDING_RESTORED_UNWRITTEN;
    }
    checker_report(guest, &finding);
}

// What the function owes its caller.
static void judge_callee(struct guest *guest, uint32_t changed)
{
    struct check *check = guest->check;
    const struct call *call = check->call;
    if (check->trespass.call == call) {
        checker_report(guest, &(struct finding){.kind = FINDING_CALLERS_FRAME,
                                                .pc = check->trespass.pc,
                                                .detail = check->trespass.address});
    }
    if (guest->x[RV_SP] != call->sp) {
        checker_report(guest, &(struct finding){.kind = FINDING_SP_NOT_RESTORED,
                                                .pc = checker_place(guest),
                                                .function = call->callee,
                                                .reg = RV_SP,
                                                .detail = guest->x[RV_SP] - call->sp});
    }
    FOR_EACH_REGISTER(reg, changed)
    {
        report_not_restored(guest, reg);
    }
    if (guest->x[RV_SP] != call->sp || (changed != 0 && (call->changed & CALL_FROM_LIBRARY)))
        check->sightings.derailed = true;
    if (check->plan.has_result && (call == check->first_call || (call->changed & CALL_PLAIN)))
        checker_depends_on(guest, RV_A0);
}

static void judge_caller(struct guest *guest)
{
    const struct call *call = guest->check->call;
    if (call->sp % GUEST_STACK_ALIGNMENT != 0 && !(call->changed & CALL_FROM_LIBRARY)) {
        checker_report(guest, &(struct finding){.kind = FINDING_SP_UNALIGNED,
                                                .pc = call->return_address - 2,
                                                .reg = RV_SP});
    }
}

static void forget_dead_stack(struct guest *guest)
{
    struct check *check = guest->check;
    uint32_t start = check->lowest_store;
    uint32_t end = check->call->sp < guest->x[RV_SP] ? check->call->sp : guest->x[RV_SP];
    if (start < guest->stack_limit)
        start = guest->stack_limit;
    if (start < end && end <= guest->stack_top) {
        check_mark(guest, start, end - start, MEMORY_UNWRITTEN);
        check->lowest_store = end;
    }
}

void returns_judge(struct guest *guest, uint32_t changed)
{
    struct check *check = guest->check;
    const struct call *call = check->call;
    bool is_bound = (call->changed & CALL_BOUND) != 0;
    if (is_bound) {
        judge_callee(guest, changed);
        judge_caller(guest);
    }

    // What the caller may no longer count on. A helper that ends in libc has called libc.
    uint32_t junk = BIT(RV_RA);
    if (is_bound || check->in_library) {
        junk |= SCRATCH_REGISTERS | (call->changed & CALL_PLAIN ? BIT(RV_A1) : 0) |
                (check->in_library ? library_junk_results(check->library.function) : 0);
        forget_dead_stack(guest);
    }
    shadow_undefine(check, junk, FINDING_CLOBBERED, call->return_address - 2);
}
