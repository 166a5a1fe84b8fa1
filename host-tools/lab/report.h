// The four forms of the result. Each writes to standard output.
#ifndef LAB_REPORT_H
#define LAB_REPORT_H

#include "lab/grade.h"

struct report_options {
    enum strictness strictness;
    bool every_case; // show all failed cases, not only the first few
};

// For a student: findings, failed cases and scores.
void report_text(const struct grade *grade, const struct report_options *options);

// Gradescope's results.json.
void report_json(const struct grade *grade, const struct report_options *options);

// A row for each struct grade.
void report_table(const GArray *grades, enum strictness strictness);
void report_csv(const GArray *grades, enum strictness strictness);

// ---- What the forms share ----

// A problem's findings and failed cases, as indented lines.
void describe_problem(GString *text, const struct grade *grade, enum problem problem,
                      const struct report_options *options);

// The text with a ? for each control character, which could steer a terminal or forge a line.
char *printable(const char *text);

static inline double points(uint32_t hundredths)
{
    return hundredths / 100.0;
}

#endif
