#include "lab/marker.h"

#include "lab/failed_case.h"
#include "lab/submission.h"
#include "link/requests.h"
#include "toolchain/loader.h"

// More would only bury the first.
constexpr unsigned MOST_FINDINGS = 20;

struct marking {
    struct marker *marker;
    const struct binary *binary; // NULL for the built-in functions
    struct grade *grade;
    uint32_t pending; // the problems that have no marks yet
    GArray *findings; // of the first of those
};

static bool connect_target(struct marker *marker, struct error *error)
{
    if (marker->device != nullptr)
        return true;
    marker->device = device_open(marker->options->target, marker->options->baud, COUNTED, error);
    if (marker->device != nullptr && firmware_open(&marker->firmware, marker->device, error))
        return true;
    marker_close(marker);
    return false;
}

void marker_close(struct marker *marker)
{
    firmware_close(&marker->firmware);
    g_clear_pointer(&marker->device, device_close);
}

static enum problem current_problem(const struct marking *marking)
{
    return (enum problem)g_bit_nth_lsf(marking->pending, -1);
}

// Of two accounts of one mistake, keeps the one that has a place, or else names a closer cause.
static void add_finding(GArray *findings, const struct finding *finding)
{
    for (unsigned i = 0; i < findings->len; i++) {
        struct finding *known = &g_array_index(findings, struct finding, i);
        if (!finding_is_same(known, finding))
            continue;
        bool is_closer = finding->kind > known->kind && finding->kind != FINDING_SAVED_JUNK;
        if (finding->pc != 0 && (known->pc == 0 || is_closer))
            *known = *finding;
        return;
    }
    if (findings->len < MOST_FINDINGS)
        g_array_append_val(findings, *finding);
}

static void finish_problem(struct marking *marking)
{
    struct problem_grade *problem = &marking->grade->problems[current_problem(marking)];
    for (unsigned i = 0; i < marking->findings->len; i++) {
        const struct finding *finding = &g_array_index(marking->findings, struct finding, i);
        g_autofree char *raw =
            finding_sentence(finding, marking->binary, &marking->marker->firmware);
        g_autofree char *sentence = g_utf8_make_valid(raw, -1);
        GPtrArray *list = finding->kind < FINDING_FIRST_NOTE ? problem->faults : problem->notes;
        if (!g_ptr_array_find_with_equal_func(list, sentence, g_str_equal, nullptr))
            g_ptr_array_add(list, g_strdup(sentence));
    }
    g_array_set_size(marking->findings, 0);
    marking->pending &= marking->pending - 1;
}

static bool take_event(struct marking *marking, struct error *error)
{
    struct device *device = marking->marker->device;
    struct lab_event event;
    union {
        struct finding finding;
        struct lab_outcome outcome;
        struct marks marks;
        uint8_t bytes[512];
    } body = {};
    if (!device_read(device, &event, sizeof event, error))
        return false;
    if (event.problem != current_problem(marking) || event.size > sizeof body)
        return fail(error, "the grader's memory is damaged");
    if (!device_read(device, &body, event.size, error))
        return false;

    struct problem_grade *problem = &marking->grade->problems[event.problem];
    if (event.kind == LAB_FINDING) {
        add_finding(marking->findings, &body.finding);
    } else if (event.kind == LAB_FAILED_CASE && event.size >= sizeof body.outcome &&
               body.outcome.index < CASE_COUNT) {
        struct failed_case failed =
            failed_case_describe(event.problem, &body.outcome, body.bytes + sizeof body.outcome,
                                 event.size - sizeof body.outcome);
        g_array_append_val(problem->failed_cases, failed);
    } else if (event.kind == LAB_MARKS) {
        problem->marks = body.marks;
        finish_problem(marking);
    } else if (event.kind == LAB_RESEND && marking->binary != nullptr) {
        loader_send_bytes(device, marking->binary);
    } else {
        return fail(error, "the grader's memory is damaged");
    }
    return true;
}

