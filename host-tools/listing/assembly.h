// RV32IM instructions as assembly text, for people to read.
#ifndef LISTING_ASSEMBLY_H
#define LISTING_ASSEMBLY_H

#include <stddef.h>
#include <stdint.h>

constexpr size_t ASSEMBLY_MAX = 40;

// An instruction of either size, with no pseudo-instructions. A jump shows its distance.
void assembly_text(char text[ASSEMBLY_MAX], uint32_t instruction);

#endif
