// Finds the registers that passes must keep away from, though they look free.
#include "shrink/analysis.h"

// A register that a trap handler uses without storing it first is the handler's at all times.
static regset handler_registers(const struct routine *handler)
{
    regset seen = 0;
    regset reserved = 0;
    for (const struct step *step = handler->steps; step->item; step++) {
        uint32_t word = step->item->word;
        if (step->item->kind == ITEM_INSTRUCTION && step->operands.effect < EFFECT_DELICATE) {
            bool swaps = rv_opcode(word) == RV_SYSTEM;
            seen |= rv_is_store(word) ? REG(rv_rs2(word)) : swaps ? step->uses : 0;
            reserved |= (step->uses | step->defs) & ~seen;
        }
    }
    return reserved & ~(ARGUMENT_REGS | POINTER_REGS | REG(RV_RA));
}

void reserve_registers(struct analysis *analysis)
{
    regset reserved = 0;
    for (unsigned r = 0; r < analysis->routines->len; r++) {
        const struct routine *routine = analysis_routine(analysis, r);
        if (routine->flags & ROUTINE_RESUMES && routine->function->flags & FUNCTION_HANDLER) {
            reserved |= handler_registers(routine);
        }
    }
    regset written = 0;
    for (unsigned r = 0; r < analysis->routines->len; r++) {
        struct routine *routine = analysis_routine(analysis, r);
        // Saving registers for no visible reason shows that a callee is known to overwrite them.
        regset unexplained = needless_saves(routine);
        for (const struct step *step = routine->steps; step->item; step++) {
            bool is_hidden = step->callee == &analysis->unknown && unexplained;
            routine->flags |= (step->uses | step->defs) & reserved || is_hidden ? ROUTINE_FIXED : 0;
            written |= routine_is_editable(routine) ? step->defs : 0;
        }
    }
    // One that the compiler never chose may have been withheld from it. The psABI gives t0 to
    // millicode, and the others are the first that a compiler takes.
    written |= REG_RANGE(RV_A0, RV_A5) | (analysis->program->whole ? REG(RV_T0) : 0);
    analysis->usable = written & ~reserved & (CALLER_SAVED_REGS | CALLEE_SAVED_REGS);
}
