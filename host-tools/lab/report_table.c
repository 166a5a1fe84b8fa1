#include "lab/report.h"

#include <stdio.h>

enum column {
    COLUMN_PATH,
    COLUMN_LOGIN_NAME,
    COLUMN_FIRST_PROBLEM,
    COLUMN_RESULTS_ONLY = COLUMN_FIRST_PROBLEM + PROBLEM_COUNT,
    COLUMN_SCORE,
    COLUMN_REASON,
    COLUMN_COUNT
};

static bool is_number(unsigned column)
{
    return column >= COLUMN_FIRST_PROBLEM && column <= COLUMN_SCORE;
}

// The first line that is an error: a warning may come before it.
static char *first_error(const char *messages)
{
    g_auto(GStrv) lines = g_strsplit(messages, "\n", 0);
    for (char **line = lines; *line != nullptr; line++)
        if (strcasestr(*line, "error: ") != nullptr)
            return g_strdup(*line);
    return g_strdup(lines[0]);
}

// The first finding of each problem that lost points.
static char *reason_for_loss(const struct grade *grade, enum strictness strictness)
{
    if (grade->refusal != nullptr)
        return first_error(grade->refusal);
    GString *reason = g_string_new("");
    for (unsigned problem = 0; problem < PROBLEM_COUNT; problem++) {
        const struct problem_grade *result = &grade->problems[problem];
        const GPtrArray *findings = result->faults->len > 0 ? result->faults : result->notes;
        if (grade_passes(grade, problem, strictness) != ALL_CASES && findings->len > 0)
            g_string_append_printf(reason, "%s%s", reason->len > 0 ? "; " : "",
                                   (char *)findings->pdata[0]);
    }
    return g_string_free(reason, false);
}

static void add_score(GPtrArray *cells, uint32_t hundredths)
{
    g_ptr_array_add(cells, g_strdup_printf("%.2f", points(hundredths)));
}

// The headings and then each row, COLUMN_COUNT cells at a time.
static GPtrArray *make_cells(const GArray *grades, enum strictness strictness)
{
    GPtrArray *cells = g_ptr_array_new_with_free_func(g_free);
    const char *headings[COLUMN_COUNT] = {
        "path", "login_name", [COLUMN_RESULTS_ONLY] = "results_only", "score", "reason"};
    for (unsigned i = 0; i < COLUMN_COUNT; i++)
        g_ptr_array_add(cells,
                        g_strdup(headings[i] != nullptr ? headings[i]
                                                        : problem_name(i - COLUMN_FIRST_PROBLEM)));

    for (unsigned i = 0; i < grades->len; i++) {
        const struct grade *grade = &g_array_index(grades, struct grade, i);
        g_autofree char *reason = reason_for_loss(grade, strictness);
        g_ptr_array_add(cells, printable(grade->path));
        g_ptr_array_add(cells, printable(grade->login_name));
        for (unsigned problem = 0; problem < PROBLEM_COUNT; problem++) {
            if (grade_includes(grade, problem))
                add_score(cells, score_of(grade_passes(grade, problem, strictness)));
            else
                g_ptr_array_add(cells, g_strdup(""));
        }
        add_score(cells, grade_total(grade, COUNT_RESULTS));
        add_score(cells, grade_total(grade, strictness));
        g_ptr_array_add(cells, printable(reason));
    }
    return cells;
}

void report_table(const GArray *grades, enum strictness strictness)
{
    g_autoptr(GPtrArray) cells = make_cells(grades, strictness);
    long widths[COLUMN_COUNT] = {};
    for (unsigned i = 0; i < cells->len; i++)
        widths[i % COLUMN_COUNT] =
            MAX(widths[i % COLUMN_COUNT], g_utf8_strlen(cells->pdata[i], -1));

    for (unsigned row = 0; row < cells->len; row += COLUMN_COUNT) {
        g_autoptr(GString) line = g_string_new("");
        for (unsigned column = 0; column < COLUMN_COUNT; column++) {
            const char *cell = cells->pdata[row + column];
            int padding = (int)(widths[column] - g_utf8_strlen(cell, -1));
            g_string_append_printf(line, "%*s%s%*s  ", is_number(column) ? padding : 0, "", cell,
                                   is_number(column) ? 0 : padding, "");
        }
        puts(g_strchomp(line->str));
    }
}

// An apostrophe keeps a spreadsheet from taking text for a formula. One that parts its columns by
// semicolons starts a cell after each of those too.
static void print_csv_cell(const char *cell, const GRegex *formula)
{
    g_autofree char *inert = g_regex_replace(formula, cell, -1, 0, "\\1'", 0, nullptr);
    g_autoptr(GString) quoted = g_string_new(inert);
    g_string_replace(quoted, "\"", "\"\"", 0);
    printf(strpbrk(inert, "\",;") != nullptr ? "\"%s\"" : "%s", quoted->str);
}

void report_csv(const GArray *grades, enum strictness strictness)
{
    g_autoptr(GPtrArray) cells = make_cells(grades, strictness);
    g_autoptr(GRegex) formula = g_regex_new("(^|;)(?=[\\s\"]*[-=+@])", 0, 0, nullptr);
    for (unsigned i = 0; i < cells->len; i++) {
        print_csv_cell(cells->pdata[i], formula);
        putchar(i % COLUMN_COUNT == COLUMN_REASON ? '\n' : ',');
    }
}
