// Reads a section of the old image in the same way whether or not it has been linked.
#ifndef DEBUG_SOURCE_H
#define DEBUG_SOURCE_H

#include "debug/remap/cursor.h"
#include "debug/remap/job.h"

typedef struct source {
    struct job *job;
    const struct section *section; // NULL if the file has none, and then the size is 0
    uint32_t index;
    uint32_t size;
    bool relocated;       // lld 22 leaves only R_RISCV_NONE in debug sections
    const uint8_t *raw;   // inflated
    const uint8_t *bytes; // the same, with an object's relocations applied
    uint8_t *buffers[2];
} source_t;

// What follows ".debug_" or ".zdebug_" in the name of a section that is not loaded, or NULL.
const char *dwarf_kind(const struct section *section);

static inline bool is_dwarf_kind(const struct section *section, const char *kind)
{
    return g_strcmp0(dwarf_kind(section), kind) == 0;
}

// The first section of a kind, or 0.
uint32_t dwarf_section(const struct image *image, const char *kind);

// Index 0 gives an empty source, and so does a failure, which gives the job up.
struct source source_open(struct job *job, uint32_t index);
void source_close(struct source *source);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(source_t, source_close)

struct cursor source_cursor(const struct source *source, uint32_t offset);

// Gives the job up, saying where. Returns false.
bool source_reject(const struct source *source, uint32_t offset, const char *why);

// Rejects what a failed cursor was reading. Returns whether the job may go on.
bool source_check(const struct source *source, const struct cursor *cursor, uint32_t offset);

// The relocation that puts an address into the four bytes at an offset, or NULL.
const struct relocation *source_relocation(const struct source *source, uint32_t offset);

// The address in those bytes.
struct point source_point(const struct source *source, uint32_t offset);

// The address that lies an offset past a base.
struct point source_point_from(const struct source *source, struct point base, uint32_t offset);

struct point take_point(const struct source *source, struct cursor *cursor);

#endif
