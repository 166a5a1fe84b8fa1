#include "elf/survey.h"

#include "debug/debug.h"
#include "elf/bare.h"
#include "elf/extents.h"

static GArray *new_list(size_t element_size)
{
    return g_array_new(false, false, element_size);
}

void freeze(struct survey *survey, struct code *code, uint32_t start, uint32_t end,
            const char *reason)
{
    start = CLAMP(start, code->start, code->end);
    end = CLAMP(end, start, code->end);
    while (start > code->start && *marks_at(code, start) & MARK_INSIDE)
        start--;
    while (*marks_at(code, end) & MARK_INSIDE)
        end++;
    struct finding finding = {.range = {code->index, start, end}, .reason = reason};
    if (start < end)
        g_array_append_val(survey->findings, finding);
}

static void add_stride(struct survey *survey, const struct code *code, uint32_t from, uint32_t to,
                       unsigned log)
{
    struct stride stride = {{code->index, MIN(from, to), MAX(from, to)}, MIN(log, 31)};
    if (survey->expanding && from != to && code_spans(code, from) && code_spans(code, to))
        g_array_append_val(survey->strides, stride);
}

void keep_stride(struct survey *survey, const struct code *code, uint32_t from, uint32_t to)
{
    add_stride(survey, code, from, to, 0);
}

void keep_slot(struct survey *survey, const struct code *code, uint32_t from, uint32_t to)
{
    uint32_t end = to;
    while (code->relaxable && end > from && *marks_at(code, end - 1) & MARK_PADDING)
        end--;
    add_stride(survey, code, from, end, end < to ? alignment_at(code, to) : 0);
}

void keep_alignment(struct survey *survey, struct code *code, uint32_t address, unsigned log)
{
    if (log < 2)
        return;
    if (!code->alignments)
        code->alignments = program_alloc(survey->program, code->end - code->start + 1);
    uint8_t *present = &code->alignments[address - code->start];
    *present = MAX(*present, log);
}

void keep_roundness(struct survey *survey, struct code *code, uint32_t address, unsigned most)
{
    // An offset in an object is no rounder than its section, nor than the linker will leave it.
    if (!survey->image->executable)
        most = MIN(most, code->log);
    if (is_shifted(code, address))
        most = MIN(most, survey->has_rvc ? 1 : 2);
    keep_alignment(survey, code, address, MIN(roundness(address), most));
}

void keep_address(struct survey *survey, struct spot spot, const char *reason, const char *symbol)
{
    struct code *code = survey_code(survey, spot.section);
    struct extent *extent = extent_of(survey, spot.section);
    if (code_spans(code, spot.anchor))
        *marks_at(code, spot.anchor) |= MARK_TAKEN;
    if (code_spans(code, spot.anchor) && spot.anchor != code->start)
        keep_alignment(survey, code, spot.anchor, ALIGN_FIXED);
    else if (extent && !extent->stays)
        extent->log = ALIGN_FIXED;
    else
        return;
    struct finding finding = {{spot.section, spot.anchor, spot.anchor}, reason, symbol, true};
    g_array_append_val(survey->findings, finding);
}

uint32_t section_at(const struct survey *survey, uint32_t likely, uint32_t address)
{
    const struct image *image = survey->image;
    if (likely < image->section_count &&
        address - image->sections[likely].header.sh_addr < image->sections[likely].header.sh_size)
        return likely;
    const struct extent *extent = image->executable ? extent_at(survey, address) : nullptr;
    if (extent && !extent->is_load)
        return extent->section;
    return likely < image->section_count && section_spans(&image->sections[likely], address)
               ? likely
               : SECTION_ABSOLUTE;
}

// An instruction holds still if its whole function does, up to it.
static void hold(struct survey *survey, struct spot spot)
{
    static const char reason[] = "an instruction would no longer reach its target";
    struct code *code = survey_code(survey, spot.section);
    if (code_spans(code, spot.anchor)) {
        uint32_t start = spot.anchor;
        while (!starts_function(code, start))
            start--;
        freeze(survey, code, start, spot.anchor + 1, reason);
        spot = spot_at(spot.section, start);
    }
    keep_address(survey, spot, reason, nullptr);
}

