// The course's command: the course profile, bits in and bits out.
#include "listing/listing.h"

#include <stdio.h>

int main(int argc, char **argv)
{
    if (argc != 3) {
        fputs("usage: translator IN OUT\n"
              "Compresses a listing of RV32 instructions, 32 binary digits a line.\n",
              stderr);
        return 2;
    }
    struct error error;
    struct input input;
    struct listing listing = {0};
    bool done = input_open(&input, argv[1], &error) &&
                listing_read(&listing, &input, FORMAT_BITS, &error) &&
                listing_translate(&listing, RVC_COURSE, host_engine(), &error) &&
                listing_write(&listing, FORMAT_BITS, argv[2], &error);
    listing_free(&listing);
    input_close(&input);
    if (!done)
        fprintf(stderr, "translator: %s\n", error.message);
    return done ? 0 : 1;
}
