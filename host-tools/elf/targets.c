// Marks what references point at, and what the code then does with those addresses.
#include "debug/debug.h"
#include "elf/trace.h"
#include "rvc/usage.h"

static struct code *code_of(const struct survey *survey, struct spot spot)
{
    struct code *code = survey_code(survey, spot.section);
    return code_spans(code, spot.anchor) ? code : nullptr;
}

// Only an address that is taken can be seen to be aligned, and asking for it may leave no trace.
static void mark_taken(struct survey *survey, struct spot target, bool by_function_name)
{
    struct code *code = code_of(survey, target);
    if (!code)
        return;
    uint32_t *marks = marks_at(code, target.anchor);
    *marks |= MARK_TAKEN | (*marks & MARK_FUNCTION ? 0 : MARK_SEED);
    // The low bits of a trap vector hold its mode, and those of other pointers may hold a tag.
    if (target.address - target.anchor == 1 || target.address - target.anchor == 3)
        keep_roundness(survey, code, target.anchor, MAX(code->log, HANDLER_LOG));
    if (!by_function_name || target.address != target.anchor ||
        MIN(roundness(target.anchor), code->log) > 2)
        keep_roundness(survey, code, target.anchor, MAX(code->log, 2));
}

static void keep_offsets(struct survey *survey, struct code *code, uint32_t base,
                         const struct usage *usage, const char *reason)
{
    int64_t low = MAX((int64_t)base + usage->low, code->start);
    int64_t high = MIN((int64_t)base + usage->high + 1, code->end);
    freeze(survey, code, low, high, reason);
    keep_stride(survey, code, base, base + (uint32_t)usage->resume);
}

static bool holds_relocated_data(const struct survey *survey, const struct code *code,
                                 uint32_t address)
{
    const struct section *section = code->section;
    for (uint32_t i = first_relocation(section, address);
         i < section->relocation_count && section->relocations[i].address == address; i++)
        if (survey->links[code->index][i].kind == LINK_DATA)
            return true;
    return false;
}

static void apply_usage(struct survey *survey, struct spot target, const struct usage *usage,
                        bool to_boundary)
{
    struct code *code = code_of(survey, target);
    uint32_t *marks = marks_at(code, target.anchor);
    // A table with relocations of its own needs no help.
    if (usage->jumps_computed && holds_relocated_data(survey, code, target.anchor))
        return;
    if (usage->vector) {
        *marks |= MARK_HANDLER | MARK_SEED;
        if (!(*marks & (MARK_DATA | MARK_MAPPED_DATA)))
            flow_enter(survey, target);
        keep_roundness(survey, code, target.anchor, MAX(code->log, HANDLER_LOG));
    }
    if (usage->jumps && !usage->computed && usage->resume == 0 && target.anchor == target.address) {
        *marks |= MARK_JUMPED;
        flow_enter(survey, target);
    }
    // A script's symbol for the start of some code is there to copy or check it as a whole.
    if (to_boundary && !usage->jumps_computed && !usage->resume)
        return;
    if (usage->loaded) {
        *marks |= MARK_LOADED | MARK_SEED;
        keep_roundness(survey, code, target.anchor, 2);
    }
    if (usage->computed)
        *marks |= MARK_SEED | MARK_COMPUTED | (usage->backward || usage->low ? MARK_BACKWARD : 0);
    if (usage->jumps_computed)
        *marks_at(code_of(survey, usage->jump_at), usage->jump_at.anchor) |= MARK_TRACED;
    if (usage->jumps_computed && usage->loaded)
        *marks |= MARK_TRACED;
    bool is_data = *marks & (MARK_DATA | MARK_MAPPED_DATA);
    if (!is_data && !usage->vector && (usage->low || usage->high) &&
        (usage->resume || *marks & (MARK_INTERIOR | MARK_FUNCTION | MARK_MAPPED_CODE)))
        keep_offsets(survey, code, target.address, usage, "a constant is added to its address");
}

static void follow_address(struct survey *survey, struct code *user, uint32_t address,
                           struct spot target, bool to_boundary)
{
    struct decoded own = decode(survey, user, address);
    unsigned opcode = rv_opcode(own.word);
    struct usage usage = {.loaded = opcode == RV_LOAD || rv_is_store(own.word)};
    if (opcode == RV_LUI || opcode == RV_AUIPC || opcode == RV_OP_IMM)
        usage = trace(survey, user, address + own.size, rv_rd(own.word));
    apply_usage(survey, target, &usage, to_boundary);
}

