#include "elf/report.h"

#include "elf/emit.h"
#include "elf/extents.h"

#define BAR_WIDTH 24
#define MOST_NOTES 8

struct saving {
    char *name;
    int64_t old_size, new_size;
};

static void saving_free(void *saving)
{
    g_free(((struct saving *)saving)->name);
}

struct report report_new(bool detailed)
{
    struct report report = {.notes = g_string_new("")};
    if (detailed) {
        report.places = g_string_new("");
        report.savings = g_array_new(false, false, sizeof(struct saving));
        g_array_set_clear_func(report.savings, saving_free);
    }
    return report;
}

void report_free(struct report *report)
{
    g_string_free(report->notes, true);
    if (report->places) {
        g_string_free(report->places, true);
        g_array_unref(report->savings);
    }
}

static char *function_name(const struct report *report, const struct function *function)
{
    const char *member = report->member ? report->member : "", *colon = *member ? ": " : "";
    if (function->name)
        return g_strconcat(member, colon, function->name, nullptr);
    return g_strdup_printf("%s%s%s+0x%x", member, colon, function->area->name,
                           function->origin - function->area->origin);
}

static void describe(GString *out, const struct report *report, const struct lifted *lifted,
                     const struct finding *finding)
{
    const struct area *area = lifted_area(lifted, finding->range.section);
    uint32_t start = finding->range.start, end = finding->range.end;
    if (finding->holds_address) {
        const struct extent *extent = extent_of(&lifted->survey, finding->range.section);
        g_string_append_printf(out, "%s%s%s0x%x in %s stays: %s%s%s\n",
                               report->member ? report->member : "", report->member ? ": " : "",
                               extent && extent->is_load ? "load address " : "address ", start,
                               area->name, finding->symbol ? finding->symbol : "",
                               finding->symbol ? " " : "", finding->reason);
        return;
    }
    const struct function *function = area_item_at(area, start)->function;
    g_autofree char *name = function_name(report, function);
    g_string_append(out, name);
    if (function->name && start != function->origin)
        g_string_append_printf(out, "+0x%x", start - function->origin);
    g_string_append_printf(out, " (%u bytes at 0x%x): %s\n", end - start, start, finding->reason);
}

static bool continues(const struct finding *finding, const struct finding *next)
{
    return next->range.section == finding->range.section &&
           next->range.start <= finding->range.end && next->reason == finding->reason &&
           next->holds_address == finding->holds_address;
}

static void add_findings(struct report *report, const struct lifted *lifted)
{
    const GArray *findings = lifted->survey.findings;
    g_autoptr(GArray) merged = g_array_new(false, false, sizeof(struct finding));
    for (unsigned i = 0; i < findings->len; i++) {
        const struct finding *next = &g_array_index(findings, struct finding, i);
        unsigned back = merged->len;
        while (back > 0 && merged->len - back < 4 &&
               !continues(&g_array_index(merged, struct finding, back - 1), next))
            back--;
        struct finding *same =
            back > 0 ? &g_array_index(merged, struct finding, back - 1) : nullptr;
        if (same && continues(same, next))
            same->range.end = MAX(same->range.end, next->range.end);
        else if (next->reason)
            g_array_append_val(merged, *next);
    }
    struct range counted = {};
    for (unsigned i = 0, held = 0; i < merged->len; i++) {
        const struct finding *finding = &g_array_index(merged, struct finding, i);
        if (report->places) {
            g_string_append(report->places, "  ");
            describe(report->places, report, lifted, finding);
        }
        if (finding->holds_address && held++ < MOST_NOTES && !report->places && report->executable)
            describe(report->notes, report, lifted, finding);
        if (!finding->holds_address &&
            (finding->range.section != counted.section || finding->range.start >= counted.end)) {
            report->frozen++;
            counted = finding->range;
        }
    }
}

static void add_notes(struct report *report, const char *notes)
{
    g_auto(GStrv) lines = g_strsplit(notes, "\n", -1);
    for (char **line = lines; *line; line++)
        if (**line)
            g_string_append_printf(report->notes, "%s%s%s\n", report->member ? report->member : "",
                                   report->member ? ": " : "", *line);
}

static void add_images(struct report *report, const struct image *before, const struct image *after)
{
    report->executable = before->executable && !report->member;
    report->old_image = image_flash_size(before);
    report->new_image = image_flash_size(after);
}

