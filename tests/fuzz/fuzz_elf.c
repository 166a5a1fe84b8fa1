// ELF files and archives, through every mode and the passes. Whatever is written must be readable.
#include "elf/rewrite.h"
#include "image/image.h"

#include <stdlib.h>
#include <string.h>

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

static void check_readable(const struct rewrite_result *result)
{
    struct image image;
    struct error error;
    if (memcmp(result->data, ELFMAG, SELFMAG) != 0)
        return;
    if (!image_read(&image, result->data, result->size, &error)) {
        fprintf(stderr, "%s\n", error.message);
        abort();
    }
    image_free(&image);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    static const struct rewrite_options ways[] = {
        {.mode = RVC_FULL},
        {.mode = RVC_EXPAND},
        {.mode = RVC_FULL, .shrink.level = SHRINK_OZ},
    };
    static FILE *nowhere;
    if (!nowhere)
        nowhere = fopen("/dev/null", "w");
    if (!nowhere || !rewrite_recognises(data, size))
        return 0;
    struct rewrite_input input = {"input", data, size};
    struct rewrite_result result;
    struct error error;
    for (unsigned i = 0; i < G_N_ELEMENTS(ways); i++) {
        if (rewrite(&input, &ways[i], host_engine(), &result, &error)) {
            check_readable(&result);
            rewrite_result_free(&result);
        }
    }
    const char *const keep[] = {"main", nullptr};
    struct rewrite_options options = {.mode = RVC_COURSE, .keep = keep};
    (void)rewrite_explain(&input, &options, host_engine(), nowhere, &error);
    return 0;
}
