// The listing readers, the scan and the core. The first byte picks the format and the mode.
#include "listing/listing.h"

#include <stdlib.h>

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    static FILE *nowhere;
    if (!nowhere)
        nowhere = fopen("/dev/null", "w");
    if (size == 0 || !nowhere)
        return 0;
    unsigned mode = data[0] / 4 % 3;
    struct input input = {.name = "input", .data = (uint8_t *)data + 1, .size = size - 1};
    struct listing listing;
    struct error error;
    if (listing_read(&listing, &input, data[0] % 4, &error) &&
        listing_translate(&listing, mode, host_engine(), &error)) {
        uint32_t new_size = listing_new_size(&listing);
        if (mode == RVC_EXPAND && new_size < listing.scan.size)
            abort();
        if (mode != RVC_EXPAND)
            listing_explain(&listing, nowhere);
    }
    listing_free(&listing);
    return 0;
}
