// Allocation for the code that `translator` shares, which links nothing but the C library.
#ifndef BASE_MEMORY_H
#define BASE_MEMORY_H

#include <stddef.h>

// Zeroed. Ends the program with a message if there is no memory.
[[gnu::returns_nonnull]] void *allocate(size_t count, size_t size);

#endif
