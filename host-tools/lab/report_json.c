#include "lab/report.h"

#include <jansson.h>
#include <stdio.h>

static json_t *problem_test(const struct grade *grade, enum problem problem,
                            const struct report_options *options)
{
    uint32_t passes = grade_passes(grade, problem, options->strictness);
    g_autoptr(GString) output = g_string_new("");
    g_string_printf(output, "%u of %u cases passed\n", cases_in(passes), CASE_COUNT);
    describe_problem(output, grade, problem, options);
    return json_pack("{ss sf sf ss ss ss}", "name", problem_name(problem), "score",
                     points(score_of(passes)), "max_score", points(score_of(ALL_CASES)), "status",
                     passes == ALL_CASES ? "passed" : "failed", "output", output->str,
                     "output_format", "text");
}

void report_json(const struct grade *grade, const struct report_options *options)
{
    json_t *tests = json_array();
    for (unsigned problem = 0; problem < PROBLEM_COUNT; problem++)
        if (grade_includes(grade, problem))
            json_array_append_new(tests, problem_test(grade, problem, options));

    double results_only = points(grade_total(grade, COUNT_RESULTS));
    double with_faults = points(grade_total(grade, COUNT_FAULTS));
    g_autoptr(GString) output = g_string_new(grade->warnings->str);
    if (grade->refusal != nullptr)
        g_string_append_printf(output, "%s\n", grade->refusal);
    else
        g_string_append_printf(output, "results only: %.2f; with faults: %.2f\n", results_only,
                               with_faults);
    if (grade->tests != TEST_ALL)
        g_string_append(output, PARTIAL_RUN_WARNING "\n");

    json_t *results = json_pack("{sf ss ss so s{ss ss sf sf}}", "score",
                                points(grade_total(grade, options->strictness)), "output",
                                output->str, "output_format", "text", "tests", tests, "extra_data",
                                "login_name", grade->login_name, "puid", grade->puid,
                                "results_only", results_only, "with_faults", with_faults);
    json_dumpf(results, stdout, JSON_INDENT(2) | JSON_REAL_PRECISION(5));
    putchar('\n');
    json_decref(results);
}
