#include "lab/report.h"

#include <stdio.h>

constexpr unsigned CASES_SHOWN = 3;

char *printable(const char *text)
{
    g_autofree char *valid = g_utf8_make_valid(text, -1);
    GString *safe = g_string_new("");
    for (const char *at = valid; *at != '\0'; at = g_utf8_next_char(at)) {
        gunichar character = g_utf8_get_char(at);
        g_string_append_unichar(safe, g_unichar_iscntrl(character) ? '?' : character);
    }
    return g_string_free(safe, false);
}

static void append_sentences(GString *text, const char *label, const GPtrArray *sentences)
{
    for (unsigned i = 0; i < sentences->len; i++) {
        g_autofree char *sentence = printable(sentences->pdata[i]);
        g_string_append_printf(text, "  %s: %s\n", label, sentence);
    }
}

static bool is_wrong(const struct failed_case *failed)
{
    return strcmp(failed->expected, failed->actual) != 0;
}

// Cases with a wrong result come first: the others show nothing that the faults do not.
static void append_cases(GString *text, const GArray *cases, unsigned limit)
{
    unsigned shown = 0;
    for (int wrong = true; wrong >= false; wrong--) {
        for (unsigned i = 0; i < cases->len && shown < limit; i++) {
            const struct failed_case *failed = &g_array_index(cases, struct failed_case, i);
            if (is_wrong(failed) != wrong)
                continue;
            shown++;
            g_string_append_printf(text, "  case %u: %s\n    expected: %s\n    actual:   %s%s\n",
                                   failed->number, failed->input, failed->expected, failed->actual,
                                   wrong ? "" : " (right, but with a fault)");
        }
    }
    if (shown < cases->len)
        g_string_append_printf(text, "  and %u more; --verbose shows every failed case\n",
                               cases->len - shown);
}

void describe_problem(GString *text, const struct grade *grade, enum problem problem,
                      const struct report_options *options)
{
    const struct problem_grade *result = &grade->problems[problem];
    append_sentences(text, "fault", result->faults);
    append_sentences(text, "note", result->notes);
    if (grade_passes(grade, problem, options->strictness) != ALL_CASES)
        append_cases(text, result->failed_cases, options->every_case ? CASE_COUNT : CASES_SHOWN);
}

static void print_scores(const struct grade *grade, enum strictness strictness)
{
    static const char *const headings[] = {"results only", "with faults", "with notes"};
    unsigned columns = MAX(strictness, COUNT_FAULTS) + 1;
    printf("\n%-10s", "problem");
    for (unsigned column = 0; column < columns; column++)
        printf("%13s", headings[column]);
    for (unsigned problem = 0; problem < PROBLEM_COUNT; problem++) {
        if (!grade_includes(grade, problem))
            continue;
        printf("\n%-10s", problem_name(problem));
        for (unsigned column = 0; column < columns; column++)
            printf("%13.2f", points(score_of(grade_passes(grade, problem, column))));
    }
    printf("\n%-10s", "total");
    for (unsigned column = 0; column < columns; column++)
        printf("%13.2f", points(grade_total(grade, column)));
    printf("\n\n");
}

static void print_problems(const struct grade *grade, const struct report_options *options)
{
    g_autofree char *path = printable(grade->path);
    g_autofree char *name = printable(grade->login_name);
    g_autofree char *puid = printable(grade->puid);
    printf("%s%s%s%s%s\n", path, *name ? ", by " : "", name, *puid ? ", PUID " : "", puid);
    for (unsigned problem = 0; problem < PROBLEM_COUNT; problem++) {
        if (!grade_includes(grade, problem))
            continue;
        g_autoptr(GString) details = g_string_new("");
        describe_problem(details, grade, problem, options);
        printf("%s: %u of %u cases passed\n%s", problem_name(problem),
               cases_in(grade_passes(grade, problem, options->strictness)), CASE_COUNT,
               details->str);
    }
}

void report_text(const struct grade *grade, const struct report_options *options)
{
    fputs(grade->warnings->str, stderr);
    if (grade->refusal != nullptr) {
        fprintf(stderr, "%s\n", grade->refusal);
    } else {
        print_problems(grade, options);
        print_scores(grade, options->strictness);
    }
    printf("score: %.2f\n", points(grade_total(grade, options->strictness)));
}
