// Finds padding, and works out the alignment that it and the data among code stand for.
#include "elf/extents.h"
#include "rvc/usage.h"

#define ANY_USE                                                                                    \
    (ANY_NAME | MARK_TAKEN | MARK_JUMPED | MARK_RELOCATED | MARK_DATA | MARK_LOADED | MARK_START | \
     MARK_INSIDE | MARK_PADDING)

// Gaps that the section's alignment does not explain come from a script or from .org.
#define SMALL_GAP 16U
#define ALIGNMENT_GAP 64U
#define HEADER_SIZE 256U
#define PAGE_SIZE 4096U
#define SMALL_PIECE 32U
#define STACK_LOG 4U

static bool is_filler(const struct code *code, uint32_t start, uint32_t end)
{
    for (uint32_t address = start; address < end; address++) {
        uint8_t byte = code->section->data[address - code->start];
        if ((byte != 0 && byte != 0x01 && byte != 0x13) ||
            *marks_at(code, address) & (MARK_RELOCATED | MARK_DATA))
            return false;
    }
    return true;
}

static void make_padding(struct survey *survey, struct code *code, uint32_t start, uint32_t end,
                         unsigned log)
{
    for (uint32_t address = start; address < end; address++)
        *marks_at(code, address) |= MARK_PADDING;
    keep_alignment(survey, code, end, log);
}

// GNU ld turns R_RISCV_ALIGN into R_RISCV_NONE, as it does its notes of the bytes it deleted.
static bool notes_deletion(const struct survey *survey, const struct code *code, uint32_t position)
{
    const struct relocation *own = &code->section->relocations[position];
    if (position + 1 < code->section->relocation_count && own[1].type == R_RISCV_RELAX &&
        own[1].address == own->address)
        return true;
    if (position == 0)
        return false;
    uint32_t left = own->address - own[-1].address, marks = *marks_at(code, own->address);
    if (own[-1].type == R_RISCV_RVC_LUI)
        return left == 2 && own->addend == 2;
    // A plain jump before an alignment looks like a shortened call, but for its symbols.
    bool may_be_aligned = is_temporary(image_symbol(survey->image, own[-1].symbol)) ||
                          (marks & MARK_LABEL && !(marks & MARK_SIZED));
    return left > 0 && left + (uint32_t)own->addend == 8 && !may_be_aligned &&
           (own[-1].type == R_RISCV_JAL || own[-1].type == R_RISCV_RVC_JUMP ||
            own[-1].type == R_RISCV_LO12_I);
}

void mark_declared_padding(struct survey *survey, struct code *code)
{
    bool executable = survey->image->executable;
    for (uint32_t i = 0; i < code->section->relocation_count; i++) {
        const struct relocation *own = &code->section->relocations[i];
        bool former = executable && own->type == R_RISCV_NONE && own->symbol == 0;
        if ((own->type != R_RISCV_ALIGN && !former) || own->addend <= 0 ||
            !code_spans(code, own->address) || (former && notes_deletion(survey, code, i)))
            continue;
        unsigned log = g_bit_storage((uint32_t)own->addend);
        uint32_t size = executable ? -own->address % (1U << log) : (uint32_t)own->addend;
        if (size <= code->end - own->address && (!former || log <= code->log) &&
            is_filler(code, own->address, own->address + size))
            make_padding(survey, code, own->address, own->address + size, log);
    }
}

// An assembler rounds a section's size up to its alignment, and relaxing then shifts that fill.
// It lies between an alignment larger than itself and the next file's first function.
static bool may_be_fill(const struct code *code, uint32_t start, uint32_t end)
{
    if ((*marks_at(code, end) & (MARK_SIZED | MARK_LABEL)) != MARK_SIZED)
        return false;
    for (uint32_t address = code->start; address < start; address++) {
        unsigned log = alignment_at(code, address);
        if (log != ALIGN_FIXED && end - start < 1U << log)
            return true;
    }
    return false;
}

// Whether somebody may have chosen the address at the end of a gap.
static bool is_chosen(const struct code *code, uint32_t start, uint32_t end)
{
    uint32_t gap = end - start, offset = end - code->start;
    unsigned log = roundness(end);
    if (offset <= HEADER_SIZE)
        return (gap >= SMALL_GAP || log >= 2) && (log >= 4 || !may_be_fill(code, start, end));
    return gap >= SMALL_GAP &&
           (gap >= 1U << code->log || log >= 6 ||
            (log >= 4 && offset <= PAGE_SIZE && !may_be_fill(code, start, end)));
}

