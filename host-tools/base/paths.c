#include "base/paths.h"

#include <glib.h>

char *resource_path(const char *relative)
{
    g_autofree char *program = g_file_read_link("/proc/self/exe", NULL);
    g_autofree char *path = g_build_filename(program, "../../share/halfword", relative, NULL);
    return g_canonicalize_filename(path, NULL);
}

char *firmware_path(const char *board)
{
    g_autofree char *own = resource_path("firmware");
    const char *chosen = g_getenv("HALFWORD_FIRMWARE");
    return g_strdup_printf("%s/%s.elf", chosen && *chosen ? chosen : own, board);
}

char *cross_tool(const char *name)
{
    const char *prefix = g_getenv("HALFWORD_CROSS");
    return g_strconcat(prefix && *prefix ? prefix : HALFWORD_CROSS, name, NULL);
}
