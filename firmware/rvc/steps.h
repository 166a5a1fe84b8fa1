/* The steps of rvc_translate, for a caller that holds the map but not the code:
 * place every item in a new map, relax the references that are left open, then aim each one. */
#ifndef RVC_STEPS_H
#define RVC_STEPS_H

#include "isa.h"
#include "rvc.h"

/* No short jump spans more instructions than this. */
#define RVC_SHORT_SPAN 1024U

/* The 32-bit form of an instruction of either size; 0 if it is reserved. */
RV_INLINE uint32_t rvc_as_word(uint32_t instruction)
{
    return rv_is_wide(instruction) ? instruction : rvc_expand(instruction, RVC_WITH_F | RVC_WITH_D);
}

/* Whether a target is out of a reach in bytes, whatever sizes the instructions get. */
RV_INLINE int rvc_is_beyond(const struct rvc_ref *ref, int32_t reach)
{
    uint32_t span = (uint32_t)ref->target - ref->at;

    if (ref->fixed)
        return (int32_t)(span - 3 * ref->at) >= reach || (int32_t)(span - ref->at) < -reach;
    return span + (uint32_t)reach / 2 >= (uint32_t)reach;
}

/* Translates an unpinned instruction that has no reference, and notes its size. */
uint32_t rvc_place(struct rvc_map *map, uint32_t index, uint32_t instruction, unsigned mode);

/* Whether rvc_place met a halfword that it could not expand. */
#define rvc_place_failed(result, mode) ((mode) & RVC_EXPAND && (result) == 0)

/* Notes the size of an instruction that has a reference, or leaves it short and open. */
void rvc_place_ref(struct rvc_map *map, struct rvc_ref *ref, uint32_t instruction, unsigned pin,
                   unsigned mode);

/* Growth only ever stretches a jump, except one to a fixed address ahead, which the growth of
 * earlier code brings closer. So those wait for the others, which then settle once more. */
enum rvc_round {
    RVC_ROUND_STRETCHED,
    RVC_ROUND_FIXED_AHEAD
};

/* Lengthens and closes open references until the rest reach. Returns how many it lengthened. */
uint32_t rvc_relax(struct rvc_map *map, struct rvc_ref *refs, uint32_t count, enum rvc_round round);

/* Call this once no more sizes will change, before rvc_aim. */
void rvc_settle(struct rvc_map *map);

/* Gives an instruction, in its 32-bit form, its new distance and the size that the map says.
 * Returns 0 if it cannot reach. */
uint32_t rvc_aim(const struct rvc_map *map, const struct rvc_ref *ref, uint32_t word);

/* The bytes from a reference's base to its target. */
int32_t rvc_distance(struct rvc_map *map, const struct rvc_ref *ref);

#endif
