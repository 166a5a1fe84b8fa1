// An RV32IMC interpreter that carries, beside each register, the bits of it that are undefined.
#include "loader/alu.h"
#include "loader/checker.h"

RV_INLINE void depend_on(struct guest *guest, unsigned reg)
{
    if (guest->check->undefined[reg] != 0)
        checker_depends_on(guest, reg);
}

// Each of the following returns false if the guest has crashed.

static bool illegal(struct guest *guest)
{
    return checker_crash(guest, FINDING_ILLEGAL, guest->pc);
}

RV_INLINE bool operate(struct guest *guest, uint32_t word)
{
    struct check *check = guest->check;
    if (!is_valid_operation(word))
        return illegal(guest);

    bool is_register_form = rv_opcode(word) == RV_OP;
    bool alternate =
        rv_funct7(word) == RV_ALTERNATE && (is_register_form || rv_funct3(word) == RV_SRL);
    struct operand a = {guest->x[rv_rs1(word)], check->undefined[rv_rs1(word)]};
    struct operand b = {(uint32_t)rv_imm_i(word), 0};
    if (is_register_form)
        b = (struct operand){guest->x[rv_rs2(word)], check->undefined[rv_rs2(word)]};

    uint32_t value = is_register_form && rv_funct7(word) == RV_MULDIV
                         ? multiply_or_divide(rv_funct3(word), a.value, b.value)
                         : compute(rv_funct3(word), alternate, a.value, b.value);
    uint32_t undefined = 0;
    if ((a.undefined | b.undefined) != 0) {
        undefined = spread(word, alternate, a, b);
        check->origins[rv_rd(word)] =
            shadow_pick_up(guest, a.undefined != 0 ? rv_rs1(word) : rv_rs2(word));
    }
    if (rv_rd(word) == RV_SP && value <= guest->stack_limit) {
        check->has_own_stack |= rv_rs1(word) != RV_SP;
        if (!check->has_own_stack && value < guest->stack_limit &&
            memory_within(a.value, 0, guest->stack_limit, guest->memory_end))
            return checker_crash(guest, FINDING_STACK_OVERFLOW,
                                 guest->stack_top - guest->stack_limit);
    }
    checker_set_register(guest, rv_rd(word), value, undefined);
    return true;
}

RV_INLINE bool check_alignment(struct guest *guest, uint32_t address, uint32_t size)
{
    return (address & (size - 1)) == 0 || (guest->image.flags & LOAD_FIX_MISALIGNED) ||
           checker_crash(guest, FINDING_MISALIGNED, address);
}

// A load or store has missed the guest's memory.
static bool stray(struct guest *guest, uint32_t word, enum finding_kind kind)
{
    uint32_t lost_at = guest->check->sp_lost_at;
    if (rv_rs1(word) != RV_SP || lost_at == 0)
        return checker_crash(guest, kind, access_address(guest, word));
    guest->crash = (struct finding){.kind = FINDING_WILD_SP, .pc = lost_at};
    return false;
}

static bool load(struct guest *guest, uint32_t word)
{
    uint32_t address = access_address(guest, word);
    uint32_t size = access_size(word);
    if (rv_funct3(word) == RV_DOUBLE || rv_funct3(word) > RV_HALF_UNSIGNED)
        return illegal(guest);
    depend_on(guest, rv_rs1(word));
    if (!memory_is_own(guest, address, size) && !guest_may_read(guest, address, size))
        return stray(guest, word, FINDING_BAD_LOAD);
    if (!check_alignment(guest, address, size))
        return false;

    unsigned rd = rv_rd(word);
    uint32_t undefined = shadow_load(guest, address, size, &guest->check->origins[rd]);
    memory_access(guest, word, address);
    checker_set_register(guest, rd, guest->x[rd], access_extend(word, undefined));
    return true;
}

