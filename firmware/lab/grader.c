#include "lab/grader.h"

#include "loader/memory.h"

// fib's budget follows its own cost on the cases before, so that a slow solution has all it needs
// and one that never returns is soon stopped.
#define LEAST_FIB_RATE 48U
#define MOST_FIB_RATE 1000U
#define FIB_RATE_MARGIN 2U
#define LEAST_MEASURED_WORK 100U

struct grading {
    struct trial *trial;
    struct marks marks;
    struct check_sightings sightings; // of all the cases together
    bool has_returned;
    uint32_t pristine; // the image's checksum
};

// FNV-1a, a word at a time.
static uint32_t hash_words(uint32_t hash, uint32_t start, uint32_t end)
{
    for (; start < end; start += 4)
        hash = (hash ^ *(uint32_t *)memory_at(start)) * 0x01000193U + (hash >> 16);
    return hash;
}

static uint32_t image_checksum(const struct guest *guest)
{
    const struct load_request *image = &guest->image;
    return hash_words(hash_words(0, (uint32_t)arena_start, image->code_end), image->data_start,
                      image->image_end);
}

static void repair_image(const struct grading *grading)
{
    struct guest *guest = grading->trial->guest;
    if (image_checksum(guest) == grading->pristine)
        return;
    report_event(grading->trial, LAB_RESEND, guest, 0, (struct span){0});
    guest_receive_bytes(guest);
}

static void follow_fib_rate(struct trial *trial)
{
    if (trial->work < LEAST_MEASURED_WORK)
        return;
    uint32_t spent = trial->guest->full_budget - trial->guest->budget;
    uint32_t rate = spent / trial->work * FIB_RATE_MARGIN;
    if (rate > trial->fib_rate)
        trial->fib_rate = rate < MOST_FIB_RATE ? rate : MOST_FIB_RATE;
}

static void grade_case(struct grading *grading)
{
    struct trial *trial = grading->trial;
    trial->has_fault = trial->has_note = false;
    trial_run(trial, true);

    const struct check_sightings *sightings = check_sightings(trial->guest);
    grading->sightings.recursed |= sightings->recursed;
    if (sightings->comparator != 0)
        grading->sightings.comparator = sightings->comparator;
    trial->was_derailed |= sightings->derailed ||
                           (!trial->has_returned && trial->guest->crash.kind == FINDING_RA_LOST);
    bool is_endless = !trial->has_returned && trial->guest->crash.kind == FINDING_ENDLESS;
    trial->endless_in_a_row = is_endless ? trial->endless_in_a_row + 1 : 0;
    grading->has_returned |= trial->has_returned;
    if (trial->is_right)
        follow_fib_rate(trial);

    // The checker only interprets, so the processor has the last word. It is spared faulty code,
    // which a chip without PMP has no defence against.
    if (!trial->has_fault && !trial->guest->ran_natively)
        trial_run(trial, false);

    bool is_faultless = trial->is_right && !trial->has_fault;
    grading->marks.right |= (uint32_t)trial->is_right << trial->index;
    grading->marks.faultless |= (uint32_t)is_faultless << trial->index;
    grading->marks.flawless |= (uint32_t)(is_faultless && !trial->has_note) << trial->index;
    if (!is_faultless) {
        report_failed_case(trial);
        repair_image(grading);
    }
}

// A comparator may as well sort downward, so its signs are held against its own for 1 and 2.
static void probe_comparator(struct trial *trial, uint32_t comparator)
{
    int below = trial_compare(trial, comparator, 1, 2);
    int above = trial_compare(trial, comparator, 2, 1);
    if (below == NO_SIGN || above == NO_SIGN)
        return;
    if (trial_compare(trial, comparator, 5, 5) != 0)
        report_of_function(trial, FINDING_CMP_NEVER_ZERO, comparator, 0);
    // One that compares without sign is simply wrong, and the cases have shown that.
    if (trial_compare(trial, comparator, -1, 1) == below &&
        (trial_compare(trial, comparator, INT32_MIN, 1) != below ||
         trial_compare(trial, comparator, INT32_MAX, -2) != above))
        report_of_function(trial, FINDING_CMP_OVERFLOWS, comparator, 0);
}

// These notes are about the whole function, so they count against every case.
static void note_method(struct grading *grading)
{
    struct trial *trial = grading->trial;
    trial->has_note = false;
    if (trial->problem == PROBLEM_SORT && grading->sightings.comparator != 0)
        probe_comparator(trial, grading->sightings.comparator);
    else if (trial->problem == PROBLEM_SORT)
        report_of_function(trial, FINDING_NO_QSORT, trial->entry, 0);
    else if (trial->problem != PROBLEM_STRCONCAT && !grading->sightings.recursed)
        report_of_function(trial, FINDING_NOT_RECURSIVE, trial->entry, 0);
    if (trial->has_note)
        grading->marks.flawless = 0;
}

static void list_others(struct trial *trial, const struct lab_request *request)
{
    uint32_t *next = trial->others;
    for (unsigned problem = 0; problem < PROBLEM_COUNT; problem++) {
        uint32_t other =
            problem == trial->problem ? request->comparator : request->entries[problem];
        if (other != 0 && other != trial->entry)
            *next++ = other;
    }
}

struct marks grader_grade(struct guest *guest, const struct lab_request *request,
                          enum problem problem)
{
    struct trial *trial = guest->service;
    *trial = (struct trial){.guest = guest,
                            .problem = problem,
                            .entry = request->entries[problem],
                            .fib_rate = LEAST_FIB_RATE};
    list_others(trial, request);
    struct grading grading = {.trial = trial, .pristine = image_checksum(guest)};
    for (; trial->index < CASE_COUNT; trial->index++)
        grade_case(&grading);
    if (grading.has_returned)
        note_method(&grading);
    repair_image(&grading);
    report_event(trial, LAB_MARKS, &grading.marks, sizeof grading.marks, (struct span){0});
    return grading.marks;
}
