// Allocation for the code that `translator` shares, which links nothing but the C library.
#ifndef BASE_MEMORY_H
#define BASE_MEMORY_H

#include <stddef.h>

// Zeroed. Ends the program with a message if there is no memory.
[[gnu::returns_nonnull]] void *allocate(size_t count, size_t size);

// Has the next `size` bytes of malloc's heap come in huge pages. Faulting in small ones takes
// about as long as the work that is done in them. Memory that is never touched costs nothing.
void expect_allocations(size_t size);

#endif
