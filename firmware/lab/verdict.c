#include "lab/trial.h"
#include "loader/memory.h"

#include <string.h>

// Enough to show a string that runs on.
#define LONGEST_OUTPUT (2 * LONGEST_STRING + 8)

// What is wrong, to be reported once the case is off the monitor's small stack.
struct verdict {
    enum finding_kind kind; // FINDING_KINDS if nothing is
    uint32_t address;
};

static const struct verdict nothing_wrong = {FINDING_KINDS, 0};

bool verdict_output(const struct trial *trial, struct span *output)
{
    *output = trial->problem == PROBLEM_SORT ? trial->inputs[0] : (struct span){0};
    if (trial->problem != PROBLEM_STRCONCAT)
        return true;
    output->start = trial->guest->x[RV_A0];
    while (guest_may_read(trial->guest, output->start, output->size + 1)) {
        if (output->size == LONGEST_OUTPUT || ((char *)memory_at(output->start))[output->size] == 0)
            return true;
        output->size++;
    }
    return false;
}

static struct verdict judge_sort(struct trial *trial, const struct lab_case *solved)
{
    const int32_t *values = memory_at(trial->inputs[0].start);
    trial->is_right = true;
    for (uint32_t i = 1; i < solved->count; i++)
        trial->is_right &= values[i - 1] <= values[i];
    if (memcmp(values, solved->values, 4 * solved->count) == 0)
        return nothing_wrong;
    return (struct verdict){trial->is_right ? FINDING_NOT_PERMUTATION : FINDING_WRONG_RESULT, 0};
}

static struct verdict judge_string(struct trial *trial, const struct lab_case *solved)
{
    const struct guest *guest = trial->guest;
    struct span text;
    trial->is_right = verdict_output(trial, &text) && text.size == strlen(solved->joined) &&
                      memcmp(memory_at(text.start), solved->joined, text.size) == 0;
    if (!guest->ran_natively && text.start == check_sightings(guest)->freed &&
        check_state(guest, text.start) == MEMORY_OFF_LIMITS)
        return (struct verdict){FINDING_RETURNS_FREED, text.start};
    if (!trial->is_right)
        return (struct verdict){FINDING_WRONG_RESULT, 0};
    if (!memory_within(text.start, text.size + 1, guest->heap_start, guest->heap_end))
        return (struct verdict){FINDING_NOT_FROM_MALLOC, text.start};
    if (guest->ran_natively)
        return nothing_wrong; // and nothing is known of its bytes
    if (text.size > 0 && check_state(guest, text.start) == MEMORY_OFF_LIMITS)
        return (struct verdict){FINDING_NOT_FROM_MALLOC, text.start};
    if (!trial->has_fault && check_state(guest, text.start + text.size) != MEMORY_WRITTEN)
        return (struct verdict){FINDING_UNTERMINATED, text.start + text.size};
    return nothing_wrong;
}

[[gnu::noinline]] static struct verdict judge_result(struct trial *trial)
{
    struct lab_case solved;
    case_make(&solved, trial->problem, trial->index);
    uint32_t expected = case_solve(&solved, trial->problem);
    if (trial->problem == PROBLEM_SORT)
        return judge_sort(trial, &solved);
    if (trial->problem == PROBLEM_STRCONCAT)
        return judge_string(trial, &solved);
    trial->is_right = trial->guest->x[RV_A0] == expected;
    return trial->is_right ? nothing_wrong : (struct verdict){FINDING_WRONG_RESULT, 0};
}

[[gnu::noinline]] static struct verdict judge_inputs(const struct trial *trial)
{
    struct lab_case input;
    case_make(&input, trial->problem, trial->index);
    for (unsigned side = 0; side < 2 && trial->problem != PROBLEM_SORT; side++) {
        const struct span *span = &trial->inputs[side];
        const char *original = side == 0 ? (char *)input.values : input.strings[1];
        for (uint32_t i = 0; i < span->size; i++)
            if (((char *)memory_at(span->start))[i] != original[i])
                return (struct verdict){FINDING_INPUT_CHANGED, span->start + i};
    }
    return nothing_wrong;
}

// The checker has seen all this, unless the function ran on the processor.
static struct verdict judge_canaries(const struct trial *trial)
{
    const struct guest *guest = trial->guest;
    for (uint32_t at = guest->stack_top; at < trial->inputs_end; at++) {
        if (*(uint8_t *)memory_at(at) == CANARY ||
            at - trial->inputs[0].start < trial->inputs[0].size ||
            at - trial->inputs[1].start < trial->inputs[1].size)
            continue;
        bool is_frame = at < guest->stack_top + GUEST_CALLERS_FRAME;
        return (struct verdict){is_frame ? FINDING_CALLERS_FRAME : FINDING_ARRAY_OVERRUN, at};
    }
    return nothing_wrong;
}

static void deliver(struct trial *trial, struct verdict verdict)
{
    if (verdict.kind != FINDING_KINDS)
        report_of_function(trial, verdict.kind, trial->entry, verdict.address);
}

void verdict_give(struct trial *trial)
{
    if (!trial->has_fault && trial->guest->ran_natively)
        deliver(trial, judge_canaries(trial));
    deliver(trial, judge_result(trial));
    deliver(trial, judge_inputs(trial));
}
