#include "lab/trial.h"

#include "loader/memory.h"
#include "run/wire.h"

#include <errno.h>
#include <string.h>

#define GUARD_SIZE 32U
#define STRING_SLOT (LONGEST_STRING + 3 + GUARD_SIZE)

// Every case may take this many instructions, and more as its input grows.
#define LEAST_BUDGET 200000U
#define SORT_BUDGET_PER_PAIR 400U

// After so many cases in a row that never end, a function gets only the least, until one does.
#define PATIENCE 8U

// The checker follows this many steps, which is all that qsort takes.
#define LEAST_STEPS 3000U
#define SORT_STEPS_PER_VALUE 300U

struct span trial_free_memory(const struct guest *guest)
{
    const struct load_request *image = &guest->image;
    uint32_t gap_start = (image->code_end + 15) & ~15U;
    if (image->least_spare < LAB_LEAST_FREE && lab_gap_serves(image->code_end, image->data_start))
        return (struct span){gap_start, image->data_start - gap_start};
    return (struct span){image->image_end, image->least_spare};
}

// Free memory holds, upward: heap, stack, the caller's frame, and the inputs among their guards.
static uint32_t prepare_memory(struct trial *trial)
{
    static const struct {
        uint16_t input_size;
        uint16_t heap_sixteenths;
    } needs[PROBLEM_COUNT] = {[PROBLEM_SORT] = {4 * MOST_VALUES + 2 * GUARD_SIZE, 4},
                              [PROBLEM_STRCONCAT] = {2 * STRING_SLOT + GUARD_SIZE, 12},
                              [PROBLEM_FIB] = {0, 1},
                              [PROBLEM_BSEARCH] = {4 * MOST_VALUES + 2 * GUARD_SIZE, 4}};
    struct guest *guest = trial->guest;
    struct span free = trial_free_memory(guest);
    uint32_t bottom = free.start;
    uint32_t top = trial->inputs_end = free.start + free.size;
    uint32_t sp = (top - needs[trial->problem].input_size - GUEST_CALLERS_FRAME) & ~15U;

    guest->stack_limit = bottom + (sp - bottom) / 256 * 16 * needs[trial->problem].heap_sixteenths;
    guest_place_heap(guest, bottom, guest->stack_limit);
    memory_clear(bottom, sp);
    memset(memory_at(sp), CANARY, top - sp);
    memset(trial->inputs, 0, sizeof trial->inputs);
    return sp;
}

static uint32_t place_input(struct trial *trial, unsigned which, uint32_t offset, const void *bytes,
                            uint32_t size)
{
    uint32_t start = trial->guest->stack_top + GUEST_CALLERS_FRAME + GUARD_SIZE + offset;
    trial->inputs[which] = (struct span){start, size};
    memcpy(memory_at(start), bytes, size);
    return start;
}

// Not inlined, so that the case is off the monitor's small stack while the function runs.
[[gnu::noinline]] static void pass_arguments(struct trial *trial, struct check_plan *plan)
{
    struct guest *guest = trial->guest;
    uint32_t *arguments = &guest->x[RV_A0];
    struct lab_case input;
    case_make(&input, trial->problem, trial->index);

    if (trial->problem == PROBLEM_SORT) {
        arguments[0] = place_input(trial, 0, 0, input.values, 4 * input.count);
        arguments[1] = input.count;
        plan->arguments = 2;
        plan->has_result = false;
        plan->steps += SORT_STEPS_PER_VALUE * input.count;
        guest->budget += SORT_BUDGET_PER_PAIR * input.count * input.count;
    } else if (trial->problem == PROBLEM_STRCONCAT) {
        for (unsigned side = 0; side < 2; side++) {
            uint32_t offset = side * STRING_SLOT + (trial->index >> 2 * side) % 4;
            arguments[side] = place_input(trial, side, offset, input.strings[side],
                                          strlen(input.strings[side]) + 1);
        }
        plan->arguments = 2;
    } else if (trial->problem == PROBLEM_FIB) {
        arguments[0] = input.count;
        plan->arguments = 1;
        plan->is_plain = true;
        trial->work = 2 * fibonacci(input.count + 1) - 1;
        guest->budget += trial->fib_rate * trial->work;
    } else {
        arguments[0] = place_input(trial, 0, 0, input.values, 4 * input.count);
        arguments[1] = (uint32_t)input.key;
        arguments[2] = (uint32_t)input.start;
        arguments[3] = (uint32_t)input.end;
        plan->arguments = 4;
        plan->is_plain = true;
    }
    if (trial->endless_in_a_row >= PATIENCE)
        guest->budget = LEAST_BUDGET;
    guest->full_budget = guest->budget;
}