static bool reads_link(const struct usage *usage)
{
    return usage->loaded || usage->jumps_computed || usage->resume != 0;
}

void mark_call(struct survey *survey, struct code *code, uint32_t back, unsigned link,
               struct spot callee)
{
    struct code *other = code_of(survey, callee);
    if (!other)
        return;
    uint32_t *marks = marks_at(other, callee.anchor);
    if (!(*marks & (MARK_JUMPED | MARK_FUNCTION)))
        flow_enter(survey, callee);
    *marks |= MARK_JUMPED | (link == RV_ZERO ? 0 : MARK_CALLED);
    if (link == RV_ZERO || (link == RV_RA && *marks & MARK_CHECKED && !(*marks & MARK_READS_LINK)))
        return;
    struct usage usage = trace(survey, other, callee.anchor, link);
    if (link == RV_RA)
        *marks |= MARK_CHECKED | (reads_link(&usage) ? MARK_READS_LINK : 0);
    if (!reads_link(&usage) && !(other == code && callee.anchor == back))
        return;
    *marks_at(code, back) |= MARK_ODD_RETURN | MARK_SEED | (usage.loaded ? MARK_LOADED : 0) |
                             (usage.computed ? MARK_COMPUTED : 0);
    keep_roundness(survey, code, back, 2);
    usage.low = MIN(usage.low, -1);
    keep_offsets(survey, code, back, &usage, "the callee uses its return address");
    if (usage.resume > 0 && !usage.jumps_computed)
        flow_enter(survey, spot_at(code->index, back + (uint32_t)usage.resume));
}

// The first instruction of a pair leaves its register set, which only a shorter form would change.
static void mark_call_pair(struct survey *survey, struct code *code, uint32_t address,
                           struct spot callee)
{
    uint32_t jalr = section_word(code->section, address + 4);
    struct code *other = code_of(survey, callee);
    mark_call(survey, code, address + 8, rv_rd(jalr), callee);
    if (other && rv_rs1(jalr) != rv_rd(jalr) && survey->image->executable &&
        !(*marks_at(other, callee.anchor) & MARK_SIZED && rv_rs1(jalr) == RV_T1) &&
        trace(survey, other, callee.anchor, rv_rs1(jalr)).reads > 0)
        freeze(survey, code, address, address + 8, "the callee reads what the call leaves behind");
}

static bool completes(struct survey *survey, struct code *code, uint32_t address, unsigned reg)
{
    struct decoded next = decode(survey, code, address);
    if (next.size != 4 || rv_use_of(next.word, reg) != RV_USE_BASE ||
        *marks_at(code, address) & (MARK_RELOCATED | MARK_JUMPED | MARK_MAPPED_DATA))
        return false;
    return rv_writes(next.word, reg) || !runs_on(next.word) ||
           trace(survey, code, address + 4, reg).reads == 0;
}

void mark_bare_auipc(struct survey *survey, struct code *code, uint32_t address)
{
    static const char reason[] = "an auipc with no relocation counts from here";
    uint32_t word = section_word(code->section, address), *marks = marks_at(code, address);
    // Zicfilp's landing pad, which must lie on a multiple of 4.
    if (rv_rd(word) == RV_ZERO) {
        keep_roundness(survey, code, address, 2);
        return;
    }
    if ((*marks & MARK_REACHED || survey->expanding) &&
        completes(survey, code, address + 4, rv_rd(word))) {
        struct spot target = pair_target(survey, code, address);
        if (survey->image->executable || target.section == code->index) {
            *marks |= MARK_PAIRED;
            if (rv_opcode(section_word(code->section, address + 4)) == RV_JALR) {
                mark_call_pair(survey, code, address, target);
            } else if (code_of(survey, target)) {
                mark_taken(survey, target, false);
                follow_address(survey, code, address + 4, target, false);
            }
            return;
        }
    }
    struct usage usage = trace(survey, code, address + 4, rv_rd(word));
    uint32_t base = address + (uint32_t)rv_imm_u(word);
    if (usage.reads == 0 && rv_imm_u(word) != 0)
        return;
    *marks |= MARK_SEED | MARK_TAKEN | (usage.computed ? MARK_COMPUTED : 0) |
              (usage.backward ? MARK_BACKWARD : 0);
    keep_roundness(survey, code, address, usage.vector ? MAX(code->log, HANDLER_LOG) : 2);
    int32_t offsets[] = {usage.low, usage.high};
    for (unsigned i = 0; i < G_N_ELEMENTS(offsets); i++) {
        uint32_t target = base + (uint32_t)offsets[i];
        if (code_spans(code, target)) {
            freeze(survey, code, MIN(address, target), MAX(address, target) + 1, reason);
            keep_stride(survey, code, address, target);
            *marks_at(code, target) |= MARK_TAKEN | MARK_SEED | (usage.loaded ? MARK_LOADED : 0) |
                                       (usage.computed ? MARK_COMPUTED : 0);
        } else if (survey->image->executable) {
            keep_address(survey, spot_at(code->index, address), reason, nullptr);
            keep_address(survey, spot_at(section_at(survey, code->index, target), target), reason,
                         nullptr);
        }
    }
}

