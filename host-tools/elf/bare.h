// Bare values: absolute symbols and words that a linker script computed, which no relocation ties
// to the addresses and sizes that they hold. Each is updated if its meaning can be shown, and
// otherwise what it may mean is kept as it is.
#ifndef ELF_BARE_H
#define ELF_BARE_H

#include "elf/extents.h"

// Below this, a number is as likely to be a count as an address.
#define LOW_ADDRESS 0x10000U
#define LEAST_TELLING 1024U // smaller numbers are equal too often by chance

// Sets what each symbol's value follows.
void find_homes(struct survey *survey);
void find_bare_words(struct survey *survey);

// ---- For those two ----

// Where an extent starts or ends, or the alignment just after its end.
bool boundary_at(const struct survey *survey, uint32_t address, struct spot *spot);

// A boundary, or a symbol in code.
bool landmark_at(const struct survey *survey, uint32_t address, struct spot *spot);

// From one landmark to another, with code in between. The size may count bytes or words, or leave
// out the gaps between sections.
bool span_from(const struct survey *survey, uint32_t start, uint32_t size, struct difference *span);

// The distance between where a section is loaded and where it runs, which nothing equals by chance.
bool prove_copy_distance(struct survey *survey, uint32_t value, struct spot *spot);

// uint32_t: the addresses that a size may be counted from.
GArray *span_starts(const struct survey *survey);

void keep_span(struct survey *survey, struct difference span, const char *reason,
               const char *symbol);

// A spot whose address is the span's size.
struct spot size_spot(struct survey *survey, struct difference span);

#endif
