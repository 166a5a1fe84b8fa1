#include "run/report.h"

#include "rvc/isa.h"
#include "toolchain/loader.h"

#include <stdio.h>

static const char MORE_MEMORY[] = "; --on qemu:virt has more memory";

void run_report_init(struct run_report *report, const struct binary *binary,
                     const struct firmware *firmware, const struct device_info *board)
{
    *report = (struct run_report){
        .binary = binary,
        .firmware = firmware,
        .has_small_memory = !g_str_equal(board->board, "virt"),
        .said = g_array_new(false, false, sizeof(struct finding)),
    };
}

void run_report_clear(struct run_report *report)
{
    g_array_unref(report->said);
}

// What the program has printed comes first.
static void say(const char *label, const char *text)
{
    fflush(stdout);
    fprintf(stderr, "halfword: %s: %s\n", label, text);
}

// "utils.s:20, called from main.s:7". Ecalls mostly stand in small wrappers, so the caller matters.
// After a call, ra still points into the function that made it, and names no caller.
static char *describe_place(const struct binary *binary, uint32_t pc, uint32_t ra)
{
    g_autofree char *line = binary_line(binary, pc);
    g_autofree char *caller = binary_line(binary, ra - 2);
    if (!line && caller)
        return g_strdup_printf("the call at %s", caller);
    if (!caller || binary_function(binary, pc) == binary_function(binary, ra - 2))
        return g_steal_pointer(&line);
    return g_strdup_printf("%s, called from %s", line, caller);
}

void run_report_finding(struct run_report *report, const struct finding *finding)
{
    for (unsigned i = 0; i < report->said->len; i++)
        if (finding_is_same(finding, &g_array_index(report->said, struct finding, i)))
            return;
    g_array_append_val(report->said, *finding);
    g_autofree char *sentence = finding_sentence(finding, report->binary, report->firmware);
    bool is_fault = finding->kind < FINDING_FIRST_NOTE;
    report->faults += is_fault;
    say(is_fault ? "fault" : "note", sentence);
}

void run_report_warning(const struct run_report *report, const struct run_warning *warning)
{
    g_autoptr(GString) text = g_string_new("");
    if (warning->kind == RUN_NO_HEAP)
        g_string_printf(text, "the program needs %u more bytes of heap, and %u are left",
                        warning->detail, warning->room);
    else if (warning->kind == RUN_NOT_A_BLOCK)
        g_string_printf(text, "0x%08x is freed, but malloc did not return it", warning->detail);
    else if (warning->kind == RUN_FREED_TWICE)
        g_string_printf(text, "the block at 0x%08x is freed twice", warning->detail);
    else
        g_string_printf(text, "no more than %d files can be open at once",
                        RUN_DESCRIPTORS - RUN_FIRST_FILE);

    g_autofree char *place = describe_place(report->binary, warning->pc, warning->ra);
    if (place)
        g_string_append_printf(text, " (%s)", place);
    if (warning->kind == RUN_NO_HEAP && report->has_small_memory)
        g_string_append(text, MORE_MEMORY);
    say("warning", text->str);
}

static char *describe_cause(const struct run_report *report, const struct finding *cause)
{
    if (cause->kind == FINDING_ECALL)
        return g_strdup_printf("there is no ecall with %d in %s", (int32_t)cause->detail,
                               rv_register_name(cause->reg));
    g_autofree char *sentence = finding_sentence(cause, report->binary, report->firmware);
    bool needs_memory = cause->kind == FINDING_STACK_OVERFLOW && report->has_small_memory;
    return g_strconcat(sentence, needs_memory ? MORE_MEMORY : "", nullptr);
}

void run_report_crash(const struct run_report *report, const struct run_crash *crash)
{
    g_autofree char *cause = describe_cause(report, &crash->cause);
    g_autofree char *place = describe_place(report->binary, crash->pc, crash->x[RV_RA]);
    g_autoptr(GString) text = g_string_new(cause);
    if (place)
        g_string_append_printf(text, "\n  at %s", place);
    for (unsigned reg = 0; reg < G_N_ELEMENTS(crash->x); reg++)
        g_string_append_printf(text, "%s  %-3s 0x%08x", reg % 4 ? "" : "\n",
                               reg ? rv_register_name(reg) : "pc", reg ? crash->x[reg] : crash->pc);
    say("crash", text->str);
}
