// What grading one submission gives.
#ifndef LAB_GRADE_H
#define LAB_GRADE_H

#include "lab/problems.h"

#include <glib.h>

enum strictness {
    COUNT_RESULTS,
    COUNT_FAULTS,
    COUNT_NOTES
};

struct failed_case {
    unsigned number; // from 1
    char *input, *expected, *actual;
};

struct problem_grade {
    struct marks marks;
    GPtrArray *faults, *notes; // sentences
    GArray *failed_cases;
};

// All its text is valid UTF-8.
struct grade {
    char *path;
    char *login_name, *puid; // "" if the submission has none
    uint32_t tests;          // the TEST_ flags of the problems that count
    char *refusal;           // why nothing could be run; or NULL
    GString *warnings;       // whole lines
    struct problem_grade problems[PROBLEM_COUNT];
};

void grade_init(struct grade *grade, const char *path);
void grade_clear(struct grade *grade);

// Has the problem a place in the report?
bool grade_includes(const struct grade *grade, enum problem problem);

// A bit for each case that passed.
uint32_t grade_passes(const struct grade *grade, enum problem problem, enum strictness strictness);

// In hundredths.
uint32_t grade_total(const struct grade *grade, enum strictness strictness);

// Whether every case that counts passed.
bool grade_is_full(const struct grade *grade, enum strictness strictness);

// "asm_sort_int"
const char *problem_function(enum problem problem);

#endif
