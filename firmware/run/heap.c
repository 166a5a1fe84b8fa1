#include "run/heap.h"

#include "loader/check.h"
#include "rvc/isa.h"

#include <sys/param.h>

#define ALIGNMENT 8U
#define SEAL 0x68776d00U

// The heap leaves an eighth of the spare memory free below sp, up to a limit.
#define STACK_SHARE 8
#define MOST_STACK_KEPT 0x40000U

// Nothing fences the stack off from the heap. Instead, so many bytes past the break are kept zero.
#define GUARD_SIZE 128U

// Headers lie within the program's reach, so each is sealed, and believed only if the seal holds.
struct header {
    uint32_t size; // as asked for; the next header follows it, aligned
    uint32_t seal;
};

#define HEADER_SIZE ((uint32_t)sizeof(struct header))

static uint32_t aligned(uint32_t size)
{
    return (size + ALIGNMENT - 1) & ~(ALIGNMENT - 1);
}

static struct header *header_at(uint32_t at)
{
    return (struct header *)at;
}

static void write_header(uint32_t at, uint32_t size, enum block_state state)
{
    *header_at(at) = (struct header){size, SEAL ^ at ^ size ^ state};
}

static uint32_t after(uint32_t at)
{
    return at + HEADER_SIZE + aligned(header_at(at)->size);
}

static enum block_state state_at(const struct heap *heap, uint32_t at)
{
    if (at < heap->first || at >= heap->end || at % ALIGNMENT)
        return BLOCK_INVALID;
    const struct header *header = header_at(at);
    uint32_t state = header->seal ^ SEAL ^ at ^ header->size;
    return state <= BLOCK_GAP && header->size <= heap->end - at - HEADER_SIZE ? state
                                                                              : BLOCK_INVALID;
}

static void clear(uint32_t at, uint32_t size)
{
    uint32_t end = at + size;
    while (at < end) {
        if (at % 4 == 0 && end - at >= 4) {
            *(volatile uint32_t *)at = 0;
            at += 4;
        } else {
            *(volatile uint8_t *)at++ = 0;
        }
    }
}

static void set_break(struct heap *heap, uint32_t address)
{
    heap->guest->heap_end = heap->guest->stack_limit = address;
    clear(address, GUARD_SIZE);
}

void heap_init(struct heap *heap, struct guest *guest)
{
    *heap = (struct heap){.guest = guest};
    guest->heap_start = guest->image.image_end;
    set_break(heap, guest->heap_start);
}

uint32_t heap_room(const struct heap *heap)
{
    const struct guest *guest = heap->guest;
    uint32_t sp = guest->x[RV_SP];
    if (sp <= guest->heap_end || sp > guest->stack_top)
        sp = guest->stack_top; // the program keeps a stack of its own
    uint32_t stack = MIN((guest->memory_end - guest->heap_start) / STACK_SHARE, MOST_STACK_KEPT);
    uint32_t lowest = guest->heap_end + GUARD_SIZE + stack;
    return sp > lowest ? sp - lowest : 0;
}

static bool is_used(uint32_t at)
{
    const uint32_t *words = (const uint32_t *)aligned(at);
    for (uint32_t i = 0; i < (GUARD_SIZE - ALIGNMENT) / sizeof *words; i++)
        if (words[i])
            return true;
    return false;
}

// An overrun of the last block also writes the guard, but not the middle of the stack.
bool heap_met_stack(const struct heap *heap)
{
    uint32_t start = heap->guest->heap_end;
    return is_used(start) && is_used(start + (heap->guest->stack_top - start) / 2);
}

uint32_t heap_grow(struct heap *heap, uint32_t size)
{
    uint32_t start = heap->guest->heap_end;
    if (size > heap_room(heap))
        return 0;
    set_break(heap, start + size);
    clear(start, size);
    check_mark(heap->guest, start, size, MEMORY_OFF_LIMITS);
    return start;
}

static bool chain_meets_break(const struct heap *heap)
{
    return heap->first && heap->end + HEADER_SIZE == heap->guest->heap_end;
}

static uint32_t append_block(struct heap *heap, uint32_t size)
{
    uint32_t at = chain_meets_break(heap) ? heap->end : aligned(heap->guest->heap_end);
    uint32_t end = at + HEADER_SIZE + aligned(size);
    if (!heap_grow(heap, end + HEADER_SIZE - heap->guest->heap_end))
        return 0;
    if (!heap->first)
        heap->first = heap->rover = at;
    else if (at != heap->end)
        write_header(heap->end, at - heap->end - HEADER_SIZE, BLOCK_GAP);
    heap->end = end;
    return at;
}

// Joins the free blocks that start here. If they are the last, they go back to the stack's side.
static void join_free_blocks(struct heap *heap, uint32_t at)
{
    uint32_t end = at;
    while (state_at(heap, end) == BLOCK_FREE)
        end = after(end);
    write_header(at, end - at - HEADER_SIZE, BLOCK_FREE);
    if (end == heap->end && chain_meets_break(heap)) {
        heap->free_bytes -= end - at;
        heap->end = at;
        set_break(heap, at + HEADER_SIZE);
        check_mark(heap->guest, at + HEADER_SIZE, end - at, MEMORY_UNWRITTEN);
    }
}

static uint32_t reuse_block(struct heap *heap, uint32_t from, uint32_t size)
{
    for (uint32_t at = from; state_at(heap, at) != BLOCK_INVALID; at = after(at)) {
        heap->rover = at;
        if (state_at(heap, at) != BLOCK_FREE)
            continue;
        join_free_blocks(heap, at);
        if (at == heap->end || header_at(at)->size < size)
            continue;
        uint32_t rest = at + HEADER_SIZE + aligned(size);
        if (rest < after(at))
            write_header(rest, after(at) - rest - HEADER_SIZE, BLOCK_FREE);
        heap->free_bytes -= rest - at;
        clear(at + HEADER_SIZE, size);
        return at;
    }
    return 0;
}

// The chain is searched only when half of it is free or the heap is full, so most calls take
// constant time, and a block that is used just after its free still holds its data.
uint32_t heap_allocate(struct heap *heap, uint32_t size)
{
    if (size > heap->guest->memory_end - heap->guest->heap_start)
        return 0;
    bool plenty = heap->free_bytes > size && heap->free_bytes >= (heap->end - heap->first) / 2;
    uint32_t at = plenty ? reuse_block(heap, heap->rover, size) : append_block(heap, size);
    if (!at)
        at = reuse_block(heap, heap->first, size);
    if (!at)
        at = append_block(heap, size);
    if (!at)
        return 0;
    write_header(at, size, BLOCK_LIVE);
    heap->live_blocks++;
    return at + HEADER_SIZE;
}

enum block_state heap_block(const struct heap *heap, uint32_t address, uint32_t *size)
{
    enum block_state state = state_at(heap, address - HEADER_SIZE);
    *size = state == BLOCK_LIVE ? header_at(address - HEADER_SIZE)->size : 0;
    return state;
}

enum block_state heap_free(struct heap *heap, uint32_t address)
{
    uint32_t size;
    enum block_state state = heap_block(heap, address, &size);
    if (state == BLOCK_LIVE) {
        write_header(address - HEADER_SIZE, size, BLOCK_FREE);
        heap->free_bytes += HEADER_SIZE + aligned(size);
        heap->live_blocks--;
        check_mark(heap->guest, address, size, MEMORY_OFF_LIMITS);
    }
    return state;
}