// Compressing leaves zeros at a section's end, so that those after it stay aligned.
static bool is_slack(const struct survey *survey, const struct code *code, uint32_t start,
                     uint32_t end)
{
    const struct extent *extent = extent_of(survey, code->index);
    if (!extent || end != code->end)
        return false;
    unsigned log = 0;
    const struct extent *past = extent_number(survey, survey->extents->len);
    for (extent++; extent < past && extent->follows; extent++)
        log = MAX(log, extent->log % ALIGN_FIXED);
    return end - start < 1U << log && roundness(end) < log;
}

// The `log` that a gap stands for, or 0 if it is more likely data.
static unsigned gap_meaning(const struct survey *survey, const struct code *code, uint32_t start,
                            uint32_t end)
{
    uint32_t gap = end - start, offset = end - code->start;
    unsigned log = roundness(end);
    if (gap < 1U << MIN(log, code->log))
        return MIN(log, code->log);
    if (!survey->image->executable)
        return gap < SMALL_GAP && is_shifted(code, end) ? 0 : ALIGN_FIXED;
    // Where the code must grow, a boundary other than the section's first is taken as alignment.
    if (gap < 1U << log && (gap < ALIGNMENT_GAP || (survey->expanding && offset > 1U << log)))
        return log;
    return is_chosen(code, start, end) ? ALIGN_FIXED : 0;
}

static void note_fixed(struct survey *survey, const struct code *code, uint32_t address)
{
    keep_address(survey, spot_at(code->index, address), GAP_SHOWS_PLACE, nullptr);
}

static uint32_t take_nops(struct survey *survey, struct code *code, uint32_t start)
{
    uint32_t end = start, most = 1U << code->log;
    for (struct decoded own; end - start < most &&
                             (end == start || !(*marks_at(code, end) & ANY_USE)) &&
                             (own = decode(survey, code, end)).word == RV_NOP;)
        end += own.size;
    unsigned log = MIN(roundness(end), code->log);
    if (end == start || end - start >= 1U << log)
        return start;
    make_padding(survey, code, start, end, log);
    return end;
}

// Or other padding. Zeros that anything else runs into are there to trap.
static bool follows_call(const struct survey *survey, const struct code *code, uint32_t address)
{
    if (*marks_at(code, address - 1) & MARK_PADDING)
        return true;
    do
        address--;
    while (address > code->start && *marks_at(code, address) & MARK_INSIDE);
    uint32_t word = decode(survey, code, address).word;
    return rv_is_wide(word) && (rv_is_call(word) || word == RV_NOP || word == RV_EBREAK);
}

uint32_t take_padding(struct survey *survey, struct code *code, uint32_t start)
{
    uint32_t marks = *marks_at(code, start), end = start;
    if (marks & ANY_USE & ~MARK_JUMPED || start == code->start)
        return start;
    if (code->section->data[start - code->start] != 0)
        return marks & MARK_MAPPED_DATA || is_shifted(code, start) ? start
                                                                   : take_nops(survey, code, start);
    if (marks & (MARK_JUMPED | MARK_ODD_RETURN) ||
        (marks & MARK_ENTERED &&
         (marks & MARK_MAPPED_DATA || !follows_call(survey, code, start))) ||
        !(marks_at(code, start)[-1] & (MARK_INSIDE | MARK_PADDING)))
        return start;
    while (end < code->end && code->section->data[end - code->start] == 0 &&
           !(*marks_at(code, end) & ANY_USE))
        end++;
    if (end < code->end && !(*marks_at(code, end) & (ANY_USE | MARK_MAPPING)))
        return start;
    unsigned log = gap_meaning(survey, code, start, end);
    if (is_slack(survey, code, start, end) ||
        (code->relaxable && end == code->end && end - start < 1ULL << code->log))
        log = 0;
    else if (log == 0 || (is_shifted(code, end) && log != ALIGN_FIXED))
        return start;
    make_padding(survey, code, start, end, log);
    if (log == ALIGN_FIXED)
        note_fixed(survey, code, end);
    return end;
}

