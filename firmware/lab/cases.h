// The lab's cases, the same in every run. The host compiles this too, to show a failed case.
#ifndef LAB_CASES_H
#define LAB_CASES_H

#include "lab/problems.h"

#define MOST_VALUES 99U
#define LONGEST_STRING 49U

// No difference between two values of one case, or a value and the key, overflows.
struct lab_case {
    uint32_t count; // of values; for fib, n
    int32_t key, start, end;
    union {
        int32_t values[MOST_VALUES];
        char strings[2][LONGEST_STRING + 1];
        char joined[2 * LONGEST_STRING + 1];
    };
};

void case_make(struct lab_case *input, enum problem problem, unsigned index);

// Returns the result of fib or bsearch, sorts `values`, or turns `strings` into `joined`.
uint32_t case_solve(struct lab_case *input, enum problem problem);

uint32_t fibonacci(uint32_t n);

#endif