void report_add_done(struct report *report, const struct image *image)
{
    add_images(report, image, image);
    for (uint32_t i = 1; i < image->section_count; i++) {
        const Elf32_Shdr *header = &image->sections[i].header;
        report->old_code += header->sh_flags & SHF_EXECINSTR ? header->sh_size : 0;
        report->new_code += header->sh_flags & SHF_EXECINSTR ? header->sh_size : 0;
    }
    if (!report->member)
        add_notes(report, "it was already rewritten in this way, and stays as it is");
}

void report_add(struct report *report, const struct lifted *lifted, const struct image *after,
                const char *notes)
{
    add_images(report, lifted->survey.image, after);
    for (unsigned i = 0; i < lifted->program->areas->len; i++) {
        const struct area *area = program_area(lifted->program, i);
        if (!area->has_code)
            continue;
        report->old_code += area->old_size;
        report->new_code += area->size;
        struct saving shared = {};
        for (unsigned j = 0; report->savings && j < area->functions->len; j++) {
            const struct function *function = area_function(area, j);
            struct saving saving = {nullptr, function->old_size, function_size(function)};
            if (function->flags & FUNCTION_ADDED) {
                shared.new_size += saving.new_size;
                continue;
            }
            if (saving.old_size == saving.new_size && !(function->name && saving.old_size > 0 &&
                                                        function->first->kind == ITEM_INSTRUCTION))
                continue;
            saving.name = function_name(report, function);
            g_array_append_val(report->savings, saving);
        }
        if (shared.new_size > 0) {
            shared.name = g_strdup_printf("(code that the passes share in %s)", area->name);
            g_array_append_val(report->savings, shared);
        }
    }
    add_findings(report, lifted);
    add_notes(report, notes);
}

static void append_change(GString *out, const char *what, uint64_t old, uint64_t new)
{
    double change = old ? 100.0 * ((double)new - (double)old) / (double)old : 0;
    g_string_append_printf(out, "%s %lu -> %lu bytes (%+.1f%%)", what, old, new, change);
}

char *report_summary(const struct report *report, const char *name)
{
    GString *out = g_string_new(name);
    append_change(out, ": code", report->old_code, report->new_code);
    if (report->executable)
        append_change(out, ", flash image", report->old_image, report->new_image);
    g_string_append_c(out, '\n');
    if (report->frozen > 0 && !report->places)
        g_string_append_printf(out, "%u %s layout; `halfword explain` says why\n", report->frozen,
                               report->frozen == 1 ? "place keeps its" : "places keep their");
    g_string_append(out, report->notes->str);
    return g_string_free(out, false);
}

static int by_saving(const void *a, const void *b)
{
    const struct saving *first = a, *second = b;
    int64_t difference =
        (second->old_size - second->new_size) - (first->old_size - first->new_size);
    return (difference > 0) - (difference < 0);
}

static void print_bar(FILE *out, int64_t value, int64_t largest)
{
    int length = value > 0 ? (int)((value * BAR_WIDTH + largest - 1) / largest) : 0;
    for (int i = 0; i < BAR_WIDTH; i++)
        fputs(i < length ? "█" : " ", out);
}

void report_explain(struct report *report, const char *name, FILE *out)
{
    g_autofree char *summary = report_summary(report, name);
    fputs(summary, out);
    if (report->passes.count > 0)
        fprintf(out, "\n%8s  pass\n", "saved");
    for (unsigned i = 0; i < report->passes.count; i++)
        fprintf(out, "%8ld  %s\n", report->passes.passes[i].saved, report->passes.passes[i].name);
    if (report->places->len > 0)
        fprintf(out, "\nKept as it is:\n%s", report->places->str);
    g_array_sort(report->savings, by_saving);
    fprintf(out, "\n%8s %8s %8s  %*s  function\n", "saved", "before", "after", BAR_WIDTH, "");
    const struct saving *savings = (const struct saving *)report->savings->data;
    for (unsigned i = 0; i < report->savings->len; i++) {
        int64_t saved = savings[i].old_size - savings[i].new_size;
        fprintf(out, "%8ld %8ld %8ld  ", saved, savings[i].old_size, savings[i].new_size);
        print_bar(out, saved, savings[0].old_size - savings[0].new_size);
        fprintf(out, "  %s\n", savings[i].name);
    }
}
