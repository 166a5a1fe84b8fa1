// Turns a surveyed file into a program, whose areas are its sections.
#ifndef ELF_LIFT_H
#define ELF_LIFT_H

#include "elf/survey.h"

struct lifted {
    struct survey survey;
    struct program *program;
    struct area **areas; // by the section of a struct spot; NULL where there is none
    uint32_t area_slots;
};

MUST_CHECK bool lift(struct lifted *lifted, struct error *error);

static inline struct area *lifted_area(const struct lifted *lifted, uint32_t section)
{
    return section < lifted->area_slots ? lifted->areas[section] : nullptr;
}

struct place place_of(const struct lifted *lifted, struct spot spot);

// ---- Its steps ----

MUST_CHECK bool lift_items(struct lifted *lifted, const struct code *code, struct error *error);
void lift_refs(struct lifted *lifted, const struct code *code);

#endif
