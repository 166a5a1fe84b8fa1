// Variables at reset, and the heap.
#include "bsp/arena.h"

#include <errno.h>
#include <string.h>

// From linker/sections.ld. RAM holds newlib's zeroed variables, its data, our data, our zeroed.
extern uint8_t data_start[], data_end[], bss_start[], bss_end[];
extern const uint8_t data_image[];

// start.S calls the first, and newlib the second.
void memory_init(void);
void *_sbrk(ptrdiff_t increment);

[[gnu::section(".bss.libc_heap")]] static struct {
    uint8_t *start, *next, *end;
} heap;

void memory_init(void)
{
    memcpy(data_start, data_image, (size_t)(data_end - data_start));
    memset(bss_start, 0, (size_t)(bss_end - bss_start));
    arena_reset();
}

void arena_reset(void)
{
    memset(libc_state_start, 0, (size_t)(data_start - libc_state_start));
    memcpy(data_start, data_image, (size_t)(libc_state_end - data_start));
}

void arena_set_heap(void *start, void *end)
{
    heap.start = heap.next = start;
    heap.end = end;
}

void *_sbrk(ptrdiff_t increment)
{
    if (increment > heap.end - heap.next || increment < heap.start - heap.next) {
        errno = ENOMEM;
        return (void *)-1;
    }
    heap.next += increment;
    return heap.next - increment;
}
