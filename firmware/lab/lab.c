#include "lab/lab.h"

#include "lab/grader.h"
#include "loader/memory.h"
#include "monitor/session.h"
#include "monitor/text.h"

#include <strings.h>

// From functions.S. Only guests call them.
extern const char asm_sort_int[], asm_strconcat[], asm_fib[], asm_bsearch[], lab_functions_end[];

static const struct lab_request built_in = {.entries = {(uint32_t)asm_sort_int,
                                                        (uint32_t)asm_strconcat, (uint32_t)asm_fib,
                                                        (uint32_t)asm_bsearch}};

// A guest with nothing loaded, whose program lies in flash.
static struct guest *create_built_in(void)
{
    uint32_t start = (uint32_t)arena_start;
    uint32_t end = start + lab_memory_size(arena_size());
    struct load_request image = {.flags = LOAD_CHECKED,
                                 .code_start = start,
                                 .code_end = start,
                                 .data_start = end,
                                 .data_end = end,
                                 .image_end = end};
    uint32_t room;
    struct guest *guest = guest_create(&image, sizeof(struct trial), &room);
    guest->program_start = (uint32_t)asm_sort_int;
    guest->program_end = (uint32_t)lab_functions_end;
    return guest;
}

void lab_serve(void)
{
    struct lab_request request;
    session_read(&request, sizeof request);
    struct guest *guest =
        request.has_submission ? guest_receive(sizeof(struct trial)) : create_built_in();
    if (guest == NULL)
        return;
    if (guest->check == NULL || trial_free_memory(guest).size < LAB_LEAST_FREE)
        session_abandon();
    for (unsigned problem = 0; problem < PROBLEM_COUNT; problem++)
        if (request.tests & 1U << problem)
            grader_grade(guest, request.has_submission ? &request : &built_in, problem);
    guest_release(guest);
}

// ---- The text console ----

// Where the list of problems starts, or 0 if this is another command.
static size_t list_start(const struct typed_line *line)
{
    size_t at = 0;
    while (at < line->length && line->text[at] == ' ')
        at++;
    size_t end = at + sizeof "lab" - 1;
    bool is_whole_word = end == line->length || (end < line->length && line->text[end] == ' ');
    return is_whole_word && strncasecmp(line->text + at, "lab", end - at) == 0 ? end : 0;
}

bool lab_is_command(const struct typed_line *line)
{
    return list_start(line) != 0;
}

static void print_scores(const char *name, uint32_t results_only, uint32_t with_faults)
{
    text_print("%-10s%10u.%02u%10u.%02u\n", name, (unsigned)results_only / 100,
               (unsigned)results_only % 100, (unsigned)with_faults / 100,
               (unsigned)with_faults % 100);
}

void lab_serve_console(const struct typed_line *line)
{
    size_t start = list_start(line);
    uint32_t tests = editor_line_is(line, "lab")
                         ? TEST_ALL
                         : problems_named(line->text + start, line->length - start);
    if (tests == 0) {
        text_print("error: the problems are sort, strconcat, fib and bsearch\n");
        return;
    }

    struct guest *guest = create_built_in();
    uint32_t results_only = 0;
    uint32_t with_faults = 0;
    text_print("problem    results only  with faults\n");
    for (unsigned problem = 0; problem < PROBLEM_COUNT; problem++) {
        if (!(tests & 1U << problem))
            continue;
        struct marks marks = grader_grade(guest, &built_in, problem);
        print_scores(problem_name(problem), score_of(marks.right), score_of(marks.faultless));
        results_only += score_of(marks.right);
        with_faults += score_of(marks.faultless);
    }
    guest_release(guest);
    print_scores("total", results_only, with_faults);
    if (tests != TEST_ALL)
        text_print(PARTIAL_RUN_WARNING "\n");
}
