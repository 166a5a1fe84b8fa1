// Any text is either translated or refused with a place. What is translated holds only our own
// directives, whatever the text: nothing that makes GNU as read a file.
#include "venus/dialect.h"

#include <stdint.h>
#include <stdlib.h>
#include <string.h>

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

static bool is_harmless(const char *line)
{
    static const char *const directives[] = {
        ".file ", ".loc ",  ".text",   ".data",   ".balign ", ".p2align ", ".globl ", ".byte ",
        ".half ", ".word ", ".4byte ", ".8byte ", ".ascii ",  ".zero ",    ".insn "};
    static const char call[] = ".option push; .option norelax; ";
    if (g_str_has_prefix(line, call)) {
        const char *rest = strchr(line + strlen(call), ';');
        return line[strlen(call)] != '.' && g_strcmp0(rest, "; .option pop") == 0;
    }
    if (*line != '.' || (g_str_has_suffix(line, ":") && !strpbrk(line, " \t;\"")))
        return true;
    for (size_t i = 0; i < G_N_ELEMENTS(directives); i++)
        if (g_str_has_prefix(line, directives[i]))
            return g_str_has_prefix(line, ".ascii ") || !strchr(line, ';');
    return false;
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    char *definitions[] = {"#HOOK=li a0 0", "LIMIT=7", nullptr};
    struct error error;
    struct venus_unit *unit =
        venus_translate("fuzz.s", (const char *)data, size, definitions, &error);
    if (!unit) {
        if (!g_str_has_prefix(error.message, "fuzz.s:"))
            abort();
        return 0;
    }
    for (char *rest = unit->assembly->str; rest;) {
        const char *line = strsep(&rest, "\n");
        if (!g_str_is_ascii(line) || !is_harmless(line))
            abort();
    }
    venus_unit_free(unit);
    return 0;
}
