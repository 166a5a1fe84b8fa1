#include "lab/grade.h"

static void clear_failed_case(void *element)
{
    struct failed_case *failed = element;
    g_free(failed->input);
    g_free(failed->expected);
    g_free(failed->actual);
}

void grade_init(struct grade *grade, const char *path)
{
    *grade = (struct grade){.path = g_utf8_make_valid(path, -1),
                            .login_name = g_strdup(""),
                            .puid = g_strdup(""),
                            .warnings = g_string_new("")};
    for (unsigned i = 0; i < PROBLEM_COUNT; i++) {
        struct problem_grade *problem = &grade->problems[i];
        problem->faults = g_ptr_array_new_with_free_func(g_free);
        problem->notes = g_ptr_array_new_with_free_func(g_free);
        problem->failed_cases = g_array_new(false, false, sizeof(struct failed_case));
        g_array_set_clear_func(problem->failed_cases, clear_failed_case);
    }
}

void grade_clear(struct grade *grade)
{
    g_free(grade->path);
    g_free(grade->login_name);
    g_free(grade->puid);
    g_free(grade->refusal);
    g_string_free(grade->warnings, true);
    for (unsigned i = 0; i < PROBLEM_COUNT; i++) {
        g_ptr_array_unref(grade->problems[i].faults);
        g_ptr_array_unref(grade->problems[i].notes);
        g_array_unref(grade->problems[i].failed_cases);
    }
}

bool grade_includes(const struct grade *grade, enum problem problem)
{
    return (grade->tests & 1U << problem) != 0;
}

uint32_t grade_passes(const struct grade *grade, enum problem problem, enum strictness strictness)
{
    const struct marks *marks = &grade->problems[problem].marks;
    return strictness == COUNT_RESULTS  ? marks->right
           : strictness == COUNT_FAULTS ? marks->faultless
                                        : marks->flawless;
}

uint32_t grade_total(const struct grade *grade, enum strictness strictness)
{
    uint32_t total = 0;
    for (unsigned problem = 0; problem < PROBLEM_COUNT; problem++)
        total += score_of(grade_passes(grade, problem, strictness));
    return total;
}

bool grade_is_full(const struct grade *grade, enum strictness strictness)
{
    for (unsigned problem = 0; problem < PROBLEM_COUNT; problem++)
        if (grade_includes(grade, problem) && grade_passes(grade, problem, strictness) != ALL_CASES)
            return false;
    return true;
}

const char *problem_function(enum problem problem)
{
    static const char *const names[PROBLEM_COUNT] = {"asm_sort_int", "asm_strconcat", "asm_fib",
                                                     "asm_bsearch"};
    return names[problem];
}
