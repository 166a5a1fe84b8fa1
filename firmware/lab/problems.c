#include "lab/problems.h"

#include <stdbool.h>

#define PROBLEM_HUNDREDTHS 2500U

const char *problem_name(enum problem problem)
{
    static const char *const names[PROBLEM_COUNT] = {"sort", "strconcat", "fib", "bsearch"};
    return names[problem];
}

static bool is_word(const char *text, size_t length, const char *word)
{
    for (; length > 0; length--)
        if ((*text++ | ('a' - 'A')) != *word++)
            return false;
    return *word == '\0';
}

static uint32_t flags_named(const char *text, size_t length)
{
    for (unsigned problem = 0; problem < PROBLEM_COUNT; problem++)
        if (is_word(text, length, problem_name(problem)))
            return 1U << problem;
    return is_word(text, length, "all") ? TEST_ALL : 0;
}

uint32_t problems_named(const char *list, size_t length)
{
    uint32_t tests = 0;
    for (size_t start = 0, end = 0; end <= length; end++) {
        if (end < length && list[end] != ',' && list[end] != ' ')
            continue;
        uint32_t flags = flags_named(list + start, end - start);
        if (flags == 0 && end > start)
            return 0;
        tests |= flags;
        start = end + 1;
    }
    return tests;
}

uint32_t cases_in(uint32_t cases)
{
    return (uint32_t)__builtin_popcount(cases & ALL_CASES);
}

uint32_t score_of(uint32_t cases)
{
    return (cases_in(cases) * PROBLEM_HUNDREDTHS + CASE_COUNT / 2) / CASE_COUNT;
}
