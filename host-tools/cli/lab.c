#include "cli/commands.h"
#include "cli/options.h"
#include "lab/class.h"
#include "lab/report.h"

#include <stdio.h>

static const char help[] =
    "usage: halfword lab [options] [FILE.S | FOLDER ...]\n"
    "Grades the lab's assembly functions on the target, and checks the calling convention.\n"
    "Several files or a folder give a table. With none, it grades the built-in functions.\n\n"
    "  --tests LIST        run only some of sort,strconcat,fib,bsearch\n"
    "  --strict            notes lose points too\n"
    "  --results-only      only wrong results lose points\n"
    "  --verbose           show every failed case, not only three of each problem\n"
    "  --csv               write the table as CSV\n"
    "  --json              write Gradescope's results.json for one submission\n"
    "  --compress          have the target compress each submission first\n"
    "  --on TARGET         where to run; the default is qemu\n" TARGET_HELP
    "\nexample: halfword lab --tests fib lab.S\n";

enum {
    OPTION_TESTS = OPTION_OWN,
    OPTION_STRICT,
    OPTION_RESULTS_ONLY,
    OPTION_VERBOSE,
    OPTION_CSV,
    OPTION_JSON,
    OPTION_COMPRESS
};

static const struct option options[] = {HELP_OPTION,
                                        TARGET_OPTIONS,
                                        {"tests", required_argument, nullptr, OPTION_TESTS},
                                        {"strict", no_argument, nullptr, OPTION_STRICT},
                                        {"results-only", no_argument, nullptr, OPTION_RESULTS_ONLY},
                                        {"verbose", no_argument, nullptr, OPTION_VERBOSE},
                                        {"csv", no_argument, nullptr, OPTION_CSV},
                                        {"json", no_argument, nullptr, OPTION_JSON},
                                        {"compress", no_argument, nullptr, OPTION_COMPRESS},
                                        {}};

enum form {
    FORM_TEXT,
    FORM_TABLE,
    FORM_CSV,
    FORM_JSON
};

struct wishes {
    struct lab_options lab;
    struct report_options report;
    enum form form;
};

static void set_strictness(const struct command_line *line, struct wishes *wishes,
                           enum strictness strictness)
{
    if (wishes->report.strictness != COUNT_FAULTS && wishes->report.strictness != strictness)
        usage_error(line, "--strict and --results-only exclude each other");
    wishes->report.strictness = strictness;
}

static void set_form(const struct command_line *line, struct wishes *wishes, enum form form)
{
    if (wishes->form != FORM_TEXT && wishes->form != form)
        usage_error(line, "--json and --csv exclude each other");
    wishes->form = form;
}

static struct wishes read_options(struct command_line *line)
{
    struct wishes wishes = {.report.strictness = COUNT_FAULTS};
    for (int option; (option = next_option(line)) != -1;) {
        if (option == OPTION_TESTS) {
            uint32_t tests = problems_named(optarg, strlen(optarg));
            if (tests == 0)
                usage_error(line,
                            "--tests takes a list of sort, strconcat, fib and bsearch, not '%s'",
                            optarg);
            wishes.lab.tests |= tests;
        } else if (option == OPTION_STRICT || option == OPTION_RESULTS_ONLY) {
            set_strictness(line, &wishes, option == OPTION_STRICT ? COUNT_NOTES : COUNT_RESULTS);
        } else if (option == OPTION_CSV || option == OPTION_JSON) {
            set_form(line, &wishes, option == OPTION_CSV ? FORM_CSV : FORM_JSON);
        } else {
            wishes.report.every_case |= option == OPTION_VERBOSE;
            wishes.lab.compress |= option == OPTION_COMPRESS;
        }
    }
    if (strcmp(line->on, "host") == 0)
        usage_error(line, "the lab runs on a target, not --on host");
    if (wishes.lab.compress && optind == line->argc)
        usage_error(line, "--compress needs a submission: the built-in functions are compressed");
    wishes.lab.target = line->on;
    wishes.lab.baud = line->baud;
    return wishes;
}

static void gather(const struct command_line *line, struct wishes *wishes, struct class *class)
{
    bool has_folder = false;
    for (int i = optind; i < line->argc; i++) {
        if (g_file_test(line->argv[i], G_FILE_TEST_IS_DIR)) {
            class_add_folder(class, line->argv[i]);
            has_folder = true;
        } else {
            class_add_file(class, line->argv[i]);
        }
    }
    if (optind == line->argc)
        class_add_file(class, nullptr);

    if (wishes->form == FORM_JSON && class->paths->len > 1)
        usage_error(line, "--json takes one submission, and there are %u", class->paths->len);
    if (wishes->form == FORM_TEXT && (has_folder || class->paths->len > 1))
        wishes->form = FORM_TABLE;
    // Students forget to reset their word `test`.
    if (wishes->form != FORM_TEXT && wishes->lab.tests == 0)
        wishes->lab.tests = TEST_ALL;
}

static int report(const GArray *grades, const struct wishes *wishes)
{
    const struct grade *first = &g_array_index(grades, struct grade, 0);
    enum strictness strictness = wishes->report.strictness;
    if (wishes->form == FORM_TEXT)
        report_text(first, &wishes->report);
    else if (wishes->form == FORM_JSON)
        report_json(first, &wishes->report);
    else if (wishes->form == FORM_CSV)
        report_csv(grades, strictness);
    else
        report_table(grades, strictness);

    if (first->tests != TEST_ALL && fflush(stdout) == 0)
        fputs(PARTIAL_RUN_WARNING "\n", stderr);
    for (unsigned i = 0; i < grades->len; i++)
        if (!grade_is_full(&first[i], strictness))
            return EXIT_FAILED;
    return EXIT_DONE;
}

int lab_command(int argc, char **argv)
{
    struct command_line line = {
        .argc = argc, .argv = argv, .help = help, .options = options, .on = "qemu"};
    struct wishes wishes = read_options(&line);
    struct class class;
    class_init(&class);
    gather(&line, &wishes, &class);

    struct error error;
    bool graded = class.paths->len > 0 ? class_grade(&class, &wishes.lab, &error)
                                       : fail(&error, "%s: no .S file is there", argv[optind]);
    int status = graded ? report(class.grades, &wishes) : report_error(&error);
    class_clear(&class);
    return status;
}