// An entry of a jump table has a neighbour that points into code too.
static bool is_case(const struct survey *survey, uint32_t index, uint32_t position)
{
    const struct section *section = &survey->image->sections[index];
    const struct link *links = survey->links[index];
    uint32_t marks =
        *marks_at(code_of(survey, links[position].target), links[position].target.anchor);
    if (!(marks & MARK_INTERIOR) || marks & (MARK_LABEL | MARK_FUNCTION))
        return false;
    for (uint32_t i = position < 2 ? 0 : position - 2;
         i <= position + 2 && i < section->relocation_count; i++) {
        uint32_t apart = section->relocations[i].address - section->relocations[position].address;
        if (apart != 0 && apart + 4 <= 8 && links[i].kind == LINK_DATA &&
            links[i].target.section == links[position].target.section)
            return true;
    }
    return false;
}

static void mark_pointer(struct survey *survey, uint32_t index, uint32_t position, bool by_name)
{
    const struct relocation *relocation = &survey->image->sections[index].relocations[position];
    const struct link *link = &survey->links[index][position];
    if (is_case(survey, index, position))
        *marks_at(code_of(survey, link->target), link->target.anchor) |= MARK_TAKEN | MARK_CASE;
    else
        mark_taken(survey, link->target, by_name);
    // The size of some code: what lies between its ends must stay there.
    if (relocation_field(relocation->type).action == FIELD_SUBTRACT && position > 0 &&
        relocation[-1].address == relocation->address &&
        link[-1].target.section == link->target.section &&
        !(*marks_at(code_of(survey, link->target), link->target.anchor) & MARK_DATA)) {
        *marks_at(code_of(survey, link->target), link->target.anchor) |= MARK_CASE;
        struct range join = {link->target.section, MIN(link->target.anchor, link[-1].target.anchor),
                             MAX(link->target.anchor, link[-1].target.anchor)};
        g_array_append_val(survey->joins, join);
    }
}

static bool is_label(const struct symbol *symbol)
{
    return symbol->type == STT_NOTYPE && !is_temporary(symbol);
}

static bool is_boundary(const struct survey *survey, const struct symbol *symbol,
                        struct spot target)
{
    const struct code *code = code_of(survey, target);
    return is_label(symbol) && survey->image->executable &&
           (*marks_at(code, target.anchor) & MARK_SIZED || target.anchor == code->start);
}

// Through the GOT, it is the load that yields a symbol's address.
static void follow_got_entry(struct survey *survey, struct code *code, uint32_t address,
                             struct spot auipc)
{
    if (auipc.section != code->index || !code_spans(code, auipc.anchor))
        return;
    uint32_t position = link_position(survey, code, auipc.anchor);
    if (position == UINT32_MAX || code->section->relocations[position].type != R_RISCV_GOT_HI20)
        return;
    uint32_t word = section_word(code->section, address);
    const struct symbol *symbol =
        image_symbol(survey->image, code->section->relocations[position].symbol);
    struct spot target = spot_at(symbol->section, symbol->value);
    if (rv_opcode(word) != RV_LOAD || !code_of(survey, target))
        return;
    struct usage usage = trace(survey, code, address + 4, rv_rd(word));
    apply_usage(survey, target, &usage, is_boundary(survey, symbol, target));
}

