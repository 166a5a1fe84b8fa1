#include "lab/failed_case.h"

#include "lab/cases.h"

static char *show_array(const void *values, size_t count)
{
    GString *text = g_string_new("{");
    for (size_t i = 0; i < count; i++) {
        int32_t value;
        memcpy(&value, (const char *)values + i * sizeof value, sizeof value);
        g_string_append_printf(text, "%s%d", i > 0 ? ", " : "", value);
    }
    return g_string_free(g_string_append_c(text, '}'), false);
}

static char *show_string(const char *bytes, size_t size)
{
    g_autofree char *text = g_strndup(bytes, size);
    g_autofree char *escaped = g_strescape(text, nullptr);
    return g_strdup_printf("\"%s\"", escaped);
}

static char *show_call(enum problem problem, const struct lab_case *input)
{
    const char *function = problem_function(problem);
    if (problem == PROBLEM_FIB)
        return g_strdup_printf("%s(%u)", function, input->count);
    if (problem == PROBLEM_STRCONCAT) {
        g_autofree char *a = show_string(input->strings[0], LONGEST_STRING);
        g_autofree char *b = show_string(input->strings[1], LONGEST_STRING);
        return g_strdup_printf("%s(%s, %s)", function, a, b);
    }
    g_autofree char *array = show_array(input->values, input->count);
    if (problem == PROBLEM_SORT)
        return g_strdup_printf("%s(%s, %u)", function, array, input->count);
    return g_strdup_printf("%s(%s, %d, %d, %d)", function, array, input->key, input->start,
                           input->end);
}

static char *show_result(enum problem problem, uint32_t result, const void *output, size_t size)
{
    if (problem == PROBLEM_SORT)
        return show_array(output, size / sizeof(int32_t));
    if (problem == PROBLEM_STRCONCAT)
        return show_string(output, size);
    return problem == PROBLEM_FIB ? g_strdup_printf("%u", result)
                                  : g_strdup_printf("%d", (int32_t)result);
}

static char *show_actual(enum problem problem, const struct lab_outcome *outcome,
                         const uint8_t *output, size_t size)
{
    if (!outcome->has_returned)
        return g_strdup("nothing: it did not return");
    if (outcome->is_readable)
        return show_result(problem, outcome->result, output, size);
    return outcome->result == 0 ? g_strdup("NULL")
                                : g_strdup_printf("0x%08x, which is no string", outcome->result);
}

struct failed_case failed_case_describe(enum problem problem, const struct lab_outcome *outcome,
                                        const uint8_t *output, size_t size)
{
    struct lab_case input;
    case_make(&input, problem, outcome->index);
    struct failed_case failed = {.number = outcome->index + 1,
                                 .input = show_call(problem, &input),
                                 .actual = show_actual(problem, outcome, output, size)};
    uint32_t result = case_solve(&input, problem);
    failed.expected =
        show_result(problem, result, input.values,
                    problem == PROBLEM_SORT ? input.count * sizeof(int32_t) : sizeof input.joined);
    return failed;
}
