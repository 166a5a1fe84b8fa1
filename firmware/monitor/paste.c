#include "monitor/paste.h"

#include "bsp/arena.h"
#include "monitor/text.h"
#include "rvc/isa.h"
#include "rvc/line.h"
#include "rvc/scan.h"

#include <string.h>

// An instruction takes 14 bytes and a jump 16 more, so this leaves room for three in five to jump.
#define BYTES_PER_INSTRUCTION 24U

uint32_t paste_limit(void)
{
    return (uint32_t)(arena_size() / BYTES_PER_INSTRUCTION);
}

struct paste {
    uint32_t *code;
    uint32_t count;
    uint32_t line_number;
    struct rvc_line parsed;
    const char *fault; // about line_number, which stops there
};

static void take_line(struct paste *paste, const struct typed_line *line)
{
    paste->line_number++;
    enum rvc_line_status status = rvc_read_line(line->text, line->length, &paste->parsed);
    if (line->is_cut)
        paste->fault = "too long a line";
    else if (status == RVC_LINE_OK && paste->count == paste_limit())
        paste->fault = "more instructions than the console holds: use `halfword compress --on`";
    else if (status == RVC_LINE_OK)
        paste->code[paste->count++] = paste->parsed.instruction;
    else if (status != RVC_LINE_EMPTY)
        paste->fault = rvc_line_status_text(status, paste->parsed.notation);
}

static void *carve(uint8_t **next, size_t size)
{
    void *start = memset(*next, 0, size);
    *next += (size + 3) / 4 * 4;
    return start;
}

static enum rvc_status translate(struct rvc_scan *scan)
{
    size_t count = scan->job.count;
    uint8_t *next = arena_start + count * sizeof(uint32_t);
    scan->trails = carve(&next, count * sizeof(struct rvc_trail));
    scan->job.result = (uint32_t *)scan->trails;
    scan->job.map.blocks = carve(&next, RVC_MAP_BLOCKS(count) * sizeof(struct rvc_map_block));
    scan->pins = carve(&next, count);
    scan->alignments = carve(&next, count);
    scan->job.refs = (struct rvc_ref *)next;
    scan->ref_room = (uint32_t)((size_t)(arena_end - next) / sizeof(struct rvc_ref));

    enum rvc_status status = rvc_scan(scan);
    while (status == RVC_OK) {
        status = rvc_translate(&scan->job);
        if (status == RVC_OK && !rvc_review(scan, &status))
            break;
    }
    return status;
}

static const char *spell(char *digits, uint32_t instruction, enum rvc_notation notation)
{
    digits[rvc_write_line(digits, instruction, notation)] = '\0';
    return digits;
}

static void answer(const struct paste *paste, unsigned mode)
{
    char digits[RVC_LINE_MAX + 1];
    struct rvc_scan scan = {.job = {.mode = mode, .count = paste->count, .code = paste->code}};
    enum rvc_status status = translate(&scan);
    if (status != RVC_OK) {
        text_print("error: instruction %u, %s: %s\n", (unsigned)scan.job.fault_at + 1,
                   spell(digits, paste->code[scan.job.fault_at], paste->parsed.notation),
                   rvc_status_text(status));
        return;
    }
    for (uint32_t i = 0; i < paste->count; i++)
        text_print("%s\n", spell(digits, scan.job.result[i], paste->parsed.notation));
    text_print("# %u instruction%s, %u -> %u bytes\n", (unsigned)paste->count,
               paste->count == 1 ? "" : "s", (unsigned)scan.size,
               (unsigned)rvc_map_address(&scan.job.map, paste->count));
}

void paste_serve(struct typed_line *line, unsigned mode)
{
    struct paste paste = {.code = (uint32_t *)arena_start};
    // The rest of a paste follows a bad line, and must not be taken for commands.
    while (!editor_line_is(line, "end") && !editor_line_is(line, ".")) {
        if (paste.fault == NULL)
            take_line(&paste, line);
        if (line->is_last)
            break;
        editor_read(line);
    }
    // This starts on a line of its own even when the echo has given way.
    text_print("\n# result\n");
    if (paste.fault != NULL)
        text_print("error: line %u: %s\n", (unsigned)paste.line_number, paste.fault);
    else
        answer(&paste, mode);
}
