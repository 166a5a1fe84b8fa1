/* What is done with an address inside the run, once an auipc pair or a call has made it. It may be
 * jumped to, compared, stored or passed on. An access at a constant distance from it pins all that
 * lies between. Any other arithmetic depends on sizes that are about to change. */
#include "scan.h"
#include "steps.h"
#include "usage.h"

#define NOWHERE 0xffffffffU
#define MOST_COPIES 24

/* How far into a routine to look for uses of its return address. */
#define LOOK_AHEAD 32U

#define CSR_STVEC 0x105
#define CSR_MTVEC 0x305

struct pointer {
    struct rvc_scan *scan;
    uint32_t target;
    uint32_t last; /* of the visited instructions, which are linked through their trails */
    unsigned copy_count;
    uint32_t copies[MOST_COPIES]; /* the instructions that put it in a register */
};

static void keep_aligned(struct rvc_scan *scan, uint32_t index, unsigned alignment)
{
    if (rvc_scan_address(scan, index) % alignment == 0 && scan->alignments[index] < alignment) {
        scan->alignments[index] = (uint8_t)alignment;
        scan->has_alignment = 1;
    }
}

/* Pins all from an instruction to the `size` bytes at `offset` from it, if those are in the run. */
static int keep_span(struct rvc_scan *scan, uint32_t from, int32_t offset, uint32_t size)
{
    uint32_t start = rvc_scan_address(scan, from), address = start + (uint32_t)offset;
    uint32_t end = address + size > start ? address + size : start, index;
    struct rvc_ref place;

    if (address > scan->size || end > scan->size)
        return 0;
    /* Only the start of an instruction can be kept aligned. */
    if (rvc_scan_resolve(scan, &place, address) != RVC_OK && size >= 4)
        return 0;
    index = (uint32_t)place.target;
    if (size >= 4) {
        keep_aligned(scan, index, 4);
        keep_aligned(scan, index, size < 8 ? 4 : 8);
    }
    for (index = index < from ? index : from; rvc_scan_address(scan, index) < end; index++)
        scan->pins[index] = rv_is_wide(scan->job.code[index]) ? RVC_PIN_WORD : RVC_PIN_HALF;
    scan->has_data = 1;
    return 1;
}

static uint32_t access_size(uint32_t word)
{
    return 1U << rv_bits(rv_funct3(word), 1, 0);
}

/* The instruction of the run that a jump or a call goes to. */
static uint32_t destination(const struct rvc_job *job, uint32_t index)
{
    uint32_t low = 0, high = job->ref_count;

    while (low < high) {
        uint32_t middle = (low + high) / 2;
        if (job->refs[middle].at == index)
            return job->refs[middle].fixed ? NOWHERE : (uint32_t)job->refs[middle].target;
        if (job->refs[middle].at < index)
            low = middle + 1;
        else
            high = middle;
    }
    return NOWHERE;
}

static int is_move(uint32_t word)
{
    unsigned funct3 = rv_funct3(word);

    if (funct3 != RV_ADD && funct3 != RV_OR && funct3 != RV_XOR)
        return 0;
    if (rv_opcode(word) == RV_OP_IMM)
        return rv_imm_i(word) == 0;
    return rv_opcode(word) == RV_OP && rv_funct7(word) == RV_BASE &&
           (rv_rs1(word) == RV_ZERO || rv_rs2(word) == RV_ZERO);
}

static int is_arithmetic(uint32_t word)
{
    return rv_opcode(word) == RV_OP || rv_opcode(word) == RV_OP_IMM;
}

static int sets_a_truth(uint32_t word)
{
    return is_arithmetic(word) && (rv_funct3(word) == RV_SLT || rv_funct3(word) == RV_SLTU);
}

/* Equality is a sub or xor, and then seqz or snez in the same register. */
static int is_comparison(const struct rvc_scan *scan, uint32_t index, uint32_t word)
{
    uint32_t next = index + 1 < scan->job.count ? rvc_scan_word(scan, index + 1) : 0;

    return sets_a_truth(word) || (sets_a_truth(next) && rv_rd(next) == rv_rd(word));
}

static int note_copy(struct pointer *pointer, uint32_t index)
{
    unsigned i;

    for (i = 0; i < pointer->copy_count; i++)
        if (pointer->copies[i] == index)
            return 1;
    if (i == MOST_COPIES)
        return 0;
    pointer->copies[pointer->copy_count++] = index;
    return 1;
}

/* Returns 0 if the instruction uses the register in a way that will not hold. */
static int check_use(struct pointer *pointer, uint32_t index, uint32_t word, unsigned reg)
{
    struct rvc_scan *scan = pointer->scan;
    enum rv_use use = rv_use_of(word, reg);
    int is_atomic = rv_opcode(word) == RV_AMO && rv_rs1(word) == reg;
    int32_t offset = use == RV_USE_BASE ? rv_offset(word) : 0;

    if (use == RV_USE_NONE)
        return 1;
    if (is_move(word))
        return rv_rd(word) == RV_ZERO || note_copy(pointer, index);
    /* Whatever lies past the end keeps its own layout. */
    if (pointer->target == scan->job.count && offset >= 0)
        return 1;
    if (is_arithmetic(word))
        return is_comparison(scan, index, word);
    if (rv_opcode(word) == RV_JALR)
        return offset == 0;
    if (use == RV_USE_BASE || is_atomic)
        return keep_span(scan, pointer->target, offset, access_size(word));
    if (rv_opcode(word) == RV_SYSTEM &&
        (rv_imm_i(word) == CSR_MTVEC || rv_imm_i(word) == CSR_STVEC)) {
        keep_aligned(scan, pointer->target, 4);
        keep_aligned(scan, pointer->target, 64);
    }
    return 1;
}

