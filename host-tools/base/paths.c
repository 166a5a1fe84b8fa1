#include "base/paths.h"

#include <glib.h>

char *resource_path(const char *relative)
{
    g_autofree char *program = g_file_read_link("/proc/self/exe", NULL);
    g_autofree char *path = g_build_filename(program, "../../share/halfword", relative, NULL);
    return g_canonicalize_filename(path, NULL);
}

char *cross_tool(const char *name)
{
    const char *prefix = g_getenv("HALFWORD_CROSS");
    return g_strconcat(prefix ? prefix : HALFWORD_CROSS, name, NULL);
}
