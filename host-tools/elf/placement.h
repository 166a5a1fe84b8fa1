// Gives an executable's sections their new addresses, and checks what had to stay.
#ifndef ELF_PLACEMENT_H
#define ELF_PLACEMENT_H

#include "elf/lift.h"

void lay_out(struct lifted *lifted);

// Appends a struct spot for each address that must stay for an instruction to keep its length.
void find_stretched(const struct lifted *lifted, GArray *held);

// Adds the index of each area that needs more room than it had, unless it is spared already.
void find_grown(const struct lifted *lifted, GArray *grown);

MUST_CHECK bool check_layout(const struct lifted *lifted, struct error *error);

// Adds a finding for each fixed section that keeps the image from shrinking with the code.
void note_widened_gaps(const struct lifted *lifted);

#endif
