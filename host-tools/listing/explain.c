// Says, in words, what became of each instruction of a listing.
#include "engine/refs.h"
#include "listing/assembly.h"
#include "listing/listing.h"
#include "rvc/steps.h"
#include "rvc/usage.h"

static void print_not_prime(FILE *out, unsigned reg, bool is_float)
{
    if (is_float)
        fprintf(out, "f%u is not one of f8–f15", reg);
    else
        fprintf(out, "%s is not one of x8–x15", rv_register_name(reg));
}

// A commutative operation may have been tried with its operands swapped.
static unsigned second_source(uint32_t word)
{
    bool swapped = rv_opcode(word) == RV_OP && rv_rs2(word) == rv_rd(word);
    return swapped ? rv_rs1(word) : rv_rs2(word);
}

static void print_range(FILE *out, uint32_t word, const struct rvc_verdict *verdict)
{
    if (rv_opcode(word) == RV_LUI)
        fprintf(out, "c.lui holds only 0x1 to 0x1f and 0xfffe0 to 0xfffff");
    else if (rv_opcode(word) == RV_JALR)
        fprintf(out, "%s has no offset", verdict->form);
    else
        fprintf(out, "%d is outside %s's range, %d to %d", rv_offset(word), verdict->form,
                verdict->low, verdict->high);
}

static void print_verdict(FILE *out, uint32_t word, const struct rvc_verdict *verdict)
{
    const char *rd = rv_register_name(rv_rd(word));
    switch (verdict->reason) {
    case RVC_COMPRESSED:
    case RVC_NO_FORM:
        fputs("it has no 16-bit form", out);
        break;
    case RVC_NOT_IN_PROFILE:
        fprintf(out, "the course profile does not turn this into %s", verdict->form);
        break;
    case RVC_IS_HINT:
        fputs("it writes x0, so it is a HINT, which is copied", out);
        break;
    case RVC_IS_TRAP:
        fputs("a trap handler or debugger may rely on its size", out);
        break;
    case RVC_NEEDS_FLOAT:
        fprintf(out, "%s is used only where an ELF file names the float extension", verdict->form);
        break;
    case RVC_RD_NOT_PRIME:
        print_not_prime(out, rv_rd(word), rv_opcode(word) == RV_LOAD_FP);
        break;
    case RVC_RS1_NOT_PRIME:
        print_not_prime(out,
                        rv_opcode(word) == RV_BRANCH && !rv_rs1(word) ? rv_rs2(word) : rv_rs1(word),
                        false);
        break;
    case RVC_RS2_NOT_PRIME:
        print_not_prime(out, second_source(word), rv_opcode(word) == RV_STORE_FP);
        break;
    case RVC_RD_IS_NO_SOURCE:
        fprintf(out, "%s needs %s to be the first source too", verdict->form, rd);
        break;
    case RVC_REGISTER_BARRED:
        fprintf(out, "%s cannot name %s", verdict->form, rv_opcode(word) == RV_LUI ? rd : "zero");
        break;
    case RVC_NOT_AGAINST_ZERO:
        fprintf(out, "%s compares only with zero", verdict->form);
        break;
    case RVC_OTHER_LINK:
        fprintf(out, "%s links only through ra, not %s", verdict->form, rd);
        break;
    case RVC_IMMEDIATE_RANGE:
        print_range(out, word, verdict);
        break;
    case RVC_IMMEDIATE_STEP:
        fprintf(out, "%s needs a multiple of %d, not %d", verdict->form, verdict->step,
                rv_offset(word));
        break;
    case RVC_IMMEDIATE_ZERO:
        fprintf(out, "%s cannot hold 0", verdict->form);
        break;
    }
}

static void print_reason(FILE *out, struct rvc_job *job, uint32_t index, const struct rvc_ref *ref)
{
    uint32_t word = rvc_as_word(job->code[index]);
    if (ref && ref->kind > RVC_REF_JUMP) {
        fputs(ref->kind == RVC_REF_HIGH ? "it starts an address, which is re-aimed"
                                        : "it completes an auipc's address, which is re-aimed",
              out);
        return;
    }
    if (ref)
        word = without_distance(ref, word);
    struct rvc_verdict verdict;
    rvc_explain(word, job->mode, &verdict);
    if (verdict.reason != RVC_COMPRESSED)
        print_verdict(out, word, &verdict);
    else if (job->pins[index] != RVC_UNPINNED)
        fputs("it is read as data, or keeps what follows it aligned", out);
    else
        fprintf(out, "its target is %d bytes away, and %s reaches %d to %d",
                rvc_distance(&job->map, ref), verdict.form, verdict.low, verdict.high);
}

void listing_explain(struct listing *listing, FILE *out)
{
    struct rvc_job *job = &listing->scan.job;
    struct listing_cursor cursor = {};
    fprintf(out, "%6s  %-8s  %-24s  %s\n", listing->format == FORMAT_BIN ? "offset" : "line",
            "input", "instruction", "result");
    for (uint32_t index = 0, next_ref = 0; index < job->count; index++) {
        const struct rvc_ref *ref = ref_at(job, index, &next_ref);
        uint32_t before = job->code[index], after = job->result[index];
        char text[ASSEMBLY_MAX], old_digits[RVC_LINE_MAX] = {}, new_digits[RVC_LINE_MAX] = {};
        assembly_text(text, before);
        rvc_write_line(old_digits, before, RVC_HEX);
        rvc_write_line(new_digits, after, RVC_HEX);
        fprintf(out, listing->format == FORMAT_BIN ? "%#6zx" : "%6zu",
                listing_next_place(listing, &cursor));
        fprintf(out, "  %-8s  %-24s  %-8s  ", old_digits, text, new_digits);
        if (rv_is_wide(after)) {
            fputs("32-bit: ", out);
            print_reason(out, job, index, ref);
        } else {
            fprintf(out, "%s%s", rvc_name(after) ? rvc_name(after) : "reserved",
                    rv_is_wide(before) ? "" : ", as it was");
        }
        fputc('\n', out);
    }
}
