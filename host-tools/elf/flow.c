// Tells code from data by following control. What is reached from a sure start is code. What
// only looks like code is decoded too, but is not marked as reached, and so keeps its bits.
#include "elf/trace.h"
#include "rvc/usage.h"

#define ANY_LABEL (ANY_NAME | MARK_TAKEN | MARK_MAPPING)

void flow_enter(struct survey *survey, struct spot spot)
{
    const struct code *code = survey_code(survey, spot.section);
    struct range range = {spot.section, spot.anchor, spot.anchor};
    if (code_spans(code, spot.anchor) && !(*marks_at(code, spot.anchor) & MARK_REACHED))
        g_array_append_val(survey->pending, range);
}

static void follow_bare_jump(struct survey *survey, struct code *code, uint32_t address,
                             struct decoded own)
{
    struct spot target = jump_target(survey, code, address, own.word);
    uint32_t marks = *marks_at(code, address);
    // It may yet be data, so the distance that it holds has to stay true as it is.
    bool doubtful = !(marks & MARK_REACHED) || marks & (MARK_MAPPED_DATA | MARK_DATA);
    if (doubtful && target.section == code->index)
        freeze(survey, code, MIN(address, target.address), MAX(address, target.address) + 1,
               nullptr);
    if (!survey->image->executable && target.section != code->index) {
        freeze(survey, code, code->start, code->end,
               "a jump with no relocation leaves the section");
    } else if (marks & MARK_REACHED || survey->expanding) {
        mark_call(survey, code, address + own.size,
                  rv_opcode(own.word) == RV_JAL ? rv_rd(own.word) : RV_ZERO, target);
    }
}

// A call may not return, or may return past its arguments.
static bool returns_to_code(const struct code *code, uint32_t next)
{
    uint32_t marks = *marks_at(code, next);
    if (marks & (MARK_ODD_RETURN | MARK_MAPPED_DATA | MARK_DATA) ||
        (marks_at(code, next)[-1] & MARK_INTERIOR && !(marks & MARK_INTERIOR)))
        return false;
    if (marks & MARK_LOADED && !(marks & MARK_MAPPED_CODE))
        return false;
    return marks & (MARK_INTERIOR | MARK_MAPPED_CODE) || !(marks & (MARK_TAKEN | MARK_GLOBAL));
}

static bool is_known_opcode(uint32_t word)
{
    // One bit for each of the standard major opcodes, and for those left to vendors.
    constexpr uint32_t majors = 0x5b7f1f3f;
    return rv_is_wide(word) && majors >> rv_bits(word, 6, 2) & 1;
}

static bool overlaps(const uint32_t *marks, struct decoded own)
{
    uint32_t rest = marks[1] | marks[own.size - 2] | marks[own.size - 1];
    return *marks & MARK_INSIDE || (!(*marks & MARK_START) && rest & MARK_PADDING) ||
           (own.size == 4 && marks[2] & (MARK_START | MARK_RELOCATED)) ||
           marks[1] & (MARK_START | MARK_RELOCATED) ||
           (own.size == 4 && marks[3] & (MARK_START | MARK_RELOCATED));
}

// `reached` is MARK_REACHED or 0.
static void walk(struct survey *survey, struct code *code, uint32_t address, uint32_t reached)
{
    while (address < code->end) {
        uint32_t *marks = marks_at(code, address);
        if (*marks & (reached ? MARK_REACHED : MARK_START))
            return;
        if (*marks & MARK_PADDING) {
            *marks |= reached;
            *marks_at(code, ++address) |= MARK_ENTERED;
            continue;
        }
        struct decoded own = decode(survey, code, address);
        if (own.size == 0 || overlaps(marks, own) ||
            (!(*marks & MARK_RELOCATED) && (*marks | marks[own.size - 1]) & MARK_DATA))
            return;
        // Zeros after a call that does not return.
        bool is_fill = own.size == 2 && own.word == RV_UNIMP && !(*marks & MARK_INTERIOR);
        if (!(*marks & MARK_START) && (own.word == RV_NOP || is_fill) &&
            take_padding(survey, code, address) != address)
            continue;
        // A whole word of zeros is one thing to a handler that steps over it.
        if (own.size == 2 && own.word == RV_UNIMP && !(*marks & MARK_START) &&
            code->end - address >= 4 && section_word(code->section, address) == 0 &&
            !(marks[2] & (ANY_LABEL | MARK_JUMPED)))
            return;
        bool is_new = !(*marks & MARK_START);
        code->instruction_count += is_new;
        code->instruction_bytes += is_new ? own.size : 0;
        *marks |= MARK_START | reached;
        marks[1] |= MARK_INSIDE;
        if (own.size == 4) {
            marks[2] |= MARK_INSIDE;
            marks[3] |= MARK_INSIDE;
        }
        unsigned opcode = rv_opcode(own.word);
        if (!(*marks & MARK_RELOCATED) && (is_new || reached)) {
            if (opcode == RV_BRANCH || opcode == RV_JAL)
                follow_bare_jump(survey, code, address, own);
            else if (opcode == RV_AUIPC)
                mark_bare_auipc(survey, code, address);
        }
        if (opcode == RV_SYSTEM)
            note_trap_setup(survey, code, address, own.word);
        address += own.size;
        if (!runs_on(own.word))
            return;
        bool may_stop = (rv_is_wide(own.word) && rv_is_call(own.word)) || own.word == RV_EBREAK;
        if (!may_stop || marks[own.size] & MARK_INTERIOR ||
            !(*marks & (MARK_INTERIOR | MARK_SIZED)))
            marks[own.size] |= MARK_ENTERED;
        if (may_stop && !returns_to_code(code, address))
            return;
    }
}

