// Turns an image's symbols, relocations and names back into the contents of their sections.
#ifndef IMAGE_TABLES_H
#define IMAGE_TABLES_H

#include "image/image.h"

// Also puts the file's numbers into every section's links. Returns each section's number in the
// file, which is 0 if it is dropped. The image is then good only for writing.
const uint32_t *tables_rebuild(struct image *image);

#endif
