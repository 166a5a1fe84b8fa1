// Finds the tables that a program reads to unwind its own stack, wherever a linker put them.
#ifndef DEBUG_UNWIND_H
#define DEBUG_UNWIND_H

#include "debug/frames/records.h"

// What was an .eh_frame.
struct frame_table {
    const struct source *source;
    uint32_t at, end;
    GArray *records;
};

// What was an .eh_frame_hdr.
struct search_table {
    const struct source *source;
    uint32_t at, end;
};

// Offsets in it. A count of FDEs and their sorted addresses follow, unless it ends there.
#define SEARCH_POINTER 4
#define SEARCH_COUNT 8

// The call-site table of an LSDA, in .gcc_except_table.
struct site_table {
    const struct source *source;
    uint32_t at, end;
    bool is_uleb;
    struct point function;
    uint32_t function_size;
};

// Offsets from the function's start. A landing pad of 0 is none.
struct call_site {
    uint32_t start, size, landing;
    uint32_t fields[4]; // where each of those is, and the action after them
};

typedef struct unwind {
    struct job *job;
    struct source *sources; // by section, opened when first needed
    GArray *frames, *searches, *sites;
} unwind_t;

// What it cannot understand gives the job up.
struct unwind unwind_find(struct job *job);
void unwind_free(struct unwind *unwind);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(unwind_t, unwind_free)

bool is_object_eh_frame(const struct image *image, const struct section *section);

bool call_site_next(const struct site_table *table, struct cursor *cursor, struct call_site *site);

#endif
