// Moves symbols with their code, and adds those for new functions and for what is code and data.
#include "elf/emit.h"
#include "image/attributes.h"
#include "program/layout.h"

static uint32_t new_size(const struct lifted *lifted, const struct symbol *old,
                         const struct item *first, uint32_t new_value)
{
    const struct area *area = lifted->areas[old->section];
    const struct function *own = area_item_at(area, old->value)->function;
    if (own->origin == old->value && own->old_size == old->size && !first->prev)
        return function_size(first->function);
    uint32_t end = old->value + MIN(old->size, area->origin + area->old_size - old->value);
    struct item *last = area_item_at(area, end - 1);
    uint32_t within = last->kind == ITEM_DATA ? MIN(end - last->origin, last->word) : 0;
    last = item_heir(last);
    if (!last)
        return 0;
    uint32_t new_end = last->address + (last->kind == ITEM_DATA ? within : item_size(last));
    return MAX(new_end, new_value) - new_value;
}

// Returns whether the symbol is still true.
static bool move_mapping_symbol(const struct lifted *lifted, struct image *after,
                                struct symbol *symbol, struct item *item, GHashTable *names)
{
    if (symbol->name[1] != 'x' || item->kind != ITEM_INSTRUCTION || item->origin != symbol->value ||
        item->flags & ITEM_MAPPED)
        return false;
    item->flags |= ITEM_MAPPED;
    if (symbol->name[2] == 'r') {
        char *name = g_hash_table_lookup(names, symbol->name);
        if (!name) {
            g_autofree char *isa = isa_with_rvc(symbol->name + 2, !lifted->survey.expanding);
            name = image_alloc(after, strlen(isa) + 3);
            strcpy(stpcpy(name, "$x"), isa); // NOLINT(clang-analyzer-security.insecureAPI.strcpy)
            g_hash_table_insert(names, (char *)symbol->name, name);
        }
        if (strcmp(name, symbol->name) != 0) {
            symbol->name = name;
            symbol->name_offset = 0;
        }
    }
    return true;
}

static void move_symbol(const struct lifted *lifted, struct image *after, uint32_t index,
                        GHashTable *names)
{
    const struct survey *survey = &lifted->survey;
    const struct symbol *old = image_symbol(survey->image, index);
    struct symbol *symbol = image_symbol(after, index);
    struct spot home = survey->homes ? survey->homes[index] : spot_at(old->section, old->value);
    const struct area *area = lifted_area(lifted, home.section);
    if (!area)
        return;
    if (old->type == STT_SECTION) {
        symbol->value += area->address - area->origin;
        return;
    }
    struct place place = place_of(lifted, home);
    struct item *item = place_item(place);
    symbol->dropped = !item || (area->has_code && is_mapping_symbol(old) &&
                                !move_mapping_symbol(lifted, after, symbol, item, names));
    if (symbol->dropped)
        return;
    symbol->value = new_address(place);
    if (home.section == old->section && area->has_code) {
        symbol->section = item->function->area->index;
        if (old->size > 0 && old->value - area->origin < area->old_size)
            symbol->size = new_size(lifted, old, item, symbol->value);
    }
}

static bool is_written_as_code(const struct code *code, const struct item *item)
{
    return item->kind == ITEM_PADDING ||
           (item->kind == ITEM_INSTRUCTION &&
            !(item->flags & ITEM_PINNED && item->origin != NO_ORIGIN &&
              *marks_at(code, item->origin) & (MARK_MAPPED_DATA | MARK_DATA)));
}

static void add_symbols(struct image *after, const struct code *code, const struct area *area)
{
    char state = '\0';
    for (unsigned i = 0; i < area->functions->len; i++) {
        const struct function *function = area_function(area, i);
        if (function->flags & FUNCTION_ADDED && function->first) {
            uint32_t index = image_add_symbol(after, function->name, STT_FUNC, area->index,
                                              function->first->address);
            image_symbol(after, index)->size = function_size(function);
        }
        bool is_mixed = function->flags & FUNCTION_OPAQUE;
        for (const struct item *item = function->first; item;
             item = is_mixed ? item->next : nullptr) {
            char wanted = is_written_as_code(code, item) ? 'x' : 'd';
            if (item->flags & ITEM_MAPPED)
                state = 'x';
            if (state == wanted || item_size(item) == 0 ||
                (item->kind == ITEM_PADDING && item->word == NEVER_RUNS))
                continue;
            state = wanted;
            image_add_symbol(after, wanted == 'x' ? "$x" : "$d", STT_NOTYPE, area->index,
                             item->address);
        }
    }
}

void emit_symbols(const struct lifted *lifted, struct image *after)
{
    const struct image *before = lifted->survey.image;
    g_autoptr(GHashTable) names = g_hash_table_new(g_str_hash, g_str_equal);
    for (uint32_t i = 1; i < before->symbols->len; i++)
        move_symbol(lifted, after, i, names);
    for (uint32_t i = 1; before->symbol_section && i < before->section_count; i++)
        if (lifted->survey.codes[i])
            add_symbols(after, lifted->survey.codes[i], lifted->areas[i]);
}
