// The ecalls that hand out memory.
#include "run/ecalls.h"

#include "loader/check.h"
#include "rvc/isa.h"

#include <string.h>

enum heap_call {
    HEAP_MALLOC = 1,
    HEAP_CALLOC,
    HEAP_REALLOC,
    HEAP_FREE,
    HEAP_COUNT
};

static uint32_t grow(struct process *process, uint32_t size)
{
    uint32_t start = heap_grow(&process->heap, size);
    if (!start && (int32_t)size > 0)
        process_warn(process, RUN_NO_HEAP, size);
    return start;
}

uint32_t serve_sbrk(struct process *process)
{
    uint32_t size = process_argument(process, RV_A1);
    uint32_t start = grow(process, size);
    if (!start)
        return UINT32_MAX;
    check_mark(process->guest, start, size, MEMORY_UNWRITTEN);
    return start;
}

uint32_t serve_libc_sbrk(struct process *process)
{
    return grow(process, process->guest->x[RV_A1]);
}

static uint32_t allocate(struct process *process, uint64_t size, enum memory_state state)
{
    if (size == 0 || size > INT32_MAX)
        return 0;
    uint32_t block = heap_allocate(&process->heap, (uint32_t)size);
    if (block)
        check_mark(process->guest, block, (uint32_t)size, state);
    else
        process_warn(process, RUN_NO_HEAP, (uint32_t)size);
    return block;
}

static void release(struct process *process, uint32_t block)
{
    enum block_state state = block ? heap_free(&process->heap, block) : BLOCK_LIVE;
    if (state != BLOCK_LIVE)
        process_warn(process, state == BLOCK_FREE ? RUN_FREED_TWICE : RUN_NOT_A_BLOCK, block);
}

static uint32_t reallocate(struct process *process, uint32_t block, uint32_t size)
{
    uint32_t kept;
    heap_block(&process->heap, block, &kept);
    uint32_t moved = allocate(process, size, MEMORY_UNWRITTEN);
    if (size && !moved)
        return 0;
    kept = kept < size ? kept : size;
    memcpy((void *)moved, (const void *)block, kept);
    check_copy(process->guest, moved, block, kept);
    release(process, block);
    return moved;
}

void serve_heap(struct process *process)
{
    uint32_t call = process_argument(process, RV_A6);
    uint32_t first = call == HEAP_COUNT ? 0 : process_argument(process, RV_A1);
    if (call == HEAP_MALLOC)
        process_give(process, allocate(process, first, MEMORY_UNWRITTEN));
    else if (call == HEAP_CALLOC)
        process_give(process, allocate(process, (uint64_t)first * process_argument(process, RV_A2),
                                       MEMORY_WRITTEN));
    else if (call == HEAP_REALLOC)
        process_give(process, reallocate(process, first, process_argument(process, RV_A2)));
    else if (call == HEAP_FREE)
        release(process, first);
    else if (call == HEAP_COUNT)
        process_give(process, process->heap.live_blocks);
    else
        process_crash(process, FINDING_ECALL, RV_A6, call);
}
