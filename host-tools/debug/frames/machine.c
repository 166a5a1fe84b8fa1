#include "debug/frames/machine.h"

#include "rvc/isa.h"

#define FLOAT 32
#define BIT(n) (UINT64_C(1) << (n))

// s0, s1 and s2-s11, and the float registers of the same numbers.
#define INTEGER_CALLEE_SAVED (BIT(RV_S0) | BIT(RV_S1) | (BIT(RV_S11 + 1) - BIT(RV_S2)))
#define CALLEE_SAVED (INTEGER_CALLEE_SAVED | INTEGER_CALLEE_SAVED << FLOAT)

// The top five bits of the float operations whose result is an integer.
enum {
    FLOAT_COMPARE = 0x14,
    FLOAT_TO_INTEGER = 0x18,
    FLOAT_MOVE_TO_INTEGER = 0x1c,
};

static const struct value unknown = {};

static uint64_t worth_finding(const struct machine *machine)
{
    return CALLEE_SAVED | BIT(RV_RA) | BIT(machine->link);
}

void machine_enter(struct machine *machine, unsigned link)
{
    *machine = (struct machine){.link = link};
    for (int i = 0; i < MACHINE_REGISTERS; i++) {
        machine->registers[i] =
            worth_finding(machine) & BIT(i) ? (struct value){VALUE_ENTRY, i} : unknown;
    }
    machine->registers[RV_ZERO] = (struct value){VALUE_CONSTANT, 0};
    machine->registers[RV_SP] = (struct value){VALUE_STACK, 0};
}

// Forgets the slots that start in [low, high).
static void forget_slots(struct machine *machine, int64_t low, int64_t high)
{
    for (uint64_t rest = machine->saved; rest; rest &= rest - 1) {
        int number = __builtin_ctzll(rest);
        if (machine->slots[number] >= low && machine->slots[number] < high) {
            machine->saved &= ~BIT(number);
        }
    }
    machine->reloaded &= machine->saved;
}

static void set(struct machine *machine, unsigned number, struct value value)
{
    if (number != RV_ZERO) {
        machine->registers[number] = value;
        machine->reloaded &= ~BIT(number);
    }
    if (number == RV_SP && value.kind == VALUE_STACK) {
        forget_slots(machine, INT32_MIN, value.number);
    }
}

static struct value constant(uint32_t number)
{
    return (struct value){VALUE_CONSTANT, (int32_t)number};
}

static struct value add(struct value a, struct value b)
{
    if (a.kind == VALUE_CONSTANT && b.kind != VALUE_CONSTANT) {
        struct value other = a;
        a = b;
        b = other;
    }
    if (b.kind != VALUE_CONSTANT || a.kind == VALUE_UNKNOWN ||
        (a.kind == VALUE_ENTRY && b.number)) {
        return unknown;
    }
    return (struct value){a.kind, (int32_t)((uint32_t)a.number + (uint32_t)b.number)};
}

static void store(struct machine *machine, struct value address, unsigned width, struct value value)
{
    if (address.kind != VALUE_STACK) {
        return;
    }
    forget_slots(machine, (int64_t)address.number - 3, (int64_t)address.number + (1 << width));
    if (value.kind == VALUE_ENTRY && width >= RV_WORD && address.number % 4 == 0 &&
        !(machine->saved & ~machine->reloaded & BIT(value.number))) {
        machine->slots[value.number] = address.number;
        machine->saved |= BIT(value.number);
        machine->reloaded &= ~BIT(value.number);
    }
}

static void load(struct machine *machine, struct value address, unsigned number)
{
    set(machine, number, unknown);
    if (address.kind == VALUE_STACK && machine->saved & BIT(number) &&
        machine->slots[number] == address.number) {
        set(machine, number, (struct value){VALUE_ENTRY, (int32_t)number});
        machine->reloaded |= BIT(number);
    }
}

// Enough arithmetic for any frame that a compiler or libgcc builds.
static struct value compute(uint32_t word, struct value a, struct value b)
{
    bool immediate = rv_opcode(word) == RV_OP_IMM;
    if (rv_funct3(word) == RV_ADD && (immediate || rv_funct7(word) == RV_BASE)) {
        return add(a, b);
    }
    if (rv_funct3(word) == RV_ADD && rv_funct7(word) == RV_ALTERNATE && b.kind == VALUE_CONSTANT) {
        return add(a, constant(-(uint32_t)b.number));
    }
    if (rv_funct3(word) == RV_SLL && rv_funct7(word) == RV_BASE && a.kind == VALUE_CONSTANT &&
        b.kind == VALUE_CONSTANT) {
        return constant((uint32_t)a.number << (b.number & 31));
    }
    return unknown;
}

void machine_run(struct machine *machine, uint32_t word, uint32_t address)
{
    struct value first = machine->registers[rv_rs1(word)];
    unsigned rd = rv_rd(word), rs2 = rv_rs2(word), operation = rv_funct7(word) >> 2;
    switch (rv_opcode(word)) {
    case RV_STORE_FP:
        rs2 += FLOAT;
        [[fallthrough]];
    case RV_STORE:
        store(machine, add(first, constant(rv_imm_s(word))), rv_funct3(word),
              machine->registers[rs2]);
        break;
    case RV_LOAD_FP:
        rd += FLOAT;
        [[fallthrough]];
    case RV_LOAD:
        load(machine, add(first, constant(rv_imm_i(word))), rd);
        break;
    case RV_OP_IMM:
        set(machine, rd, compute(word, first, constant(rv_imm_i(word))));
        break;
    case RV_OP:
        set(machine, rd, compute(word, first, machine->registers[rs2]));
        break;
    case RV_LUI:
        set(machine, rd, constant(rv_imm_u(word)));
        break;
    case RV_AUIPC:
        set(machine, rd, constant(address + rv_imm_u(word)));
        break;
    case RV_OP_FP:
        bool integer = operation == FLOAT_COMPARE || operation == FLOAT_TO_INTEGER ||
                       operation == FLOAT_MOVE_TO_INTEGER;
        set(machine, integer ? rd : FLOAT + rd, unknown);
        break;
    case RV_MADD:
    case RV_MSUB:
    case RV_NMSUB:
    case RV_NMADD:
        set(machine, FLOAT + rd, unknown);
        break;
    case RV_BRANCH:
        break;
    default:
        set(machine, rd, unknown);
    }
}

void machine_call(struct machine *machine)
{
    for (unsigned i = 0; i < MACHINE_REGISTERS; i++) {
        if (i != RV_SP && !(CALLEE_SAVED & BIT(i))) {
            set(machine, i, unknown);
        }
    }
}

bool machine_merge(struct machine *machine, const struct machine *other)
{
    bool lost = false;
    uint64_t saved = machine->saved & other->saved;
    for (unsigned i = 0; i < MACHINE_REGISTERS; i++) {
        if (machine->registers[i].kind &&
            !value_equal(machine->registers[i], other->registers[i])) {
            machine->registers[i] = unknown;
            lost = true;
        }
        if (machine->slots[i] != other->slots[i]) {
            saved &= ~BIT(i);
        }
    }
    uint64_t reloaded = machine->reloaded & other->reloaded & saved;
    lost |= saved != machine->saved || reloaded != machine->reloaded;
    machine->saved = saved;
    machine->reloaded = reloaded;
    return lost;
}