static bool store(struct guest *guest, uint32_t word)
{
    uint32_t address = access_address(guest, word);
    uint32_t size = access_size(word);
    if (rv_funct3(word) > RV_WORD)
        return illegal(guest);
    depend_on(guest, rv_rs1(word));
    if (rv_rs1(word) == RV_SP && guest->check->sp_lost_at == 0)
        calls_note_store(guest, address);
    if (!memory_is_own(guest, address, size) && !guest_may_write(guest, address, size))
        return stray(guest, word, FINDING_BAD_STORE);
    if (!check_alignment(guest, address, size))
        return false;

    uint32_t undefined = guest->check->undefined[rv_rs2(word)];
    struct origin origin;
    if (undefined != 0)
        origin = shadow_pick_up(guest, rv_rs2(word));
    memory_access(guest, word, address);
    shadow_store(guest, address, size, undefined, &origin);
    return true;
}

RV_INLINE bool branch(struct guest *guest, uint32_t word, uint32_t *next)
{
    uint32_t a = guest->x[rv_rs1(word)];
    uint32_t b = guest->x[rv_rs2(word)];
    unsigned condition = rv_funct3(word);
    if (condition > RV_BNE && condition < RV_BLT)
        return illegal(guest);
    uint32_t undefined =
        guest->check->undefined[rv_rs1(word)] | guest->check->undefined[rv_rs2(word)];
    bool surely_differ = condition < RV_BLT && ((a ^ b) & ~undefined) != 0;
    if (undefined != 0 && !surely_differ && rv_rs1(word) != rv_rs2(word)) {
        checker_depends_on(guest, rv_rs1(word));
        checker_depends_on(guest, rv_rs2(word));
    }

    // The lowest bit of a condition negates it.
    bool holds = condition < RV_BLT    ? a == b
                 : condition < RV_BLTU ? (int32_t)a < (int32_t)b
                                       : a < b;
    if (holds == (condition & 1))
        return true;
    *next = guest->pc + (uint32_t)rv_imm_b(word);
    return jumps_branch(guest, *next);
}

RV_INLINE bool execute(struct guest *guest, uint32_t word, uint32_t *next, enum guest_stop *stop)
{
    // Comparisons, the likeliest first: a jump table would lie in flash, which is slow to read.
    unsigned opcode = rv_opcode(word);
    if (opcode == RV_OP_IMM || opcode == RV_OP)
        return operate(guest, word);
    if (opcode == RV_LOAD)
        return load(guest, word);
    if (opcode == RV_STORE)
        return store(guest, word);
    if (opcode == RV_BRANCH)
        return branch(guest, word, next);
    if (opcode == RV_JAL || opcode == RV_JALR)
        return jumps_jump(guest, word, next);
    if (opcode == RV_LUI || opcode == RV_AUIPC) {
        guest->check->has_own_stack |= rv_rd(word) == RV_SP;
        uint32_t base = opcode == RV_AUIPC ? guest->pc : 0;
        checker_set_register(guest, rv_rd(word), base + (uint32_t)rv_imm_u(word), 0);
        return true;
    }
    if (word == RV_ECALL || word == RV_EBREAK) {
        *stop = word == RV_ECALL ? GUEST_ECALL : GUEST_EBREAK;
        return false;
    }
    return opcode == RV_MISC_MEM || illegal(guest);
}

RV_INLINE void watch_for_others(struct check *check, uint32_t pc, uint32_t next)
{
    for (const uint32_t *other = check->plan.others; other != NULL && *other != 0; other++) {
        if (*other == next && check->sightings.ran_into == 0) {
            check->sightings.ran_from = pc;
            check->sightings.ran_into = next;
        }
    }
}

bool step_many(struct guest *guest, uint32_t count, enum guest_stop *stop)
{
    struct check *check = guest->check;
    *stop = GUEST_CRASHED;
    for (; count > 0 && guest->pc != GUEST_RETURN_ADDRESS && check->mode == CHECK_STEPPING;
         count--) {
        if (guest->pc % 2 != 0 || !memory_can_run(guest, guest->pc))
            return checker_crash(guest, FINDING_BAD_JUMP, guest->pc);
        struct instruction instruction = memory_fetch(guest->pc);
        uint32_t next = guest->pc + instruction.size;
        check->steps++;
        if (!execute(guest, instruction.word, &next, stop))
            return false;
        if (!check->in_library && next == guest->pc + instruction.size &&
            rv_opcode(instruction.word) != RV_JAL)
            watch_for_others(check, guest->pc, next);
        guest->pc = next;
    }
    return true;
}
