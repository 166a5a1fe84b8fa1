/* Names, and the grounds for what the core decides. Nothing here is on a hot path. */
#include "forms.h"

#define FORM_NAME(id, name, match, opcode, funct3, funct7, rd, rs1, rs2, imm, rules) name,
static const char *const form_names[] = {RVC_FORMS(FORM_NAME) NULL};

const char *rv_register_name(unsigned number)
{
    static const char names[32][5] = {"zero", "ra", "sp",  "gp",  "tp", "t0", "t1", "t2",
                                      "s0",   "s1", "a0",  "a1",  "a2", "a3", "a4", "a5",
                                      "a6",   "a7", "s2",  "s3",  "s4", "s5", "s6", "s7",
                                      "s8",   "s9", "s10", "s11", "t3", "t4", "t5", "t6"};
    return names[number % 32];
}

static enum form_id form_of(uint32_t half)
{
    unsigned id = 0;
    while (id < C_NONE && !form_matches((enum form_id)id, half))
        id++;
    return (enum form_id)id;
}

const char *rvc_name(uint32_t half)
{
    if (half == C_EBREAK)
        return "c.ebreak";
    if (half == C_UNIMP)
        return "c.unimp";
    return rvc_expand(half, RVC_WITH_F | RVC_WITH_D) ? form_names[form_of(half)] : NULL;
}

void rvc_explain(uint32_t word, unsigned mode, struct rvc_verdict *verdict)
{
    uint32_t choice = rvc_choose(word, mode);
    enum form_id id;
    unsigned layout;
    uint32_t mask;

    if (IS_REFUSAL(choice) && mode & RVC_COURSE) {
        choice = rvc_choose(word, mode & ~(unsigned)RVC_COURSE);
        if (!IS_REFUSAL(choice))
            choice = REFUSAL(form_of(choice), RVC_NOT_IN_PROFILE);
    }
    id = IS_REFUSAL(choice) ? REFUSAL_FORM(choice) : form_of(choice);
    layout = id == C_NONE ? (unsigned)LAYOUT_NONE : forms[id].layout;
    mask = imm_mask(layout);
    verdict->reason = REFUSAL_REASON(choice);
    verdict->form = form_names[id];
    verdict->low = imm_lowest(layout);
    verdict->high = verdict->low + (int32_t)mask;
    verdict->step = (int32_t)(mask & (0 - mask));
}

const char *rvc_status_text(enum rvc_status status)
{
    switch (status) {
    case RVC_OUT_OF_REACH:
        return "this jump no longer reaches its target once the code has moved";
    case RVC_CANNOT_EXPAND:
        return "this halfword is reserved in RV32C, so it has no 32-bit form";
    case RVC_INTO_INSTRUCTION:
        return "this points into the middle of an instruction";
    case RVC_AUIPC_UNFOLLOWED:
        return "the address that this auipc makes is used in a way that cannot be followed";
    case RVC_AUIPC_SPLIT:
        return "the addresses that share this auipc no longer share an upper part";
    case RVC_LINK_UNFOLLOWED:
        return "this call's return address is used to reach data whose end cannot be found";
    case RVC_CODE_AS_DATA:
        return "this word is read as data, but also looks like code that must be re-aimed";
    case RVC_MISALIGNED:
        return "this trap handler, data or semihosting call cannot keep its alignment";
    case RVC_NO_ROOM:
        return "there is no room for this many instructions";
    default:
        return "no fault";
    }
}
