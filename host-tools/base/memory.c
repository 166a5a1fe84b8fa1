#include "base/memory.h"

#include <err.h>
#include <malloc.h>
#include <stdint.h>
#include <stdlib.h>
#include <sys/mman.h>

#define HUGE_PAGE ((size_t)2 << 20)

void *allocate(size_t count, size_t size)
{
    void *memory = calloc(count ? count : 1, size);
    if (!memory)
        errx(EXIT_FAILURE, "out of memory");
    return memory;
}

void expect_allocations(size_t size)
{
    if (size < HUGE_PAGE)
        return;
    // One heap that never shrinks, so that what is freed here is what is handed out next.
    mallopt(M_MMAP_MAX, 0);
    mallopt(M_TRIM_THRESHOLD, -1);
    uint8_t *block = malloc(HUGE_PAGE + size);
    if (!block)
        return;
    size_t lead = HUGE_PAGE - (uintptr_t)block % HUGE_PAGE;
    madvise(block + lead, size, MADV_HUGEPAGE);
    // What lies before the first huge page is kept out of use.
    [[maybe_unused]] static void *volatile kept;
    kept = realloc(block, lead);
}
