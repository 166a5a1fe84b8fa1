// What the checker knows of libc's functions.
#include "loader/checker.h"

#include <stdlib.h>
#include <string.h>

// The functions that the lab's problems call for. None returns anything in a1.
#define WORD_FUNCTIONS(X) \
    X(strlen)             \
    X(malloc) X(memcpy) X(calloc) X(realloc) X(memmove) X(memset) X(strcpy) X(strcat) X(strncpy)
#define VOID_FUNCTIONS(X) X(qsort) X(free)

#define EXPORT(name) GUEST_EXPORT(name);
WORD_FUNCTIONS(EXPORT)
VOID_FUNCTIONS(EXPORT)

uint32_t library_junk_arguments(uint32_t function)
{
    return function == (uint32_t)qsort ? SCRATCH_REGISTERS : 0;
}

uint32_t library_junk_results(uint32_t function)
{
#define OR_IS(name) || function == (uint32_t)(name)
    if (false VOID_FUNCTIONS(OR_IS))
        return BIT(RV_A0) | BIT(RV_A1);
    return false WORD_FUNCTIONS(OR_IS) ? BIT(RV_A1) : 0;
}

// Every allocation in newlib passes through _malloc_r, _realloc_r or _free_r. While one of them
// runs nothing is reported, and when it returns its block is marked.

static void release(struct guest *guest, uint32_t block)
{
    // The next block's header, which is off limits, ends this one.
    uint32_t end = block;
    while (end >= guest->heap_start && end < guest->heap_end &&
           check_state(guest, end) != MEMORY_OFF_LIMITS)
        end++;
    check_mark(guest, block, end - block, MEMORY_OFF_LIMITS);
    if (end != block)
        guest->check->sightings.freed = block;
}

static void finish(struct guest *guest)
{
    struct check *check = guest->check;
    uint32_t old = check->allocator.block;
    uint32_t size = check->allocator.size;
    uint32_t block = size != 0 ? guest->x[RV_A0] : 0;

    check->has_empty_block |= size == 0 && check->allocator.function == (uint32_t)_malloc_r;
    if (block != 0 || size == 0)
        release(guest, old);
    if (block != 0)
        check_mark(guest, block, size, old != 0 ? MEMORY_WRITTEN : MEMORY_UNWRITTEN);
    check->allocator.function = 0;
}

// A block of no bytes looks like one that has been freed.
static bool may_be_in_use(const struct guest *guest, uint32_t block)
{
    return memory_within(block, 0, guest->heap_start, guest->heap_end) &&
           (guest->check->has_empty_block || check_state(guest, block) != MEMORY_OFF_LIMITS);
}

static void start(struct guest *guest, uint32_t function, unsigned block_reg, unsigned size_reg)
{
    struct check *check = guest->check;
    checker_depends_on(guest, block_reg);
    checker_depends_on(guest, size_reg);
    uint32_t block = guest->x[block_reg];
    if (block != 0 && !may_be_in_use(guest, block)) {
        checker_report_here(guest, FINDING_BAD_FREE, block);
        check->sightings.derailed = true;
    }
    check->allocator.function = function;
    check->allocator.return_address = guest->x[RV_RA];
    check->allocator.block = block;
    check->allocator.size = guest->x[size_reg];
}

void library_follow_jump(struct guest *guest, uint32_t target)
{
    if (guest->check->allocator.function != 0) {
        if (target == guest->check->allocator.return_address)
            finish(guest);
    } else if (target == (uint32_t)_malloc_r) {
        start(guest, target, RV_ZERO, RV_A1);
    } else if (target == (uint32_t)_realloc_r) {
        start(guest, target, RV_A1, RV_A2);
    } else if (target == (uint32_t)_free_r) {
        start(guest, target, RV_A1, RV_ZERO);
    } else if (target == (uint32_t)qsort) {
        guest->check->sightings.comparator = guest->x[RV_A3];
    }
}