static void begin_checking(const struct trial *trial, const struct check_plan *plan)
{
    struct guest *guest = trial->guest;
    check_begin(guest, plan);
    check_mark(guest, guest->stack_top, trial->inputs_end - guest->stack_top, MEMORY_OFF_LIMITS);
    for (unsigned i = 0; i < 2; i++)
        check_mark(guest, trial->inputs[i].start, trial->inputs[i].size, MEMORY_WRITTEN);
}

// libc's system calls are ecalls. What a leftover printf writes is dropped, and the rest fail.
static bool serve_libc(struct guest *guest)
{
    uint32_t number = guest->x[RV_A0];
    if (!memory_is_flash(guest->pc, 4) || number == ECALL_LIBC_EXIT)
        return false;
    guest->x[RV_A0] = number == ECALL_LIBC_WRITE ? guest->x[RV_A3] : (uint32_t)-ENOSYS;
    guest_skip(guest);
    return true;
}

// Returns false with the reason in guest->crash.
static bool run_to_return(struct guest *guest)
{
    enum guest_stop stop = guest_resume(guest);
    while (stop == GUEST_ECALL && serve_libc(guest))
        stop = guest_resume(guest);
    if (stop == GUEST_ECALL || stop == GUEST_EBREAK)
        guest_crash(guest, stop == GUEST_ECALL ? FINDING_ECALL : FINDING_EBREAK, 0);
    return stop == GUEST_RETURNED;
}

void trial_run(struct trial *trial, bool checked)
{
    struct guest *guest = trial->guest;
    struct check_plan plan = {.report = report_finding,
                              .has_result = true,
                              .steps = LEAST_STEPS,
                              .others = trial->others};
    guest_enter(guest, trial->entry, prepare_memory(trial), LEAST_BUDGET);
    pass_arguments(trial, &plan);
    if (checked)
        begin_checking(trial, &plan);
    else
        check_give_junk(guest, plan.arguments);

    trial->is_right = false;
    trial->has_returned = run_to_return(guest);
    if (trial->has_returned) {
        verdict_give(trial);
    } else if (!check_sightings(guest)->derailed) {
        if (guest->crash.kind == FINDING_ENDLESS || guest->crash.kind == FINDING_STACK_OVERFLOW)
            guest->crash.function = trial->entry;
        report_finding(guest, &guest->crash);
    }
}

static void ignore_finding(struct guest *guest, const struct finding *finding)
{
    (void)guest, (void)finding;
}

int trial_compare(struct trial *trial, uint32_t comparator, int32_t left, int32_t right)
{
    static const struct check_plan plan = {
        .report = ignore_finding, .arguments = 2, .steps = CHECK_EVERY_STEP};
    struct guest *guest = trial->guest;
    guest_enter(guest, comparator, prepare_memory(trial), LEAST_STEPS);
    guest->x[RV_A0] = place_input(trial, 0, 0, &left, sizeof left);
    guest->x[RV_A1] = place_input(trial, 1, sizeof left, &right, sizeof right);
    begin_checking(trial, &plan);
    if (!run_to_return(guest))
        return NO_SIGN;
    int32_t result = (int32_t)guest->x[RV_A0];
    return (result > 0) - (result < 0);
}
