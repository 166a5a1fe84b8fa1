#include "debug/debug.h"

static bool is_debug_data(const struct section *section)
{
    return !(section->header.sh_flags & SHF_ALLOC) &&
           (g_str_has_prefix(section->name, ".debug") || g_str_has_prefix(section->name, ".zdebug"));
}

bool debug_owns(const struct image *, const struct section *section)
{
    return is_debug_data(section);
}

void debug_survey(const struct image *, GArray *, GArray *, GArray *)
{
}

bool debug_update(const struct image *before, struct image *after, const struct address_map *,
                  GString *notes, struct error *)
{
    bool dropped = false;
    for (uint32_t i = 0; i < before->section_count; i++) {
        if (is_debug_data(&before->sections[i])) {
            after->sections[i].dropped = dropped = true;
        }
    }
    if (dropped) {
        g_string_append(notes, "dropped the debug data\n");
    }
    return true;
}
