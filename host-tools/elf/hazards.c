// Finds the code whose layout matters. A stretch is code that has one way in: it ends where
// control cannot run on and the next instruction is entered in its own right.
#include "elf/trace.h"
#include "rvc/usage.h"

#define NOWHERE UINT32_MAX
#define PAGE_LOG 12
#define LONGEST_STUB 128

struct sweep {
    struct survey *survey;
    struct code *code;
    uint32_t last_word; // of the last instruction

    uint32_t stretch, seed; // where the stretch starts, and its first seed
    uint32_t entry;         // of the table that the seed may begin: the last one so far
    struct range run;       // two instructions at a computed address
    uint32_t seed_marks;    // of all its seeds
    uint32_t member,
        pitch; // of functions that a jump may count from the first: the last, and the step
    bool is_table, is_array, has_trap_return;

    uint32_t function, last_length;
    uint32_t anchor; // the last label in the function that something may count from
    bool returns, traps_back, jumps_blindly, has_unreached, jumps_by_offsets, has_hidden_code;
};

static bool is_plain_jump(uint32_t word)
{
    return rv_opcode(word) == RV_JAL && rv_rd(word) == RV_ZERO;
}

// With no further entries to show a table, the step is that of the first instructions.
static void keep_run(struct sweep *sweep)
{
    keep_stride(sweep->survey, sweep->code, sweep->run.start, sweep->run.end);
    sweep->run = (struct range){};
}

static void end_stretch(struct sweep *sweep, uint32_t end)
{
    keep_run(sweep);
    uint32_t marks = sweep->seed_marks;
    if (sweep->seed != NOWHERE || sweep->has_trap_return) {
        const char *reason = marks & MARK_COMPUTED ? "an address in it is computed"
                             : sweep->is_table     ? "it is a table of jumps"
                             : sweep->is_array     ? "it may be an array of functions"
                             : marks & MARK_HANDLER || sweep->has_trap_return ? "it handles traps"
                             : marks & MARK_ODD_RETURN ? "the callee uses its return address"
                             : marks & MARK_LOADED     ? "it is read as data"
                                                       : "the address of a label in it is taken";
        bool whole = marks & MARK_BACKWARD || sweep->has_trap_return;
        freeze(sweep->survey, sweep->code, whole ? sweep->stretch : sweep->seed, end, reason);
    }
    sweep->stretch = end;
    sweep->seed = NOWHERE;
    sweep->seed_marks = 0;
    sweep->is_table = sweep->is_array = sweep->has_trap_return = false;
}

static uint32_t sized_length(const struct code *code, uint32_t start)
{
    uint32_t end = start + 1;
    while (*marks_at(code, end) & MARK_INTERIOR)
        end++;
    return end - start;
}

// Whether the stretch starts with a named function, to whose address a variable is added.
static bool counts_functions(const struct sweep *sweep)
{
    if (sweep->seed == NOWHERE || sweep->is_array || sweep->is_table)
        return false;
    uint32_t marks = *marks_at(sweep->code, sweep->seed);
    return marks & ANY_NAME &&
           (marks & (MARK_COMPUTED | MARK_BACKWARD | MARK_CASE | MARK_INTERIOR)) == MARK_COMPUTED;
}

// A block within one of those functions, and not the next of them.
static bool is_inner_block(const struct sweep *sweep, uint32_t marks)
{
    return counts_functions(sweep) &&
           (marks & MARK_INTERIOR || (marks & (MARK_JUMPED | ANY_NAME)) == MARK_JUMPED);
}

// The sum may lead to those that lie at even steps, whatever their sizes, and to those that
// nothing else leads to.
static bool is_counted_to(struct sweep *sweep, uint32_t address)
{
    uint32_t step = address - MAX(sweep->member, sweep->seed);
    if (sweep->member <= sweep->seed)
        sweep->pitch = step;
    sweep->member = address;
    return step == sweep->pitch || (*marks_at(sweep->code, address) &
                                    (MARK_SIZED | MARK_JUMPED | MARK_TAKEN)) == MARK_SIZED;
}

