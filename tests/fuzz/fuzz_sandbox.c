// The sandbox reads a stranger's assembly text, and the preprocessor's list of what it includes.
#include "base/paths.h"
#include "toolchain/sandbox.h"

#include <stdint.h>
#include <stdlib.h>

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    // The seeds include each other. This file lies outside their folder, and must never get in.
    g_autofree char *folder = resource_path("../../../tests/fuzz/seeds/sandbox");
    static const char outside[] = "The sandbox reads a stranger's";
    g_autofree char *text = g_strndup((const char *)data, size);
    const struct allowance allowance = {.folder = folder};
    const char *why;
    g_autoptr(GString) whole = sandbox_inline_files((const char *)data, size, &allowance);
    if (strstr(whole->str, outside) != nullptr && memmem(data, size, "stranger", 8) == nullptr)
        abort();
    g_free(sandbox_forbidden_include(text, &allowance, &why));
    return 0;
}
