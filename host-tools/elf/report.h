// What a rewrite did, added up over the members of an archive.
#ifndef ELF_REPORT_H
#define ELF_REPORT_H

#include "elf/lift.h"
#include "elf/rewrite.h"

struct report {
    const char *member; // of an archive, while it is being rewritten
    bool executable;
    uint64_t old_code, new_code, old_image, new_image;
    unsigned frozen; // places that keep their layout
    GString *notes;  // for the summary
    GString *places; // for explain: what keeps its layout or address; otherwise NULL
    GArray *savings; // likewise: one for each function
    struct shrink_report passes;
};

struct report report_new(bool detailed);
void report_free(struct report *report);
void report_add(struct report *report, const struct lifted *lifted, const struct image *after,
                const char *notes);

// For a file that this same rewrite made.
void report_add_done(struct report *report, const struct image *image);

// Free it with g_free.
char *report_summary(const struct report *report, const char *name);
void report_explain(struct report *report, const char *name, FILE *out);

#endif