static bool starts_stretch(struct sweep *sweep, uint32_t address, uint32_t word)
{
    uint32_t marks = *marks_at(sweep->code, address);
    if (marks & MARK_ENTERED || is_inner_block(sweep, marks) ||
        (marks & ANY_NAME && counts_functions(sweep) && is_counted_to(sweep, address)) ||
        !(marks & (MARK_JUMPED | MARK_FUNCTION | MARK_GLOBAL)))
        return false;
    if (sweep->seed == NOWHERE)
        return true;
    // The entries of a table may have names and sizes, and may be jumped to as well.
    if (marks & MARK_SIZED)
        return !(sweep->is_array || sweep->seed_marks & (MARK_COMPUTED | MARK_HANDLER)) ||
               sized_length(sweep->code, address) != sweep->last_length;
    return !is_plain_jump(word) && word != RV_MRET;
}

static void keep_entry_aligned(struct sweep *sweep)
{
    struct survey *survey = sweep->survey;
    struct code *code = sweep->code;
    uint32_t start = sweep->function, marks = *marks_at(code, start);
    if (!(marks & MARK_START) ||
        !(marks & (survey->image->executable ? MARK_TAKEN : MARK_TAKEN | MARK_GLOBAL)))
        return;
    // A trap vector must be a multiple of 4, and ordinary functions, which return, make poor ones.
    if (sweep->traps_back)
        keep_roundness(survey, code, start, MAX(code->log, HANDLER_LOG));
    else if (!sweep->returns || !(marks & MARK_FUNCTION) || survey->blind_vector ||
             (!is_shifted(code, start) && MIN(code->log, roundness(start)) > 2))
        keep_roundness(survey, code, start, MAX(code->log, 2));
}

static void end_function(struct sweep *sweep, uint32_t end)
{
    struct code *code = sweep->code;
    if (sweep->jumps_by_offsets || sweep->has_hidden_code ||
        (sweep->jumps_blindly && sweep->has_unreached))
        freeze(sweep->survey, code, sweep->function, end,
               sweep->has_hidden_code ? "data lies among the code" : "a jump in it is computed");
    if (sweep->has_hidden_code)
        keep_stride(sweep->survey, code, sweep->function, end);
    // A function that is copied has a size somewhere, which only a relocation would keep true.
    constexpr uint32_t copied = MARK_SIZED | MARK_LOADED;
    if ((*marks_at(code, sweep->function) & (copied | MARK_CASE)) == copied) {
        uint32_t last = sweep->function + sized_length(code, sweep->function);
        if (!(*marks_at(code, last) & MARK_TAKEN))
            keep_stride(sweep->survey, code, sweep->function, last);
    }
    keep_entry_aligned(sweep);
    sweep->last_length = end - sweep->function;
    sweep->function = end;
    if (!(*marks_at(code, end) & MARK_ENTERED) && sweep->seed == NOWHERE)
        sweep->anchor = NOWHERE;
    sweep->returns = sweep->traps_back = sweep->jumps_blindly = false;
    sweep->has_unreached = sweep->jumps_by_offsets = sweep->has_hidden_code = false;
}

// What nothing refers to can only be found by counting from something else.
static void note_unreferenced(struct sweep *sweep, uint32_t address, uint32_t size)
{
    struct code *code = sweep->code;
    uint32_t from = sweep->anchor != NOWHERE ? sweep->anchor : address;
    if (address > code->start && *marks_at(code, address) & MARK_INTERIOR)
        from = MIN(from, address - 1);
    bool is_code = *marks_at(code, address) & MARK_START;
    freeze(sweep->survey, code, from, address + size,
           is_code ? "nothing refers to some code in it" : nullptr);
    if (sweep->anchor != NOWHERE && sweep->seed == NOWHERE)
        sweep->anchor = address;
}

