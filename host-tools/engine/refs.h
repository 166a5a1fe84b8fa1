// A job's references, for what reads a job beside the core.
#ifndef ENGINE_REFS_H
#define ENGINE_REFS_H

#include "rvc/isa.h"
#include "rvc/rvc.h"

// The reference at `index`, if any, for a walk in order that starts with *next at 0.
static inline struct rvc_ref *ref_at(const struct rvc_job *job, uint32_t index, uint32_t *next)
{
    return *next < job->ref_count && job->refs[*next].at == index ? &job->refs[(*next)++] : nullptr;
}

// A 32-bit jump or branch with a distance of 0; anything else as it is.
static inline uint32_t without_distance(const struct rvc_ref *ref, uint32_t instruction)
{
    if (!rv_is_wide(instruction) || ref->kind > RVC_REF_JUMP)
        return instruction;
    return ref->kind == RVC_REF_JUMP ? rv_with_imm_j(instruction, 0)
                                     : rv_with_imm_b(instruction, 0);
}

#endif
