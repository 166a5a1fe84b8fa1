// Follows what each register holds through a routine, as a known quantity plus a constant.
#ifndef SHRINK_VALUES_H
#define SHRINK_VALUES_H

#include "shrink/analysis.h"

// Two values with one base differ by their offsets. Base 0 is zero, and 1 to 31 are what those
// registers held at entry.
struct value {
    uint64_t base;
    uint32_t offset;
};

// Other bases are the address of an item, one more than that for the upper part of an address,
// or a new value that an instruction made or that merges those of two paths.
constexpr uint64_t MADE = 1ULL << 63;
constexpr uint64_t MERGED = 1ULL << 62;

// A value is named after the place that made it. An older one from the same place cannot linger:
// the way into a loop merges with the way round, and only one of them has it.
static inline struct value new_value(uint64_t kind, uint32_t index, unsigned part, unsigned reg)
{
    return (struct value){kind | (uint64_t)index << 16 | part << 5 | reg, 0};
}

struct machine {
    struct value regs[32];
    int32_t slots[32]; // where each one's value at entry is saved, from sp at entry; 0 if it is not
    regset saved;      // those with a slot
};

static inline bool value_equal(struct value a, struct value b)
{
    return a.base == b.base && a.offset == b.offset;
}

static inline bool holds_entry_value(const struct machine *machine, unsigned reg)
{
    return value_equal(machine->regs[reg], (struct value){reg, 0});
}

static inline bool has_frame_pointer(const struct machine *machine)
{
    return value_equal(machine->regs[RV_S0], (struct value){RV_SP, 0});
}

// What one step did with the values of the caller's that must survive.
struct frame_events {
    regset saves, restores;
    regset exposed; // read from a slot into another register
    regset lost;    // overwritten while not saved
};

void machine_step(struct machine *machine, const struct routine *routine, uint32_t index,
                  struct frame_events *events);

// What an instruction puts in rd; false if that is nothing seen before.
bool machine_predict(const struct machine *machine, const struct item *item, struct value *result);

// The sum of rs1 and the immediate of an addi, load or store; false if that is not known.
bool machine_sum(const struct machine *machine, const struct item *item, struct value *result);

// Whether adding to a register that holds `from` gives `to`, at every time and in every layout.
bool value_reaches(struct value from, struct value to);

// Sees the machine before each step that can be reached, in order. It may replace the step's
// instruction with one that leaves every register as the old one did.
typedef void value_visitor(struct routine *routine, uint32_t index, const struct machine *machine,
                           void *context);

void follow_values(struct routine *routine, value_visitor *visit, void *context);

#endif
