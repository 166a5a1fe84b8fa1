#include "shrink/sinking.h"

// Two more "registers" keep accesses in order. Any but the stack's may go to a device.
constexpr uint64_t MEMORY = 1ULL << 32;
constexpr uint64_t DEVICES = 1ULL << 33;

struct footprint {
    uint64_t reads, writes;
};

static struct footprint footprint_of(const struct step *step)
{
    struct footprint footprint = {step->uses, step->defs};
    uint32_t word = step->item->word;
    if (step->defs & REG(RV_SP) || rv_opcode(word) == RV_BRANCH) { // the outliner's closed region
        footprint.writes |= MEMORY | DEVICES;
    } else if (step->operands.effect == EFFECT_ORDERED) {
        bool is_integer = rv_opcode(word) == RV_LOAD || rv_opcode(word) == RV_STORE;
        footprint.reads |= MEMORY;
        footprint.writes |=
            (rv_is_store(word) ? MEMORY : 0) | (is_integer && rv_rs1(word) == RV_SP ? 0 : DEVICES);
    }
    return footprint;
}

run_mask sinkable_steps(const struct step *anchor, run_mask run, bool with_frame)
{
    run_mask found = 0;
    struct footprint passed = {};
    for (unsigned distance = 1, count = 0; distance < LONGEST_RUN && count < SINK_WINDOW;
         distance++) {
        const struct step *step = anchor - distance;
        if (step[1].label) {
            break;
        }
        if (run >> distance & 1 || !step->item) {
            continue;
        }
        if (step->flow != FLOW_NEXT || step->operands.effect > EFFECT_ORDERED) {
            break;
        }
        struct footprint own = footprint_of(step);
        bool may_move = !step->saves && (with_frame || !step_shapes_frame(step)) &&
                        (step->restores || !((step->uses | step->defs) & REG(RV_RA)));
        if (may_move && !(own.writes & (passed.reads | passed.writes)) &&
            !(own.reads & passed.writes)) {
            found |= 1ULL << distance;
        }
        passed.reads |= own.reads;
        passed.writes |= own.writes;
        count++;
    }
    return found;
}
