/* Follows each auipc's result along every path, to the instructions that complete its address.
 * Direct jumps are followed exactly. Calls are taken to keep the psABI's use of a0-a7. */
#include "scan.h"
#include "steps.h"
#include "usage.h"

enum trail_flag {
    VISITED = 1,
    AFTER_CALL = 2,
    MIXED = 4, /* the register may also hold something else here */
    COMPLETES = 8,
    ENDS = 16
};

#define MANY_ENTRIES 255
#define NOWHERE 0xffffffffU

/* Steps of all walks together, so that time stays in step with the code's length. */
#define STEPS_PER_INSTRUCTION 96U
#define SPARE_STEPS 65536U

struct walk {
    struct rvc_scan *scan;
    uint32_t auipc;
    unsigned reg;
    uint32_t first, last; /* of the visited instructions, which are linked through their trails */
    int completed, escaped;
    int32_t first_offset;
};

static int is_saved(unsigned reg)
{
    return reg == RV_S0 || reg == RV_S1 || (reg >= RV_S2 && reg <= RV_S11);
}

/* The instruction that a branch or jal goes to, if it is in the run. */
static uint32_t jump_target(struct rvc_scan *scan, uint32_t index, uint32_t word)
{
    struct rvc_ref ref;
    int32_t distance = rv_opcode(word) == RV_JAL ? rv_imm_j(word) : rv_imm_b(word);

    if (rv_opcode(word) != RV_JAL && rv_opcode(word) != RV_BRANCH)
        return NOWHERE;
    rvc_scan_resolve(scan, &ref, rvc_scan_address(scan, index) + (uint32_t)distance);
    return ref.fixed || (uint32_t)ref.target == scan->job.count ? NOWHERE : (uint32_t)ref.target;
}

static void count_up(uint8_t *count)
{
    *count = (uint8_t)(*count + (*count < MANY_ENTRIES));
}

/* The return from a call is not counted, since the call may never return. */
static void count_entries(struct rvc_scan *scan)
{
    uint32_t i;

    count_up(&scan->trails[0].entries);
    for (i = 0; i < scan->job.count; i++) {
        uint32_t word = rvc_scan_word(scan, i), target = jump_target(scan, i, word);
        if (target != NOWHERE)
            count_up(&scan->trails[target].entries);
        if (i + 1 < scan->job.count && rv_falls_through(word) && !rv_is_call(word))
            count_up(&scan->trails[i + 1].entries);
    }
}

static void visit(struct walk *walk, uint32_t index, unsigned flags, int is_counted_entry)
{
    struct rvc_trail *trails = walk->scan->trails;

    if (index >= walk->scan->job.count)
        return;
    if (is_counted_entry)
        count_up(&trails[index].walked);
    if (trails[index].flags & VISITED)
        return;
    trails[index].flags = (uint8_t)(VISITED | flags);
    trails[index].next = NOWHERE;
    if (walk->first == NOWHERE)
        walk->first = index;
    else
        trails[walk->last].next = index;
    walk->last = index;
}

/* A call that never returns runs on into the next function, which reads its own arguments and
 * saves its caller's registers. Such reads are not of the auipc's result. */
static int is_next_functions(const struct walk *walk, uint32_t word, enum rv_use use)
{
    if (rv_is_argument(walk->reg))
        return use == RV_USE_VALUE || !walk->completed || rv_offset(word) != walk->first_offset;
    return walk->completed && rv_opcode(word) == RV_STORE && rv_rs1(word) == RV_SP;
}

static void visit_successors(struct walk *walk, uint32_t index, uint32_t word, unsigned flags)
{
    uint32_t target = jump_target(walk->scan, index, word);

    if (rv_is_call(word)) {
        walk->escaped |= rv_is_argument(walk->reg);
        if (!walk->completed && !is_saved(walk->reg) && !rv_is_argument(walk->reg))
            visit(walk, target, flags, 1);
        if (walk->reg != RV_A0 && walk->reg != RV_A1)
            visit(walk, index + 1, AFTER_CALL, 0);
        return;
    }
    visit(walk, target, flags, 1);
    if (rv_falls_through(word))
        visit(walk, index + 1, flags, 1);
    else if (target == NOWHERE && rv_imm_u(rvc_scan_word(walk->scan, walk->auipc)) != 0)
        walk->escaped |= rv_is_argument(walk->reg);
}