static void note_seed(struct sweep *sweep, uint32_t address, struct decoded own)
{
    struct code *code = sweep->code;
    uint32_t marks = *marks_at(code, address);
    bool is_label = marks & (MARK_TAKEN | MARK_GLOBAL | MARK_LABEL) || address == code->start;
    if (is_label && !(marks & MARK_CASE) && is_plain_jump(own.word)) {
        uint32_t next = address + own.size;
        while (*marks_at(code, next) & MARK_PADDING)
            next++;
        if (next - address >= 4 && is_plain_jump(decode(sweep->survey, code, next).word) &&
            (*marks_at(code, next) & (MARK_START | MARK_SIZED)) == MARK_START) {
            sweep->is_table = true;
            keep_roundness(sweep->survey, code, address, MAX(code->log, 2));
            marks |= MARK_SEED;
        }
    }
    if (marks & MARK_SIZED && marks & MARK_TAKEN) {
        uint32_t length = sized_length(code, address), next = *marks_at(code, address + length);
        if (next & MARK_SIZED && !(next & (MARK_TAKEN | MARK_JUMPED)) && length <= LONGEST_STUB &&
            sized_length(code, address + length) == length) {
            sweep->is_array = true;
            marks |= MARK_SEED | (next & MARK_GLOBAL ? 0 : MARK_COMPUTED);
        }
    }
    if (marks & MARK_SEED) {
        sweep->seed = MIN(sweep->seed, address);
        sweep->seed_marks |= marks;
    }
    // The distances from the base of a table that has relocations follow the code.
    if (marks & MARK_CASE)
        marks &= ~MARK_COMPUTED;
    if (marks & MARK_COMPUTED && !(marks & MARK_BACKWARD) && runs_on(own.word)) {
        keep_run(sweep);
        uint32_t next = address + own.size;
        sweep->run =
            (struct range){code->index, address, next + decode(sweep->survey, code, next).size};
    }
    if (marks & MARK_COMPUTED && marks & MARK_BACKWARD && address - sweep->stretch >= 4)
        keep_stride(sweep->survey, code, address - 4, address);
    if ((marks & MARK_TAKEN && !(marks & MARK_CASE)) || marks & MARK_SEED || address == code->start)
        sweep->anchor = address;
}

static void note_system(struct sweep *sweep, uint32_t address, uint32_t word)
{
    struct survey *survey = sweep->survey;
    struct code *code = sweep->code;
    if (word == RV_MRET || word == RV_SRET)
        sweep->has_trap_return = sweep->traps_back = true;
    if (word == RV_EBREAK && sweep->last_word == SEMIHOSTING_BEFORE && address - code->start >= 4 &&
        decode(survey, code, address + 4).word == SEMIHOSTING_AFTER) {
        freeze(survey, code, address - 4, address + 8, "it is a semihosting call");
        // It stays within the smallest aligned block that holds it, and so within a page.
        unsigned log = is_shifted(code, address) ? 0 : g_bit_storage((address - 4) ^ (address + 7));
        keep_alignment(survey, code, address - 4, CLAMP(log, 4, PAGE_LOG));
    }
}

static void visit_instruction(struct sweep *sweep, uint32_t address, struct decoded own)
{
    struct code *code = sweep->code;
    const uint32_t *marks = marks_at(code, address);
    unsigned opcode = rv_opcode(own.word);
    if (starts_stretch(sweep, address, own.word))
        end_stretch(sweep, address);
    // Assemblers round a section's size up with nops, which the linker may then leave anywhere.
    bool is_fill = own.word == RV_NOP && !(*marks & MARK_REACHED);
    // Each entry of a table must stay as far from the one before.
    bool is_entry = !(*marks & MARK_ENTERED) && !is_fill && !is_inner_block(sweep, *marks);
    if (is_entry && sweep->seed != NOWHERE &&
        (sweep->is_table || sweep->seed_marks & MARK_COMPUTED || !(*marks & MARK_REACHED)) &&
        !(sweep->seed_marks & (MARK_ODD_RETURN | MARK_CASE)) &&
        !(*marks & (MARK_CASE | MARK_TAKEN))) {
        keep_slot(sweep->survey, code, sweep->entry, address);
        if (sweep->run.start == sweep->entry)
            sweep->run = (struct range){};
    }
    if (is_entry || sweep->seed == NOWHERE)
        sweep->entry = address;
    if (*marks & (MARK_TAKEN | MARK_GLOBAL | MARK_LABEL | MARK_SEED) || address == code->start)
        note_seed(sweep, address, own);
    if (!(*marks & MARK_REACHED) && !is_fill) {
        sweep->has_unreached = true;
        note_unreferenced(sweep, address, own.size);
        if (!(*marks & (MARK_ENTERED | MARK_MAPPED_CODE)) && !is_shifted(code, address))
            keep_alignment(sweep->survey, code, address, MIN(2, code->log));
    } else if (*marks & (MARK_MAPPED_DATA | MARK_DATA)) {
        freeze(sweep->survey, code, address, address + own.size, "it was written as data");
    }
    if (own.size == 4 && marks[2] & (MARK_JUMPED | MARK_TAKEN)) {
        sweep->seed = MIN(sweep->seed, address);
        keep_stride(sweep->survey, code, address, address + 8);
    }
    if (opcode == RV_SYSTEM) {
        note_system(sweep, address, own.word);
    } else if (opcode == RV_JALR) {
        sweep->returns |= own.word == RV_RETURN;
        sweep->jumps_by_offsets |= *marks & MARK_TRACED && !(sweep->seed_marks & MARK_COMPUTED);
        sweep->jumps_blindly |= rv_rd(own.word) == RV_ZERO && own.word != RV_RETURN &&
                                rv_opcode(sweep->last_word) != RV_AUIPC;
    } else if (own.word == RV_NOP && *marks & MARK_SIZED && *marks & MARK_TAKEN) {
        sweep->seed = MIN(sweep->seed, address); // room to patch the function at run time
    }
    sweep->last_word = own.word;
}

