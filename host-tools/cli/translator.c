// The course's command: the course profile, bits in and bits out.
#include "listing/listing.h"

#include <stdio.h>
#include <string.h>

static const char help[] = "usage: translator IN OUT\n"
                           "Compresses a listing of RV32 instructions, 32 binary digits a line.\n"
                           "\nexample: translator input.s output.s\n";

int main(int argc, char **argv)
{
    if (argc == 2 && (strcmp(argv[1], "--help") == 0 || strcmp(argv[1], "-h") == 0))
        return fputs(help, stdout) < 0 || fflush(stdout) != 0;
    if (argc == 2 && strcmp(argv[1], "--version") == 0)
        return puts("translator " HALFWORD_VERSION) < 0 || fflush(stdout) != 0;
    if (argc != 3) {
        fputs(help, stderr);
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