static void visit(struct pointer *pointer, uint32_t index)
{
    struct rvc_trail *trails = pointer->scan->trails;

    if (index >= pointer->scan->job.count || trails[index].flags)
        return;
    trails[index].flags = 1;
    trails[index].next = NOWHERE;
    if (pointer->last != NOWHERE)
        trails[pointer->last].next = index;
    pointer->last = index;
}

/* Follows the register that an instruction writes along every path, and into routines. */
static int follow_copy(struct pointer *pointer, uint32_t copy)
{
    struct rvc_scan *scan = pointer->scan;
    unsigned reg = rv_rd(rvc_scan_word(scan, copy));
    uint32_t first = copy + 1 < scan->job.count ? copy + 1 : NOWHERE, i;

    pointer->last = NOWHERE;
    visit(pointer, first);
    for (i = first; i != NOWHERE; i = scan->trails[i].next) {
        uint32_t word = rvc_scan_word(scan, i);
        int is_lost = word == RV_ECALL ? reg == RV_A0 : rv_is_call(word) && rv_is_argument(reg);

        if (!rvc_scan_take_step(scan) || !check_use(pointer, i, word, reg))
            return 0;
        if (rv_writes(word, reg))
            continue;
        if (rv_is_jump(word) || rv_opcode(word) == RV_BRANCH)
            visit(pointer, destination(&scan->job, i));
        if (rv_falls_through(word) && !is_lost)
            visit(pointer, i + 1);
    }
    for (i = first; i != NOWHERE; i = scan->trails[i].next)
        scan->trails[i].flags = 0;
    return 1;
}

static int follow_pair(struct rvc_scan *scan, const struct rvc_ref *ref, uint32_t word)
{
    struct pointer pointer;
    unsigned i;

    pointer.scan = scan;
    pointer.target = (uint32_t)ref->target;
    if (rv_opcode(word) != RV_OP_IMM) {
        /* A pair that was never linked points at itself. */
        if (pointer.target != ref->base && !keep_span(scan, pointer.target, 0, access_size(word)))
            return pointer.target == scan->job.count;
        return 1;
    }
    if (rv_rd(word) == RV_ZERO || (pointer.target == ref->base && rv_rd(word) == rv_rs1(word)))
        return 1;
    pointer.copies[0] = ref->at;
    pointer.copy_count = 1;
    for (i = 0; i < pointer.copy_count; i++)
        if (!follow_copy(&pointer, pointer.copies[i]))
            return 0;
    return 1;
}

/* A routine may read arguments that are placed after its call, and return past them. */
static int follow_link(struct rvc_scan *scan, const struct rvc_ref *call, unsigned link)
{
    uint32_t i, entry = (uint32_t)call->target;
    int32_t moved = 0;

    for (i = entry; i < scan->job.count && i < entry + LOOK_AHEAD; i++) {
        uint32_t word = rvc_scan_word(scan, i);
        unsigned opcode = rv_opcode(word);

        if (rv_rs1(word) == link && rv_use_of(word, link) == RV_USE_BASE) {
            int32_t offset = moved + rv_offset(word);
            uint32_t size = opcode == RV_OP_IMM || opcode == RV_JALR ? 0 : access_size(word);

            if (offset >= 0 && (offset > 0 || size > 0) &&
                !keep_span(scan, call->at + 1, offset, size))
                return 0;
            if (opcode == RV_OP_IMM && rv_rd(word) == link) {
                moved = offset;
                continue;
            }
        }
        /* It steps through arguments of unknown length. */
        if (moved > 0 && ((opcode == RV_BRANCH && rv_imm_b(word) < 0) ||
                          (opcode == RV_JAL && rv_rd(word) == RV_ZERO)))
            return 0;
        if (rv_is_jump(word) || word == RV_MRET || (rv_rd(word) == link && rv_writes(word, link)))
            break;
    }
    return 1;
}

enum rvc_status rvc_scan_pointers(struct rvc_scan *scan)
{
    struct rvc_job *job = &scan->job;
    const struct rvc_ref *ref;

    for (ref = job->refs; ref < job->refs + job->ref_count; ref++) {
        uint32_t word;

        if (ref->fixed || (ref->kind != RVC_REF_JUMP && ref->kind != RVC_REF_LOW))
            continue;
        word = rvc_scan_word(scan, ref->at);
        job->fault_at = ref->base;
        if (!rv_is_jump(word) && !follow_pair(scan, ref, word))
            return RVC_AUIPC_UNFOLLOWED;
        /* The course's cases are not programs, and its results take no account of this. */
        if (rv_is_call(word) && job->mode != RVC_COURSE && !follow_link(scan, ref, rv_rd(word)))
            return RVC_LINK_UNFOLLOWED;
    }
    return RVC_OK;
}
