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

// The line that called the function at pc, or nullptr. Once a function has made a call of its own,
// ra points into itself and names no caller.
static char *caller_line(const struct binary *binary, uint32_t pc, uint32_t ra)
{
    if (binary_function(binary, pc) == binary_function(binary, ra - 2))
        return nullptr;
    return binary_line(binary, ra - 2);
}

void run_report_finding(struct run_report *report, const struct finding *finding)
{
    for (unsigned i = 0; i < report->said->len; i++)
        if (finding_is_same(&g_array_index(report->said, struct finding, i), finding))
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

    // Ecalls mostly stand in small wrappers, so the caller matters.
    g_autofree char *line = binary_line(report->binary, warning->pc);
    g_autofree char *caller = caller_line(report->binary, warning->pc, warning->ra);
    if (line)
        g_string_append_printf(text, " (%s%s%s)", line, caller ? ", called from " : "",
                               caller ? caller : "");
    if (warning->kind == RUN_NO_HEAP && report->has_small_memory)
        g_string_append(text, MORE_MEMORY);
    say("warning", text->str);
}

static void append_suspects(GString *text, const struct binary *binary,
                            const struct run_suspects *suspects)
{
    const char *lead = "\n  probably at";
    if (suspects->count == 0 || suspects->count > RUN_MOST_SUSPECTS) {
        g_string_append(text, "\n  --check can find the line");
        return;
    }
    for (uint32_t i = 0; i < suspects->count; i++) {
        g_autofree char *line = binary_line(binary, suspects->addresses[i]);
        if (line) {
            g_string_append_printf(text, "%s %s", lead, line);
            lead = " or";
        }
    }
}

void run_report_crash(const struct run_report *report, const struct run_crash *crash)
{
    struct finding cause = crash->cause;
    if (cause.pc >= report->binary->code_end && cause.pc == crash->pc && crash->suspects.count > 0)
        cause = (struct finding){.kind = FINDING_BAD_JUMP, .detail = crash->pc};
    // A bad jump that links nothing leaves ra at some earlier call, which is not to blame.
    bool jumped = cause.kind == FINDING_BAD_JUMP && cause.detail == crash->pc;
    if (jumped && crash->suspects.count > 0)
        cause.pc = 0;
    g_autofree char *sentence = finding_sentence(&cause, report->binary, report->firmware);
    g_autofree char *line = binary_line(report->binary, cause.pc);
    g_autofree char *caller = caller_line(report->binary, cause.pc, crash->x[RV_RA]);
    g_autoptr(GString) text = g_string_new(sentence);
    if (cause.kind == FINDING_ECALL)
        g_string_append_printf(text, ": %s is %d", rv_register_name(cause.reg % 32),
                               (int32_t)cause.detail);
    if (cause.kind == FINDING_STACK_OVERFLOW && report->has_small_memory)
        g_string_append(text, MORE_MEMORY);
    if (!line)
        append_suspects(text, report->binary, &crash->suspects);
    else if (caller && cause.kind != FINDING_BAD_RETURN)
        g_string_append_printf(text, "\n  called from %s", caller);
    for (unsigned reg = 0; reg < G_N_ELEMENTS(crash->x); reg++)
        g_string_append_printf(text, "%s  %-3s 0x%08x", reg % 4 ? "" : "\n",
                               reg ? rv_register_name(reg) : "pc", reg ? crash->x[reg] : crash->pc);
    say("crash", text->str);
}
