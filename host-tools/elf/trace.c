#include "elf/trace.h"

#include "rvc/usage.h"

#define STEP_LIMIT 128
#define FORK_LIMIT 12

// The return address's copy in the stack frame is followed as one more register.
#define SLOT 32
#define BIT(reg) (1ULL << (reg))
#define CALLER_SAVED 0xf003fce2U
#define ARGUMENTS 0x0003fc00U

enum {
    CSR_UTVEC = 0x005,
    CSR_STVEC = 0x105,
    CSR_VSTVEC = 0x205,
    CSR_MTVEC = 0x305,
    CSR_MTVT = 0x307,
    CSR_MTVT2 = 0x7ec, // Nuclei's
};

struct path {
    struct code *code;
    uint32_t address;
    uint64_t holders, inexact; // sets of registers
    int32_t offsets[SLOT + 1];
    int32_t slot; // from the present sp
};

struct tracer {
    struct survey *survey;
    struct usage usage;
    struct path forks[FORK_LIMIT];
    struct spot seen[FORK_LIMIT];
    unsigned fork_count, seen_count;
};

bool sets_trap_vector(uint32_t word)
{
    unsigned csr = rv_bits(word, 31, 20), operation = rv_funct3(word);
    return rv_opcode(word) == RV_SYSTEM && (operation == 1 || operation == 2) &&
           rv_rs1(word) != RV_ZERO &&
           (csr == CSR_MTVEC || csr == CSR_STVEC || csr == CSR_UTVEC || csr == CSR_VSTVEC ||
            csr == CSR_MTVT || csr == CSR_MTVT2);
}

bool runs_on(uint32_t word)
{
    return !rv_is_wide(word) || (rv_falls_through(word) && word != RV_UNIMP);
}

static void forget(struct path *path, uint64_t registers)
{
    path->holders &= ~registers;
    path->inexact &= ~registers;
}

static void copy(struct path *path, unsigned to, unsigned from, int32_t added, bool inexact)
{
    inexact |= (path->inexact & BIT(from)) != 0;
    path->offsets[to] = (int32_t)((uint32_t)path->offsets[from] + (uint32_t)added);
    forget(path, BIT(to));
    if (to != RV_ZERO) {
        path->holders |= BIT(to);
        path->inexact |= inexact ? BIT(to) : 0;
    }
}

static void note_offset(struct usage *usage, const struct path *path, unsigned reg, int32_t added)
{
    int32_t offset = (int32_t)((uint32_t)path->offsets[reg] + (uint32_t)added);
    usage->low = MIN(usage->low, offset);
    usage->high = MAX(usage->high, offset);
}

// These return whether the instruction's result holds the address.

static bool step_arithmetic(struct usage *usage, struct path *path, uint32_t word, int32_t added)
{
    unsigned rs1 = rv_rs1(word), rs2 = rv_rs2(word), operation = rv_funct3(word);
    bool first = path->holders & BIT(rs1);
    if (rv_opcode(word) == RV_OP_IMM) {
        // Setting a low bit picks a trap vector's mode, and clearing some rounds the address.
        bool adjusts = operation == RV_OR || (operation == RV_AND && added < 0);
        if (!first || (operation != RV_ADD && !adjusts))
            return false;
        copy(path, rv_rd(word), rs1, adjusts ? 0 : added, adjusts && operation == RV_AND);
        note_offset(usage, path, rv_rd(word), 0);
        return true;
    }
    bool second = path->holders & BIT(rs2), subtracts = rv_funct7(word) == RV_ALTERNATE;
    if ((operation != RV_ADD && operation != RV_OR) || rv_funct7(word) == RV_MULDIV ||
        first == second || (subtracts && second))
        return false;
    bool moves = rs1 == RV_ZERO || rs2 == RV_ZERO;
    usage->computed |= !moves && operation == RV_ADD;
    usage->backward |= !moves && subtracts;
    copy(path, rv_rd(word), first ? rs1 : rs2, 0, !moves);
    return true;
}

static bool step_memory(struct usage *usage, struct path *path, uint32_t word, int32_t added)
{
    unsigned base = rv_rs1(word);
    if (path->holders & BIT(base)) {
        usage->loaded = true;
        note_offset(usage, path, base, added);
    }
    if (base != RV_SP)
        return false;
    if (rv_opcode(word) == RV_STORE && path->holders & BIT(rv_rs2(word))) {
        copy(path, SLOT, rv_rs2(word), 0, false);
        path->slot = added;
    } else if (path->holders & BIT(SLOT) && added == path->slot) {
        if (rv_opcode(word) == RV_LOAD) {
            copy(path, rv_rd(word), SLOT, 0, false);
            return true;
        }
        forget(path, BIT(SLOT));
    }
    return false;
}

static void step_indirect(struct usage *usage, const struct path *path, uint32_t word,
                          int32_t added)
{
    unsigned base = rv_rs1(word);
    if (!(path->holders & BIT(base)))
        return;
    note_offset(usage, path, base, added);
    if (path->inexact & BIT(base)) {
        usage->jumps_computed = true;
        usage->jump_at = spot_at(path->code->index, path->address);
    } else {
        usage->jumps = true;
        int32_t offset = (int32_t)((uint32_t)path->offsets[base] + (uint32_t)added);
        usage->resume = offset ? offset : usage->resume;
    }
}

