// Compressed debug sections: SHF_COMPRESSED with zlib or Zstandard, and the older .zdebug kind.
#ifndef DEBUG_PACKING_H
#define DEBUG_PACKING_H

#include "image/image.h"

bool is_packed(const struct section *section);

// The contents, to be freed with g_free; NULL if they are damaged.
uint8_t *unpack(const struct section *section, uint32_t *size);

// Compresses new contents in the way of a section that unpack() has read.
void pack(const struct section *section, GByteArray *contents);

#endif
