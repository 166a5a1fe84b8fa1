#include "program/program.h"

#include <string.h>

#define BLOCK_SIZE ((size_t)64 << 10)

static void area_free(void *area)
{
    g_ptr_array_unref(((struct area *)area)->functions);
}

struct program *program_new(unsigned mode, bool whole)
{
    struct program *program = g_new(struct program, 1);
    *program = (struct program){
        .mode = mode,
        .whole = whole,
        .areas = g_ptr_array_new_with_free_func(area_free),
        .pointers = g_array_new(false, false, sizeof(struct pointer)),
        .blocks = g_ptr_array_new_with_free_func(g_free),
    };
    return program;
}

void program_free(struct program *program)
{
    g_ptr_array_unref(program->areas);
    g_array_unref(program->pointers);
    g_ptr_array_unref(program->blocks);
    g_free(program);
}

void *program_alloc(struct program *program, size_t size)
{
    size = (MAX(size, 1) + sizeof(void *) - 1) & -sizeof(void *);
    if (size > program->spare_size) {
        program->spare_size = MAX(size, BLOCK_SIZE);
        program->spare = g_malloc0(program->spare_size);
        g_ptr_array_add(program->blocks, program->spare);
    }
    program->spare += size;
    program->spare_size -= size;
    return program->spare - size;
}

struct area *area_add(struct program *program, const char *name, uint32_t origin, uint32_t size)
{
    struct area *area = program_alloc(program, sizeof *area);
    *area = (struct area){.name = name,
                          .functions = g_ptr_array_new(),
                          .origin = origin,
                          .old_size = size,
                          .address = origin,
                          .size = size};
    g_ptr_array_add(program->areas, area);
    return area;
}

struct item *area_item_at(const struct area *area, uint32_t origin)
{
    uint32_t low = 0, high = area->item_count - 1;
    // Items are much of a size, so the search starts from a guess and widens.
    if (origin - area->origin < area->old_size) {
        uint32_t guess = (uint64_t)(origin - area->origin) * high / area->old_size, step = 1;
        if (area->items[guess].origin <= origin) {
            for (low = guess; low + step < high && area->items[low + step].origin <= origin;
                 step *= 2)
                low += step;
            high = MIN(high, low + step);
        } else {
            for (high = guess; high > step && area->items[high - step].origin > origin; step *= 2)
                high -= step;
            low = high > step ? high - step : 0;
        }
    }
    while (low < high) {
        uint32_t middle = high - (high - low) / 2;
        if (area->items[middle].origin <= origin)
            low = middle;
        else
            high = middle - 1;
    }
    return &area->items[low];
}

bool ref_equal(const struct ref *a, const struct ref *b)
{
    if (!a || !b)
        return a == b;
    return a->kind == b->kind && a->deferred == b->deferred &&
           place_item(a->target) == place_item(b->target) && a->target.offset == b->target.offset &&
           (a->symbol == b->symbol || (!a->deferred && a->kind != REF_OPAQUE));
}

struct ref *ref_new(struct program *program, enum ref_kind kind, struct item *target)
{
    return ref_copy(program, &(struct ref){.kind = kind, .target.item = target});
}

struct ref *ref_copy(struct program *program, const struct ref *ref)
{
    return ref ? memcpy(program_alloc(program, sizeof *ref), ref, sizeof *ref) : nullptr;
}

void item_set(struct item *item, uint32_t word, struct ref *ref)
{
    item->word = word;
    item->ref = ref;
    item->flags |= ITEM_CHANGED;
}

static struct item *item_new(struct program *program, uint32_t word, struct ref *ref)
{
    struct item *item = program_alloc(program, sizeof *item);
    *item = (struct item){.kind = ITEM_INSTRUCTION, .origin = NO_ORIGIN, .size = 4};
    item_set(item, word, ref);
    return item;
}

static void unlink_items(struct item *first, struct item *last)
{
    *(first->prev ? &first->prev->next : &first->function->first) = last->next;
    *(last->next ? &last->next->prev : &first->function->last) = first->prev;
}

static void link_items(struct item *first, struct item *last, struct item *after)
{
    first->prev = after;
    last->next = after->next;
    *(after->next ? &after->next->prev : &after->function->last) = last;
    after->next = first;
    for (struct item *item = first; item != last->next; item = item->next)
        item->function = after->function;
}

struct item *item_insert_after(struct program *program, struct item *after, uint32_t word,
                               struct ref *ref)
{
    struct item *item = item_new(program, word, ref);
    item->address = after->address;
    link_items(item, item, after);
    return item;
}

static void bequeath(struct item *item, struct item *heir)
{
    item->kind = ITEM_GONE;
    item->next = heir;
    if (heir)
        heir->flags |= item->flags & (ITEM_TAKEN | ITEM_NAMED);
}

void item_remove(struct item *item, struct item *heir)
{
    unlink_items(item, item);
    bequeath(item, heir ? heir : item->next);
}

void items_move_after(struct item *first, struct item *last, struct item *after)
{
    unlink_items(first, last);
    link_items(first, last, after);
}

struct function *function_add(struct program *program, struct area *area, unsigned position,
                              const char *name, uint32_t word, struct ref *ref)
{
    size_t name_size = strlen(name) + 1;
    struct function *function = program_alloc(program, sizeof *function);
    struct item *item = item_new(program, word, ref);
    *function = (struct function){
        .first = item,
        .last = item,
        .area = area,
        .name = memcpy(program_alloc(program, name_size), name, name_size),
        .origin = NO_ORIGIN,
        .flags = FUNCTION_ADDED,
    };
    item->function = function;
    item->address = area->address + area->size;
    g_ptr_array_insert(area->functions, (int)position, function);
    return function;
}

void function_remove(struct function *function, struct function *twin)
{
    struct item *heir = twin ? twin->first : nullptr;
    for (struct item *item = function->first, *next; item; item = next) {
        next = item->next;
        bequeath(item, heir);
        heir = heir ? heir->next : nullptr;
    }
    if (twin && twin->align.log < function->align.log)
        twin->align = function->align;
    function->first = function->last = nullptr;
    function->flags |= FUNCTION_REMOVED;
}
