// An executable's address space, as chains of extents. The linker put each extent of a chain
// right after the one before, so it moves when code before it changes size. Gaps keep their size,
// except between the segments of a program that was linked with no script.
#ifndef ELF_EXTENTS_H
#define ELF_EXTENTS_H

#include "elf/survey.h"

// Where a section runs, or where the image holds a section that is copied.
struct extent {
    uint32_t section;
    uint32_t start, size;
    uint32_t reach;         // the highest end of this one and those before
    struct extent *partner; // of a load extent: the one before, if one copy loop may serve both
    bool is_load;
    bool has_code;
    bool follows;
    bool after_slack; // the gap before it may widen
    bool stays;       // nothing before it in its chain changes size
    bool keeps_size;
    uint8_t log;   // it moves by a multiple of 1 << log, or not at all with ALIGN_FIXED
    uint8_t grain; // with code: the same for its end
};

// Stand-ins for a section number, in a struct spot.
static inline uint32_t load_section(const struct survey *survey, uint32_t section)
{
    return survey->image->section_count + section;
}

static inline uint32_t size_section(const struct survey *survey, uint32_t difference)
{
    return 2 * survey->image->section_count + difference;
}

static inline struct extent *extent_number(const struct survey *survey, unsigned index)
{
    return &g_array_index(survey->extents, struct extent, index);
}

static inline struct extent *extent_of(const struct survey *survey, uint32_t section)
{
    return survey->extent_of && section < size_section(survey, 0) ? survey->extent_of[section]
                                                                  : nullptr;
}

static inline struct spot extent_spot(const struct survey *survey, const struct extent *extent,
                                      uint32_t address)
{
    return spot_at(extent->is_load ? load_section(survey, extent->section) : extent->section,
                   address);
}

void find_extents(struct survey *survey);

// Passes what each extent needs on to those before it, once all needs are known.
void settle_extents(struct survey *survey);

// The last extent that starts at or before an address, and the one that holds it; or NULL.
struct extent *extent_before(const struct survey *survey, uint32_t address);
struct extent *extent_at(const struct survey *survey, uint32_t address);

bool spot_moves(const struct survey *survey, struct spot spot);

#endif
