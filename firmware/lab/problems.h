// The lab's four problems and their scores. The host compiles this too.
#ifndef LAB_PROBLEMS_H
#define LAB_PROBLEMS_H

#include <stddef.h>
#include <stdint.h>

// A problem's TEST_ flag is 1 shifted left by its number.
enum problem {
    PROBLEM_SORT,
    PROBLEM_STRCONCAT,
    PROBLEM_FIB,
    PROBLEM_BSEARCH,
    PROBLEM_COUNT
};

#define TEST_ALL ((1U << PROBLEM_COUNT) - 1)
#define CASE_COUNT 30U
#define ALL_CASES ((1U << CASE_COUNT) - 1)
#define PARTIAL_RUN_WARNING "warning: not every problem was run, so this is not the whole score"

// "sort"
const char *problem_name(enum problem problem);

// The TEST_ flags for a list such as "sort,fib" or "all", in either case; 0 if it is not one.
uint32_t problems_named(const char *list, size_t length);

// In each, a bit for each case.
struct marks {
    uint32_t right;     // the result, as far as the course looks at it
    uint32_t faultless; // and there was no fault
    uint32_t flawless;  // and no note either
};

uint32_t cases_in(uint32_t cases);

// The points for these cases of one problem, in hundredths.
uint32_t score_of(uint32_t cases);

#endif