static int by_place(const void *a, const void *b)
{
    const struct range *first = a, *second = b;
    if (first->section != second->section)
        return first->section < second->section ? -1 : 1;
    return (first->start > second->start) - (first->start < second->start);
}

// In order, so that ranges that overlap cost no more than their union.
static void apply_findings(struct survey *survey)
{
    g_array_sort(survey->findings, by_place);
    struct range done = {};
    for (unsigned i = 0; i < survey->findings->len; i++) {
        struct range range = g_array_index(survey->findings, struct finding, i).range;
        if (range.start == range.end)
            continue;
        struct code *code = survey->codes[range.section];
        if (range.section != done.section || range.start >= done.end) {
            *marks_at(code, range.start) |= MARK_FROZEN;
            done = (struct range){range.section, range.start, range.start + 1};
        }
        for (; done.end < range.end; done.end++)
            *marks_at(code, done.end) |= MARK_FROZEN | MARK_GLUED;
    }
}

// A distance that spans padding lasts only if its start moves in step with that alignment.
static void align_strides(struct survey *survey)
{
    constexpr uint32_t longest = 4096;
    for (unsigned i = 0; i < survey->strides->len; i++) {
        struct range range = g_array_index(survey->strides, struct stride, i).range;
        struct code *code = survey->codes[range.section];
        if (range.end - range.start > longest || !survey->image->executable)
            continue;
        unsigned log = 0;
        for (uint32_t address = range.start + 1; address <= range.end; address++)
            if (alignment_at(code, address) != ALIGN_FIXED)
                log = MAX(log, alignment_at(code, address));
        keep_alignment(survey, code, range.start, log);
    }
}

static void each_code(struct survey *survey, void (*step)(struct survey *, struct code *))
{
    for (uint32_t i = 0; i < survey->image->section_count; i++)
        if (survey->codes[i])
            step(survey, survey->codes[i]);
}

bool survey_run(struct survey *survey, const struct image *image, struct program *program,
                const GArray *held, const char *const *keep, struct error *error)
{
    *survey = (struct survey){
        .image = image,
        .program = program,
        .expanding = program->mode & RVC_EXPAND,
        .has_rvc = image->header.e_flags & EF_RISCV_RVC,
        .codes =
            (struct code **)program_alloc(program, image->section_count * sizeof(struct code *)),
        .links =
            (struct link **)program_alloc(program, image->section_count * sizeof(struct link *)),
        .gp.section = SECTION_COMMON,
        .extents = new_list(sizeof(struct extent)),
        .limits = new_list(sizeof(uint32_t)),
        .differences = new_list(sizeof(struct difference)),
        .patches = new_list(sizeof(struct patch)),
        .findings = new_list(sizeof(struct finding)),
        .strides = new_list(sizeof(struct stride)),
        .joins = new_list(sizeof(struct range)),
        .pending = new_list(sizeof(struct range)),
        .tables = new_list(sizeof(struct debug_extent)),
        .covered = new_list(sizeof(struct debug_extent)),
        .landings = new_list(sizeof(struct debug_extent)),
    };
    debug_survey(image, survey->tables, survey->covered, survey->landings);
    find_code(survey);
    if (image->executable) {
        find_extents(survey);
        find_homes(survey);
    }
    if (!find_links(survey, error))
        return false;
    each_code(survey, mark_declared_padding);
    mark_targets(survey);
    follow_flow(survey);
    settle_offsets(survey);
    each_code(survey, find_hazards);
    each_code(survey, keep_faulting_accesses);
    each_code(survey, settle_data);
    mark_kept(survey, keep);
    if (image->executable)
        find_bare_words(survey);
    for (unsigned i = 0; i < held->len; i++)
        hold(survey, g_array_index(held, struct spot, i));
    apply_findings(survey);
    align_strides(survey);
    each_code(survey, settle_alignments);
    if (image->executable)
        settle_extents(survey);
    return true;
}

void survey_free(struct survey *survey)
{
    GArray *lists[] = {survey->extents, survey->differences, survey->patches, survey->findings,
                       survey->strides, survey->joins,       survey->pending, survey->tables,
                       survey->covered, survey->landings,    survey->limits};
    for (unsigned i = 0; i < G_N_ELEMENTS(lists); i++)
        g_array_unref(lists[i]);
}
