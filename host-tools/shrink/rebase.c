// Gives a run of loads and stores a nearer base in x8-x15, or a zero there, so that they are short.
#include "shrink/passes.h"

constexpr unsigned FARTHEST = 48; // steps that one new base serves

// A register that stands in for `base` plus `offset`, from one step on.
struct substitute {
    struct step *last;
    unsigned base, reg;
    int32_t offset;
    float gain;
};

// The step's instruction with the substitute in use, if that makes it short.
static uint32_t rewritten(const struct program *program, const struct step *step,
                          const struct substitute *substitute)
{
    uint32_t word = step->item->word;
    if (step->item->ref || !is_access(word) || step_shapes_frame(step) ||
        word_size(program, word) == 2) {
        return 0;
    }
    int32_t offset = rv_offset(word) - substitute->offset;
    if (substitute->base != RV_ZERO && rv_rs1(word) == substitute->base && rv_fits(offset, 12)) {
        word = with_memory_offset(field_set(word, FIELD_RS1, substitute->reg), offset);
    } else if (rv_opcode(word) == RV_STORE && rv_rs2(word) == substitute->base &&
               !substitute->offset) {
        word = field_set(word, FIELD_RS2, substitute->reg);
    }
    return word_size(program, word) == 2 ? word : 0;
}

static struct substitute weigh(const struct analysis *analysis, struct step *first, unsigned base,
                               int32_t offset)
{
    struct substitute best = {};
    regset free = PRIME_REGS & analysis->usable & ~first->live_in;
    float gain = -(float)word_size(analysis->program, make_addi(RV_A0, base, offset)) -
                 instruction_price(first->heat);
    for (struct step *step = first; free && step < first + FARTHEST; step++) {
        struct substitute trial = {step, base, 31 - __builtin_clz(free), offset, gain + 2};
        if (rewritten(analysis->program, step, &trial)) {
            gain = trial.gain;
            best = trial.gain > best.gain ? trial : best;
        }
        free &= ~(step->defs | step->live_out);
        if (step->defs & REG(base) || (step->flow != FLOW_NEXT && step->flow != FLOW_BRANCH) ||
            step->helper || step[1].label || !step[1].item) {
            break;
        }
    }
    return best;
}

static struct substitute choose(const struct analysis *analysis, struct step *first)
{
    uint32_t word = first->item->word;
    const struct substitute trials[] = {
        weigh(analysis, first, rv_rs1(word), 0),
        rv_rs1(word) ? weigh(analysis, first, rv_rs1(word), rv_offset(word))
                     : (struct substitute){},
        rv_rs1(word) ? weigh(analysis, first, rv_rs1(word), MAX(rv_offset(word) - 64, -2048))
                     : (struct substitute){},
        rv_opcode(word) == RV_STORE ? weigh(analysis, first, rv_rs2(word), 0)
                                    : (struct substitute){},
    };
    struct substitute best = {};
    for (size_t i = 0; i < G_N_ELEMENTS(trials); i++) {
        best = trials[i].gain > best.gain ? trials[i] : best;
    }
    return best;
}

bool rebase_accesses(struct analysis *analysis, struct routine *routine)
{
    bool changed = false;
    for (struct step *first = routine->steps; first->item; first++) {
        struct item *item = first->item;
        if (item->ref || !is_access(item->word) || word_size(analysis->program, item->word) == 2) {
            continue;
        }
        struct substitute best = choose(analysis, first);
        if (best.gain <= 0) {
            continue;
        }
        for (struct step *step = first; step <= best.last; step++) {
            uint32_t word = rewritten(analysis->program, step, &best);
            if (word) {
                item_set(step->item, word, nullptr);
            }
            step->live_in |= REG(best.reg);
            step->live_out |= step < best.last ? REG(best.reg) : 0;
        }
        first->item = item_insert_after(analysis->program, item, item->word, nullptr);
        item_set(item, make_addi(best.reg, best.base, best.offset), nullptr);
        routine->function->flags |= FUNCTION_NEW_REGISTERS;
        changed = true;
    }
    return changed;
}