// In the order found, so that functions come before what jumps into them.
static void drain(struct survey *survey)
{
    for (unsigned i = 0; i < survey->pending->len; i++) {
        struct range next = g_array_index(survey->pending, struct range, i);
        walk(survey, survey->codes[next.section], next.start, MARK_REACHED);
    }
    g_array_set_size(survey->pending, 0);
}

static bool jumps_sensibly(const struct code *code, uint32_t address, uint32_t word)
{
    uint32_t target =
        address + (uint32_t)(rv_opcode(word) == RV_JAL ? rv_imm_j(word) : rv_imm_b(word));
    return code_spans(code, target) &&
           !(*marks_at(code, target) & (MARK_INSIDE | MARK_DATA | MARK_MAPPED_DATA));
}

// Code does not run into a function, and what a jump has just stepped over is a literal.
static bool is_run_into(const struct survey *survey, const struct code *code, uint32_t start,
                        uint32_t end)
{
    if (*marks_at(code, end) & (ANY_LABEL | MARK_CALLED | MARK_PADDING))
        return false;
    while (start > code->start && !(*marks_at(code, start) & MARK_START))
        start--;
    uint32_t word = decode(survey, code, start).word;
    return rv_opcode(word) != RV_JAL || jump_target(survey, code, start, word).address != end;
}

// Whether the bytes from *address on decode to a proper end. If not, *address is where they fail.
static bool looks_like_code(const struct survey *survey, const struct code *code, uint32_t *address)
{
    uint32_t start = *address, first = *marks_at(code, start);
    bool framed = first & (MARK_INTERIOR | MARK_ENTERED);
    bool is_read = first & MARK_LOADED;
    // An object's mapping symbols are its own, but LLVM forgets a $d after .popsection.
    bool is_mapped = first & MARK_MAPPED_CODE && !survey->image->executable;
    if (first & MARK_MAPPED_CODE && !(first & MARK_DATA) &&
        (framed || first & MARK_MAPPING || (is_mapped && !is_read)))
        return true;
    if (is_read && first & MARK_ODD_RETURN)
        return false;
    for (;;) {
        uint32_t marks = *marks_at(code, *address);
        if (marks & (MARK_START | MARK_PADDING))
            return first & MARK_MAPPED_CODE ||
                   (is_read ? is_run_into(survey, code, start, *address) : framed);
        if (marks & MARK_RELOCATED)
            return true;
        struct decoded own = decode(survey, code, *address);
        unsigned opcode = rv_opcode(own.word);
        if (marks & (MARK_DATA | MARK_MAPPED_DATA | MARK_INSIDE) || !is_known_opcode(own.word) ||
            (own.word == RV_UNIMP && own.size == 2) ||
            ((opcode == RV_BRANCH || opcode == RV_JAL) &&
             !jumps_sensibly(code, *address, own.word)))
            return false;
        if (!runs_on(own.word))
            return !is_read || is_mapped || own.word == RV_RETURN || own.word == RV_MRET;
        *address += own.size;
    }
}

// Other files, jump tables and boot ROMs enter code that nothing here jumps to.
static bool is_entrance(const struct code *code, uint32_t address)
{
    uint32_t marks = *marks_at(code, address);
    if (marks & MARK_TAKEN)
        return marks & MARK_CASE || (marks & MARK_MAPPED_CODE && !(marks & MARK_LOADED));
    return marks & MARK_GLOBAL || address == code->start;
}

// Returns where to go on.
static uint32_t guess(struct survey *survey, struct code *code, uint32_t address)
{
    uint32_t end = take_padding(survey, code, address);
    if (end != address)
        return end;
    // Zeros that are there to trap, after which a handler may resume.
    if ((*marks_at(code, address) &
         (MARK_ENTERED | MARK_TAKEN | MARK_ODD_RETURN | MARK_MAPPED_DATA)) == MARK_ENTERED &&
        code->end - address >= 4 && section_word(code->section, address) == 0) {
        *marks_at(code, address + 4) |= MARK_ENTERED;
        return address + 4;
    }
    if (looks_like_code(survey, code, &end)) {
        walk(survey, code, address, is_entrance(code, address) ? MARK_REACHED : 0);
        drain(survey);
        if (*marks_at(code, address) & (MARK_START | MARK_PADDING))
            return address;
    }
    end = MAX(end, address + 1);
    while (end < code->end &&
           !(*marks_at(code, end) & (ANY_LABEL | MARK_START | MARK_PADDING | MARK_RELOCATED)))
        end++;
    return end;
}

static void guess_rest(struct survey *survey, struct code *code)
{
    if (is_all_instructions(code))
        return;
    for (uint32_t address = code->start; address < code->end;) {
        uint32_t marks = *marks_at(code, address);
        // A later entrance may lie in what an earlier guess ran through.
        if (marks & MARK_START && !(marks & MARK_REACHED) && is_entrance(code, address)) {
            walk(survey, code, address, MARK_REACHED);
            drain(survey);
        }
        if (marks & (MARK_START | MARK_INSIDE | MARK_PADDING))
            address++;
        else
            address = guess(survey, code, address);
    }
}

void follow_flow(struct survey *survey)
{
    const struct image *image = survey->image;
    uint32_t entry = image->header.e_entry;
    if (image->executable)
        flow_enter(survey, spot_at(section_at(survey, SECTION_ABSOLUTE, entry), entry));
    drain(survey);
    for (uint32_t i = 1; i < image->section_count; i++)
        if (survey->codes[i])
            guess_rest(survey, survey->codes[i]);
}