static bool load(const struct marker *marker, const struct binary *binary, struct error *error)
{
    uint32_t rest = lab_memory_size(marker->firmware.arena_size) - (binary->end - binary->start);
    struct load_options options = {LOAD_CHECKED, rest, rest};
    bool fits;
    return loader_send(marker->device, binary, &options, &fits, error) && fits;
}

static bool run_pending(struct marking *marking, struct error *error)
{
    struct device *device = marking->marker->device;
    const struct binary *binary = marking->binary;
    struct lab_request request = {.tests = marking->pending, .has_submission = binary != nullptr};
    for (unsigned problem = 0; problem < PROBLEM_COUNT && binary != nullptr; problem++)
        request.entries[problem] = submission_entry(binary, problem);
    request.comparator = binary != nullptr ? submission_comparator(binary) : 0;
    device_write_u8(device, REQUEST_LAB);
    device_write(device, &request, sizeof request);

    if (binary != nullptr && !load(marking->marker, binary, error))
        return false;
    while (marking->pending != 0)
        if (!take_event(marking, error))
            return false;
    return true;
}

// On a chip without PMP a submission can wreck the monitor. That costs it the problem in hand.
static bool run_problems(struct marking *marking, struct error *error)
{
    while (marking->pending != 0 && !run_pending(marking, error)) {
        if (marking->binary == nullptr)
            return false;
        enum problem problem = current_problem(marking);
        finish_problem(marking);
        g_ptr_array_add(marking->grade->problems[problem].faults,
                        g_strdup_printf("%s stopped the target: %s", problem_function(problem),
                                        error->message));
        marker_close(marking->marker);
        if (!connect_target(marking->marker, error))
            return false;
    }
    return true;
}

static struct binary *build(struct marker *marker, const char *path, struct grade *grade,
                            struct error *error)
{
    struct engine *engine = marker->options->compress ? device_engine(marker->device) : nullptr;
    struct binary *binary = submission_build(path, &marker->firmware, engine, grade, error);
    if (binary == nullptr)
        return nullptr;
    uint32_t room = lab_memory_size(marker->firmware.arena_size);
    bool has_gap = lab_gap_serves(binary->code_end, binary->data_start);
    uint64_t needed = (uint64_t)binary->end - binary->start + (has_gap ? 0 : LAB_LEAST_FREE);
    if (needed <= room)
        return binary;
    loader_explain_size(marker->device, needed, room, error);
    error_prefix(error, "%s: ", path);
    binary_free(binary);
    return nullptr;
}

static uint32_t problems_present(const struct binary *binary, struct grade *grade)
{
    uint32_t present = grade->tests;
    for (unsigned problem = 0; problem < PROBLEM_COUNT && binary != nullptr; problem++) {
        uint32_t entry = submission_entry(binary, problem);
        if (!grade_includes(grade, problem) || (entry != 0 && entry % 2 == 0))
            continue;
        present &= ~(1U << problem);
        g_ptr_array_add(grade->problems[problem].faults,
                        g_strconcat(problem_function(problem),
                                    entry == 0 ? " is missing: no label has that name"
                                               : " lies at an odd address: put .balign 4 before it",
                                    nullptr));
    }
    return present;
}

bool marker_grade(struct marker *marker, const char *path, struct grade *grade, struct error *error)
{
    uint32_t tests = marker->options->tests;
    grade->tests = tests != 0 ? tests : TEST_ALL;
    if (grade->refusal != nullptr)
        return true;
    if (!connect_target(marker, error))
        return false;

    struct binary *binary = path != nullptr ? build(marker, path, grade, error) : nullptr;
    if (path != nullptr && binary == nullptr) {
        grade->refusal = g_utf8_make_valid(error->message, -1);
        if (marker->options->compress)
            marker_close(marker); // the link may be what failed
        return true;
    }
    if (tests == 0 && binary != nullptr)
        grade->tests = submission_tests(binary, grade);

    g_autoptr(GArray) findings = g_array_new(false, false, sizeof(struct finding));
    struct marking marking = {marker, binary, grade, problems_present(binary, grade), findings};
    bool graded = run_problems(&marking, error);
    binary_free(binary);
    return graded;
}