/* Returns 0 if the instruction uses the register in a way that cannot be re-aimed. */
static int step(struct walk *walk, uint32_t index)
{
    struct rvc_trail *trail = &walk->scan->trails[index];
    uint32_t word = rvc_scan_word(walk->scan, index);
    enum rv_use use = rv_use_of(word, walk->reg);

    if (use != RV_USE_NONE && trail->flags & AFTER_CALL && is_next_functions(walk, word, use)) {
        trail->flags |= ENDS;
        return 1;
    }
    if (use == RV_USE_VALUE)
        return 0;
    if (use == RV_USE_BASE) {
        trail->flags |= COMPLETES;
        if (!walk->completed)
            walk->first_offset = rv_offset(word);
        walk->completed = 1;
    }
    if (rv_writes(word, walk->reg))
        trail->flags |= ENDS;
    else
        visit_successors(walk, index, word, trail->flags & AFTER_CALL);
    return 1;
}

static int mark_mixed(struct rvc_scan *scan, uint32_t index)
{
    if (index >= scan->job.count || (scan->trails[index].flags & (VISITED | MIXED)) != VISITED)
        return 0;
    scan->trails[index].flags |= MIXED;
    return 1;
}

/* Whether every instruction that completes the address gets its register only from this auipc. */
static int is_only_source(struct walk *walk)
{
    struct rvc_scan *scan = walk->scan;
    int changed = 1;
    uint32_t i, word;

    while (changed) {
        changed = 0;
        for (i = walk->first; i != NOWHERE; i = scan->trails[i].next) {
            struct rvc_trail *trail = &scan->trails[i];
            if (trail->walked < trail->entries || trail->entries == MANY_ENTRIES)
                trail->flags |= MIXED;
            if (!(trail->flags & MIXED))
                continue;
            if (trail->flags & COMPLETES || !rvc_scan_take_step(scan))
                return 0;
            if (trail->flags & ENDS)
                continue;
            word = rvc_scan_word(scan, i);
            changed |= mark_mixed(scan, jump_target(scan, i, word));
            changed |= rv_falls_through(word) && mark_mixed(scan, i + 1);
        }
    }
    return 1;
}

static enum rvc_status follow(struct rvc_scan *scan, uint32_t auipc)
{
    uint32_t word = scan->job.code[auipc], i;
    uint32_t upper = rvc_scan_address(scan, auipc) + (uint32_t)rv_imm_u(word);
    enum rvc_status status = RVC_OK;
    struct walk walk = {NULL, 0, 0, NOWHERE, NOWHERE, 0, 0, 0};

    walk.scan = scan;
    walk.auipc = auipc;
    walk.reg = rv_rd(word);
    visit(&walk, auipc + 1, 0, 1);
    for (i = walk.first; i != NOWHERE; i = scan->trails[i].next)
        if (!rvc_scan_take_step(scan) || !step(&walk, i))
            return RVC_AUIPC_UNFOLLOWED;
    if (walk.completed ? !is_only_source(&walk) : walk.escaped)
        return RVC_AUIPC_UNFOLLOWED;
    if (walk.completed)
        status =
            rvc_scan_add(scan, RVC_REF_HIGH, auipc, auipc, upper + (uint32_t)walk.first_offset);
    for (i = walk.first; i != NOWHERE && status == RVC_OK; i = scan->trails[i].next) {
        if (scan->trails[i].flags & COMPLETES)
            status = rvc_scan_add(scan, RVC_REF_LOW, i, auipc,
                                  upper + (uint32_t)rv_offset(rvc_scan_word(scan, i)));
        scan->trails[i].flags = scan->trails[i].walked = 0;
    }
    return status;
}

enum rvc_status rvc_scan_auipcs(struct rvc_scan *scan)
{
    uint32_t i;

    scan->steps_left = STEPS_PER_INSTRUCTION * scan->job.count + SPARE_STEPS;
    count_entries(scan);
    for (i = 0; i < scan->job.count; i++) {
        uint32_t word = scan->job.code[i];
        enum rvc_status status;

        if (rv_opcode(word) != RV_AUIPC || rv_rd(word) == RV_ZERO)
            continue;
        status = follow(scan, i);
        if (status != RVC_OK) {
            scan->job.fault_at = i;
            return status;
        }
    }
    return RVC_OK;
}