// Data may hold offsets that the assembler worked out, if a jump goes by it or if they lead to code
// that nothing else does. Each is a byte, halfword or word, and counts from the table or itself.
static void keep_bare_offsets(struct sweep *sweep, uint32_t table, uint32_t end)
{
    struct code *code = sweep->code;
    bool is_traced = *marks_at(code, table) & MARK_TRACED;
    uint32_t ways_in = is_traced ? 0 : MARK_JUMPED | MARK_TAKEN | MARK_GLOBAL | MARK_ENTERED;
    for (unsigned width = is_traced ? 1 : 2; width <= 4; width *= 2) {
        bool fits = true;
        for (uint32_t entry = table; fits && end - entry >= width; entry += width) {
            uint32_t offset = 0;
            memcpy(&offset, code->section->data + (entry - code->start), width);
            uint32_t back = width < 4 ? (uint32_t)rv_signed(offset, 8 * width) : offset;
            uint32_t targets[] = {table + offset, entry + offset, table + back, entry + back};
            fits = offset == 0;
            for (unsigned i = 0; i < G_N_ELEMENTS(targets); i++) {
                if (!code_spans(code, targets[i]) ||
                    (*marks_at(code, targets[i]) & (MARK_START | ways_in)) != MARK_START)
                    continue;
                fits = true;
                freeze(sweep->survey, code, MIN(table, targets[i]), MAX(table, targets[i]) + 1,
                       "a table holds offsets into it");
                keep_stride(sweep->survey, code, table, targets[i]);
            }
        }
    }
}

// Returns where the data ends, or where a function starts within it.
static uint32_t visit_data(struct sweep *sweep, uint32_t start)
{
    struct code *code = sweep->code;
    uint32_t marks = *marks_at(code, start), end = start + 1;
    while (end < code->end && !(*marks_at(code, end) & (MARK_START | MARK_PADDING)) &&
           !starts_function(code, end))
        end++;
    if (starts_function(code, start) || marks & MARK_TAKEN)
        end_stretch(sweep, start);
    if (marks & MARK_TAKEN)
        keep_bare_offsets(sweep, start, end);
    else
        note_unreferenced(sweep, start, end - start);
    // With no mapping symbol to say where the data ends, some of it may be code.
    sweep->has_hidden_code |= marks & MARK_ENTERED && end - start > 4 &&
                              !(marks & (MARK_MAPPED_DATA | MARK_DATA | MARK_TAKEN)) &&
                              !(*marks_at(code, end) & MARK_REACHED && marks & MARK_ODD_RETURN &&
                                !(marks & MARK_COMPUTED));
    if (marks & MARK_ENTERED)
        *marks_at(code, end) |= MARK_ENTERED;
    sweep->last_word = 0;
    return end;
}

void find_hazards(struct survey *survey, struct code *code)
{
    struct sweep sweep = {.survey = survey,
                          .code = code,
                          .stretch = code->start,
                          .function = code->start,
                          .seed = NOWHERE,
                          .anchor = NOWHERE};
    for (uint32_t address = code->start; address < code->end;) {
        uint32_t marks = *marks_at(code, address);
        if (address > code->start && starts_function(code, address))
            end_function(&sweep, address);
        if (marks & MARK_START) {
            struct decoded own = decode(survey, code, address);
            visit_instruction(&sweep, address, own);
            address += own.size;
        } else if (marks & MARK_PADDING) {
            if (marks & MARK_SEED && (marks & MARK_REACHED))
                sweep.seed = MIN(sweep.seed, address);
            address++;
        } else {
            address = visit_data(&sweep, address);
        }
    }
    end_function(&sweep, code->end);
    end_stretch(&sweep, code->end);
}