static void fork_to(struct tracer *tracer, const struct path *path, struct spot target,
                    uint64_t registers)
{
    struct code *code = survey_code(tracer->survey, target.section);
    for (unsigned i = 0; i < tracer->seen_count; i++)
        if (tracer->seen[i].address == target.address && tracer->seen[i].section == target.section)
            return;
    if (!code || tracer->seen_count == FORK_LIMIT || !(path->holders & registers))
        return;
    tracer->seen[tracer->seen_count++] = target;
    struct path *fork = &tracer->forks[tracer->fork_count++];
    *fork = *path;
    fork->code = code;
    fork->address = target.address;
    forget(fork, ~registers);
}

// These lie outside an object, so only their names say what they do with their second argument.
static bool copies_memory(const struct symbol *callee)
{
    return strcmp(callee->name, "memcpy") == 0 || strcmp(callee->name, "memmove") == 0;
}

// A callee gets the address only as an argument.
static void step_direct(struct tracer *tracer, const struct path *path, uint32_t word)
{
    const struct code *code = path->code;
    if (rv_opcode(word) != RV_AUIPC) {
        bool calls = rv_opcode(word) == RV_JAL && rv_rd(word) != RV_ZERO;
        if (!calls || path->holders & ARGUMENTS)
            fork_to(tracer, path, jump_target(tracer->survey, code, path->address, word),
                    calls ? ARGUMENTS : ~0ULL);
        return;
    }
    uint32_t next = decode(tracer->survey, code, path->address + 4).word;
    if (rv_opcode(next) != RV_JALR || rv_rs1(next) != rv_rd(word) || !(path->holders & ARGUMENTS))
        return;
    uint32_t position = link_position(tracer->survey, code, path->address);
    if (position != UINT32_MAX && path->holders & BIT(RV_A1))
        tracer->usage.loaded |= copies_memory(
            image_symbol(tracer->survey->image, code->section->relocations[position].symbol));
    fork_to(tracer, path,
            position == UINT32_MAX ? pair_target(tracer->survey, code, path->address)
                                   : tracer->survey->links[code->index][position].target,
            ARGUMENTS);
}

static void step(struct tracer *tracer, struct path *path, uint32_t word)
{
    struct usage *usage = &tracer->usage;
    uint32_t *marks = marks_at(path->code, path->address);
    unsigned opcode = rv_opcode(word), rd = rv_rd(word), rs1 = rv_rs1(word), rs2 = rv_rs2(word);
    // A relocated immediate completes the address, and adds nothing to it.
    int32_t added = *marks & MARK_RELOCATED ? 0 : rv_offset(word);
    usage->reads += (path->holders & BIT(rs1) && rv_use_of(word, rs1)) ||
                    (path->holders & BIT(rs2) && rv_use_of(word, rs2));
    bool result = false;
    if (opcode == RV_OP_IMM || opcode == RV_OP) {
        result = step_arithmetic(usage, path, word, added);
    } else if (opcode == RV_LOAD || opcode == RV_LOAD_FP || rv_is_store(word)) {
        result = step_memory(usage, path, word, added);
    } else if (opcode == RV_JALR) {
        step_indirect(usage, path, word, added);
    } else if (opcode == RV_BRANCH || opcode == RV_JAL || opcode == RV_AUIPC) {
        step_direct(tracer, path, word);
    } else if (sets_trap_vector(word) && path->holders & BIT(rs1)) {
        usage->vector = true;
        *marks |= MARK_TRACED;
    }
    if (rv_is_jump(word) && rd == RV_RA)
        forget(path, CALLER_SAVED);
    if (!result && rv_writes(word, rd))
        forget(path, BIT(rd));
    if (rd == RV_SP && rv_writes(word, rd)) {
        if (opcode == RV_OP_IMM && rs1 == RV_SP)
            path->slot -= added;
        else
            forget(path, BIT(SLOT));
    }
}

struct usage trace(struct survey *survey, struct code *code, uint32_t from, unsigned reg)
{
    struct tracer tracer;
    tracer.survey = survey;
    tracer.usage = (struct usage){};
    tracer.forks[0] =
        (struct path){.code = code, .address = from, .holders = BIT(reg) & ~BIT(RV_ZERO)};
    tracer.fork_count = 1;
    tracer.seen_count = 0;
    for (unsigned steps = 0; tracer.fork_count > 0;) {
        struct path path = tracer.forks[--tracer.fork_count];
        for (uint32_t first = path.address; path.holders && steps < STEP_LIMIT; steps++) {
            struct decoded next = decode(survey, path.code, path.address);
            uint32_t marks = next.size ? *marks_at(path.code, path.address) : MARK_DATA;
            if (marks & (MARK_DATA | MARK_MAPPED_DATA) ||
                (marks & MARK_SIZED && !(marks & MARK_INTERIOR) && path.address != first))
                break;
            if (rv_is_wide(next.word))
                step(&tracer, &path, next.word);
            if (!runs_on(next.word))
                break;
            path.address += next.size;
        }
    }
    return tracer.usage;
}
