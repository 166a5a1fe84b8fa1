/* Bare code, with no relocations or symbols: finds a job's references and pins by decoding it.
 *
 *     rvc_scan(&scan);
 *     do rvc_translate(&scan.job); while (rvc_review(&scan, &status));
 *
 * The start of the code does not move, a target at its very end follows the end, and any other
 * outside target keeps its address. */
#ifndef RVC_SCAN_H
#define RVC_SCAN_H

#include "steps.h"

/* Working space for following an auipc's result through one instruction. */
struct rvc_trail {
    uint32_t next;
    uint8_t entries; /* the ways into this instruction */
    uint8_t walked;  /* how many of them carry the auipc's result */
    uint8_t flags;
};

struct rvc_scan {
    struct rvc_job job;  /* the caller sets mode, count, code, refs, result and map.blocks */
    uint32_t ref_room;   /* elements of job.refs; count is always enough */
    uint8_t *pins;       /* count bytes, zeroed; becomes job.pins */
    uint8_t *alignments; /* count bytes, zeroed */
    /* count elements, zeroed; may be NULL if the code has no auipc. Not used after rvc_scan,
     * so job.result may share its memory. */
    struct rvc_trail *trails;

    /* The scan's own. */
    uint32_t size;
    uint32_t steps_left;
    uint8_t all_wide, has_auipc, has_alignment, has_data;
};

/* In `alignments`: a semihosting call, whose three words must share a page. */
#define RVC_ONE_PAGE 1

/* On failure, job.fault_at says where. */
enum rvc_status rvc_scan(struct rvc_scan *scan);

/* Checks a translation that succeeded. Returns nonzero if it has pinned more instructions to
 * restore an alignment, so that the job must be translated again. */
int rvc_review(struct rvc_scan *scan, enum rvc_status *status);

/* ---- Between the scan's own files; job.map holds the old addresses meanwhile ---- */

uint32_t rvc_scan_address(struct rvc_scan *scan, uint32_t index);

RV_INLINE uint32_t rvc_scan_word(const struct rvc_scan *scan, uint32_t index)
{
    return rvc_as_word(scan->job.code[index]);
}

/* Returns 0 once the walks have used up their steps. */
int rvc_scan_take_step(struct rvc_scan *scan);

/* Fills in ref's target and `fixed` from an old address. */
enum rvc_status rvc_scan_resolve(struct rvc_scan *scan, struct rvc_ref *ref, uint32_t address);

/* Adds a reference from an instruction to an old address. */
enum rvc_status rvc_scan_add(struct rvc_scan *scan, enum rvc_ref_kind kind, uint32_t at,
                             uint32_t base, uint32_t address);

/* Adds the references of every auipc and of the instructions that complete it. */
enum rvc_status rvc_scan_auipcs(struct rvc_scan *scan);

/* Once all references are in order: pins and aligns what the code's own addresses reach. */
enum rvc_status rvc_scan_pointers(struct rvc_scan *scan);

#endif
