// What is known of the registers and the stack at one instruction, as far as unwinding needs it.
#ifndef DEBUG_MACHINE_H
#define DEBUG_MACHINE_H

#include <stdint.h>

// Numbered as in DWARF: x0-x31, then f0-f31.
#define MACHINE_REGISTERS 64

enum value_kind : uint8_t {
    VALUE_UNKNOWN,
    VALUE_CONSTANT,
    VALUE_STACK, // an offset from the CFA, which is sp as it was on entry
    VALUE_ENTRY, // what the register of that number held on entry
};

struct value {
    enum value_kind kind;
    int32_t number;
};

struct machine {
    struct value registers[MACHINE_REGISTERS];
    int32_t slots[MACHINE_REGISTERS]; // where a saved register is, from the CFA
    uint64_t saved;
    uint64_t reloaded; // saved, and since taken back
    unsigned link;     // the register that held the return address on entry
};

void machine_enter(struct machine *machine, unsigned link);

// Any instruction in its 32-bit form; of a call, only the writing of its link register.
void machine_run(struct machine *machine, uint32_t word, uint32_t address);

// What a call to an ordinary function may do.
void machine_call(struct machine *machine);

// Keeps only what also holds of `other`. Returns whether it lost anything.
bool machine_merge(struct machine *machine, const struct machine *other);

static inline bool value_equal(struct value a, struct value b)
{
    return a.kind == b.kind && a.number == b.number;
}

#endif