// Fill that a script put after some data shows as a pattern that runs up to a round address.
static void keep_script_alignment(struct survey *survey, struct code *code, uint32_t start,
                                  uint32_t end)
{
    uint32_t fill = end;
    const uint8_t *bytes = code->section->data;
    while (fill > start && !(*marks_at(code, fill - 1) & MARK_DATA) &&
           (end - fill < 4 || bytes[fill - 1 - code->start] == bytes[fill + 3 - code->start]))
        fill--;
    if (end - fill <= 4 || roundness(end) <= code->log)
        return;
    if (gap_meaning(survey, code, fill, end) == ALIGN_FIXED && end % HEADER_SIZE == 0)
        note_fixed(survey, code, end);
    else if (end - fill < 1U << roundness(end))
        keep_alignment(survey, code, end, roundness(end));
}

static void settle_blob(struct survey *survey, struct code *code, uint32_t start, uint32_t end)
{
    const struct section *section = code->section;
    uint32_t first = *marks_at(code, start);
    // Data may need to be as aligned as the roundest address in it, and no more than its section.
    unsigned log = start == code->start ? code->log : g_bit_storage((start - 1) ^ (end - 1)) - 1;
    bool is_writable = section->header.sh_flags & SHF_WRITE && survey->image->executable;
    log = MIN(MAX(log, 2), is_writable ? MAX(code->log, STACK_LOG) : MAX(code->log, 2));
    if (is_shifted(code, start))
        log = survey->has_rvc || marks_at(code, start)[-1] & MARK_PADDING ? 0 : 2;
    if (is_writable && survey->ram_stays && section->load_address != section->header.sh_addr)
        log = start == code->start ? log : ALIGN_FIXED;
    keep_alignment(survey, code, start, survey->image->executable ? log : MIN(log, code->log));
    bool is_among_code = first & (MARK_ENTERED | MARK_INTERIOR);
    freeze(survey, code, first & MARK_ENTERED ? start - 1 : start, end,
           is_among_code ? "data lies among the code" : nullptr);
    // A label at the end of the data is also the label of what follows.
    *marks_at(code, end) |= MARK_GLUED;
    if (!survey->image->executable)
        return;
    for (uint32_t address = start + 1; address <= end; address++)
        if (address == end || *marks_at(code, address) & (MARK_LABEL | MARK_GLOBAL))
            keep_script_alignment(survey, code, MAX(start, address - MIN(address, 1U << 16)),
                                  address);
}

void settle_data(struct survey *survey, struct code *code)
{
    constexpr uint32_t other = MARK_START | MARK_INSIDE | MARK_PADDING;
    for (uint32_t address = code->start; !is_all_instructions(code) && address < code->end;
         address++) {
        uint32_t start = address;
        while (address < code->end && !(*marks_at(code, address) & other))
            address++;
        if (address > start)
            settle_blob(survey, code, start, address);
    }
    // The linker joins pieces such as .init end to end, and would put zeros between them.
    if (survey->image->executable || !(*marks_at(code, code->end) & MARK_ENTERED))
        return;
    if (code->end <= SMALL_PIECE)
        freeze(survey, code, code->start, code->end, "it runs on into the next section");
    keep_roundness(survey, code, code->end, code->log);
}

// Padding cannot go inside an item or in front of a glued byte, so the start of that range is
// aligned instead. That cannot work across an instruction that grows, and then data stays next to
// what runs into it before all else.
void settle_alignments(struct survey *survey, struct code *code)
{
    if (!code->alignments)
        return;
    uint32_t size = code->end - code->start;
    uint8_t carried = 0;
    for (uint32_t offset = size; offset > 0; offset--) {
        uint8_t *own = &code->alignments[offset], log = MAX(*own, carried);
        if (log == 0)
            continue;
        uint32_t marks = code->marks[offset], before = code->marks[offset - 1];
        bool is_data = offset < size && !(marks & (MARK_START | MARK_PADDING));
        bool is_padded = before & MARK_PADDING, follows_code = before & MARK_INSIDE;
        bool grows = survey->expanding && follows_code && code->marks[offset - 2] & MARK_START;
        bool keeps_distance = !survey->expanding
                                  ? !(is_padded && code->relaxable)
                                  : !grows && !is_padded && (code->start + offset) % 4 == 0;
        bool hoists = marks & MARK_INSIDE || (is_data && !is_padded && !follows_code) ||
                      (marks & MARK_GLUED && keeps_distance);
        if (!hoists && is_data && follows_code && marks & MARK_ENTERED)
            log = 0;
        carried = hoists ? log : 0;
        if (!is_padded)
            *own = hoists ? 0 : log;
        else if (!hoists && !(marks & MARK_PADDING))
            *own = log;
    }
    code->alignments[0] = MAX(code->alignments[0], carried);
}