static void mark_link(struct survey *survey, uint32_t index, uint32_t position)
{
    const struct relocation *relocation = &survey->image->sections[index].relocations[position];
    const struct link *link = &survey->links[index][position];
    struct code *code = survey->codes[index], *other = code_of(survey, link->target);
    if (link->kind == REF_PC_LOW)
        follow_got_entry(survey, code, relocation->address, link->target);
    if (!other || link->kind >= LINK_NONE || link->kind == REF_OPAQUE || link->kind == REF_PC_LOW)
        return;
    uint32_t address = relocation->address, marks = *marks_at(other, link->target.anchor);
    if (link->kind <= REF_JUMP) {
        struct decoded own = decode(survey, code, address);
        mark_call(survey, code, address + own.size,
                  link->kind == REF_JUMP ? rv_rd(own.word) : RV_ZERO, link->target);
        return;
    }
    if (link->kind == LINK_CALL) {
        mark_call_pair(survey, code, address, link->target);
        return;
    }
    const struct symbol *symbol = image_symbol(survey->image, relocation->symbol);
    bool by_name = marks & MARK_FUNCTION && !is_label(symbol);
    if (link->kind == LINK_DATA) {
        mark_pointer(survey, index, position, by_name);
        return;
    }
    mark_taken(survey, link->target, by_name);
    if (relocation->type == R_RISCV_GOT_HI20 && !survey->image->executable)
        return;
    follow_address(survey, code, address, link->target, is_boundary(survey, symbol, link->target));
}

void mark_targets(struct survey *survey)
{
    const struct image *image = survey->image;
    for (uint32_t i = 1; i < image->section_count; i++)
        for (uint32_t j = 0; survey->links[i] && j < image->sections[i].relocation_count; j++)
            mark_link(survey, i, j);
    for (unsigned i = 0; i < survey->patches->len; i++)
        mark_taken(survey, g_array_index(survey->patches, struct patch, i).value, false);
    for (unsigned i = 0; i < survey->landings->len; i++) {
        const struct debug_extent *pad = &g_array_index(survey->landings, struct debug_extent, i);
        struct code *code = code_of(survey, spot_at(pad->section, pad->address));
        if (code)
            *marks_at(code, pad->address) |= MARK_TAKEN | MARK_CASE | MARK_JUMPED;
        flow_enter(survey, spot_at(pad->section, pad->address));
    }
}

// With label + n in code, n may count instructions or bytes. Both stay true if nothing between
// the two changes. From data, n is an index, and the sum may lie anywhere.
static void settle_offset(struct survey *survey, struct spot *target)
{
    struct code *code = code_of(survey, *target);
    if (!code || !code_spans(code, target->address))
        return;
    uint32_t from = target->anchor, to = target->address & ~1U, *marks = marks_at(code, to);
    bool from_code = *marks_at(code, from) & (MARK_START | MARK_PADDING);
    if (to == from || to < code->start || (!from_code && (to < from || !(*marks & MARK_START))))
        return;
    if (to - from == 2)
        keep_stride(survey, code, from, to);
    if (to - from == 2 && !(*marks & MARK_START)) {
        freeze(survey, code, from, to, nullptr);
        return;
    }
    *marks |= MARK_TAKEN | MARK_SEED |
              (*marks_at(code, from) & (MARK_COMPUTED | MARK_BACKWARD | MARK_HANDLER));
    freeze(survey, code, MIN(from, to), MAX(from, to) + 1, "a constant is added to its address");
    keep_roundness(survey, code, to, *marks & MARK_HANDLER ? MAX(code->log, HANDLER_LOG) : 2);
    target->anchor = to;
}

void settle_offsets(struct survey *survey)
{
    const struct image *image = survey->image;
    for (uint32_t i = 1; i < image->section_count; i++) {
        for (uint32_t j = 0; survey->links[i] && j < image->sections[i].relocation_count; j++) {
            struct link *link = &survey->links[i][j];
            if (link->target.anchor != link->target.address && link->kind < LINK_NONE &&
                link->kind != REF_PC_LOW)
                settle_offset(survey, &link->target);
        }
    }
}
