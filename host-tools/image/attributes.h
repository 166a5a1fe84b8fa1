// What a file's header and attributes say about its instruction set.
#ifndef IMAGE_ATTRIBUTES_H
#define IMAGE_ATTRIBUTES_H

#include "image/image.h"

// RVC_WITH_F and RVC_WITH_D, where the compressed loads and stores of those may be used.
unsigned image_float_modes(const struct image *image);

void image_set_rvc(struct image *image, bool has_rvc);

// An ISA string such as "rv32i2p1_m2p0", with C or without. Free it with g_free.
char *isa_with_rvc(const char *isa, bool has_rvc);

#endif
