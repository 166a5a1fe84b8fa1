// The RAM that serves whichever job is running, and newlib's heap within it.
#ifndef BSP_ARENA_H
#define BSP_ARENA_H

#include <stddef.h>
#include <stdint.h>

#ifdef __riscv
// Both lie on 4 KiB boundaries.
extern uint8_t arena_start[], arena_end[];
#else
extern uint8_t *arena_start, *arena_end;
#endif

// All of newlib's variables and the heap's bounds, and nothing else.
extern uint8_t libc_state_start[], libc_state_end[];

// Puts newlib back as it was at reset, with no heap.
void arena_reset(void);

// Gives malloc this memory. Call arena_reset first if it has had any.
void arena_set_heap(void *start, void *end);

static inline size_t arena_size(void)
{
    return (uintptr_t)arena_end - (uintptr_t)arena_start;
}

#endif
