// One call of a function under test: its memory, its run, and the verdict on what it left.
#ifndef LAB_TRIAL_H
#define LAB_TRIAL_H

#include "lab/cases.h"
#include "lab/wire.h"
#include "loader/check.h"

struct span {
    uint32_t start, size;
};

// It lies in the guest's `service` bytes.
struct trial {
    struct guest *guest;
    enum problem problem;
    unsigned index;
    uint32_t entry;
    uint32_t others[PROBLEM_COUNT + 1]; // the lab's other functions, and then 0
    bool was_derailed;                  // in an earlier case, by a fault that has been named
    uint32_t fib_rate;                  // instructions allowed for each call that fib makes

    uint32_t endless_in_a_row;

    struct span inputs[2];
    uint32_t inputs_end; // of their guards
    uint32_t work;       // the calls that this case of fib makes

    bool has_returned;
    bool is_right; // as far as the course looks
    bool has_fault, has_note;
};

// ---- trial.c ----

// The part of the guest's memory that its image leaves free.
struct span trial_free_memory(const struct guest *guest);

// Runs the case from fresh memory, under the checker or on the processor alone.
void trial_run(struct trial *trial, bool checked);

// Calls a comparator, and returns the sign of its result; or NO_SIGN if it does not return.
#define NO_SIGN 2
int trial_compare(struct trial *trial, uint32_t comparator, int32_t left, int32_t right);

// ---- verdict.c ----

// After a run that returned: sets is_right, and reports what is wrong with the result and memory.
void verdict_give(struct trial *trial);

// What the function left for the host to show. False if it returned no string at all.
bool verdict_output(const struct trial *trial, struct span *output);

// ---- report.c ----

void report_event(const struct trial *trial, enum lab_event_kind kind, const void *head,
                  uint32_t head_size, struct span tail);
void report_finding(struct guest *guest, const struct finding *finding);
void report_of_function(struct trial *trial, enum finding_kind kind, uint32_t function,
                        uint32_t detail);
void report_failed_case(const struct trial *trial);

#endif
