// Writes the relocations of the new code, and brings up to date the data that holds addresses.
// An executable keeps its relocations, so that it can be rewritten again.
#include "elf/emit.h"
#include "program/layout.h"

struct writer {
    const struct lifted *lifted;
    struct image *after;
    const struct section *old;
    uint32_t index;
    GArray *list;
};

static void add(struct writer *writer, uint32_t address, uint32_t type, uint32_t symbol,
                uint32_t addend)
{
    struct relocation relocation = {address, symbol, (int32_t)addend, type};
    g_array_append_val(writer->list, relocation);
}

static uint32_t add_label(struct writer *writer, const struct item *item, uint32_t address)
{
    return image_add_symbol(writer->after, ".L0 ", STT_NOTYPE, item->function->area->index,
                            address);
}

// Names the target as it was named before, if that name is left, and otherwise by a label.
static void add_aimed(struct writer *writer, uint32_t address, uint32_t type, uint32_t symbol,
                      struct place target)
{
    const struct item *item = place_item(target);
    const struct symbol *named = image_symbol(writer->after, symbol);
    uint32_t value = place_address(target);
    if (!item && !writer->lifted->program->whole) {
        add(writer, address, type, symbol, target.offset);
        return;
    }
    // A linker that relaxes moves symbols, and leaves addends as they are.
    bool is_stale = item && item->function->area->relaxable && named->value != item->address &&
                    named->bind == STB_LOCAL &&
                    (item->kind != ITEM_DATA || named->value - item->address > item->word);
    if (named->dropped || is_stale || (item && symbol == 0)) {
        bool in_section =
            item && item->function->area->index < writer->lifted->survey.image->section_count;
        symbol = in_section ? add_label(writer, item, item->address) : 0;
    }
    add(writer, address, type, symbol, value - image_symbol(writer->after, symbol)->value);
}

static uint32_t by_form(uint32_t word, uint32_t load_type)
{
    return load_type + rv_is_store(word);
}

static uint32_t type_for(const struct item *item, const struct relocation *source)
{
    switch (item->ref->kind) {
    case REF_BRANCH:
        return item->size == 2   ? R_RISCV_RVC_BRANCH
               : item->size == 4 ? R_RISCV_BRANCH
                                 : R_RISCV_JAL;
    case REF_JUMP:
        if (item->size == 8)
            return source && source->type == R_RISCV_CALL ? R_RISCV_CALL : R_RISCV_CALL_PLT;
        return item->size == 2 ? R_RISCV_RVC_JUMP : R_RISCV_JAL;
    case REF_HIGH:
        return item->size == 2 ? R_RISCV_RVC_LUI : R_RISCV_HI20;
    case REF_LOW:
        return by_form(item->word, R_RISCV_LO12_I);
    case REF_PC_HIGH:
        return source ? source->type : R_RISCV_PCREL_HI20;
    case REF_PC_LOW:
        return by_form(item->word, R_RISCV_PCREL_LO12_I);
    case REF_GP:
        return by_form(item->word, item->size == 8 ? R_RISCV_LO12_I : R_RISCV_GPREL_I);
    default:
        g_assert(source); // only a relocation makes a reference opaque
        return source->type == R_RISCV_32 ? by_form(item->word, R_RISCV_TPREL_I) : source->type;
    }
}

// With C the linker has shorter forms to relax to, which pinned code must not be given.
static bool stays_relaxable(const struct writer *writer, const struct item *item,
                            const struct relocation *source)
{
    const struct relocation *end = writer->old->relocations + writer->old->relocation_count;
    if (!source || writer->lifted->program->whole || source + 1 == end ||
        source[1].type != R_RISCV_RELAX || source[1].address != source->address)
        return false;
    if (item->ref->kind <= REF_JUMP && item->size != item->old_size)
        return false;
    bool may_shrink = item->ref->kind == REF_JUMP || item->ref->kind == REF_HIGH;
    return !(item->flags & ITEM_PINNED && may_shrink && !writer->lifted->survey.has_rvc);
}

static void add_for_instruction(struct writer *writer, const struct item *item)
{
    const struct ref *ref = item->ref;
    const struct area *area = item->function->area;
    bool whole = writer->lifted->program->whole;
    const struct relocation *source = ref->source - 1 < writer->old->relocation_count
                                          ? &writer->old->relocations[ref->source - 1]
                                          : nullptr;
    // A jump can be found by decoding, and only a linker's relaxing can upset it.
    if (!source && !ref->deferred &&
        (whole ? ref->kind <= REF_JUMP && item->size < 8 : !area->relaxable))
        return;
    uint32_t type = type_for(item, source), address = item->address;
    if (item->size == 8 && ref->kind != REF_JUMP) {
        if (ref->kind != REF_BRANCH)
            add_aimed(writer, address, R_RISCV_HI20, ref->symbol, ref->target);
        address += 4;
    }
    bool by_got = ref->kind == REF_PC_HIGH && type != R_RISCV_PCREL_HI20;
    if (whole && (ref->kind == REF_OPAQUE || by_got)) {
        add(writer, address, type, source->symbol, (uint32_t)source->addend);
    } else if (ref->kind == REF_PC_LOW && ref->target.item) {
        const struct item *auipc = place_item(ref->target);
        const struct symbol *label = image_symbol(writer->after, ref->symbol);
        bool is_true = ref->symbol && !label->dropped && label->value == auipc->address;
        add(writer, address, type, is_true ? ref->symbol : add_label(writer, auipc, auipc->address),
            ref->target.offset);
    } else {
        add_aimed(writer, address, type, ref->symbol, ref->target);
    }
    if (stays_relaxable(writer, item, source))
        add(writer, address, R_RISCV_RELAX, 0, 0);
}

// In an executable this only records the alignment, which may have needed no padding.
static void add_for_alignment(struct writer *writer, const struct area *area, uint32_t address,
                              const struct alignment *align)
{
    uint32_t unit = program_unit(writer->lifted->program);
    if (align->log >= 31 || 1U << align->log <= unit)
        return;
    if (area->relaxable)
        add(writer, address + -address % unit, R_RISCV_ALIGN, 0, (1U << align->log) - unit);
    else if (writer->lifted->program->whole && align->skew == 0)
        add(writer, address, R_RISCV_ALIGN, 0, (1U << align->log) - unit);
}

static void add_for_code(struct writer *writer, const struct area *area)
{
    for (unsigned i = 0; i < area->functions->len; i++) {
        const struct function *function = area_function(area, i);
        if (function->first)
            add_for_alignment(writer, area, function->first->address - function->align.size,
                              &function->align);
        for (const struct item *item = function->first; item; item = item->next) {
            if (item->kind == ITEM_INSTRUCTION && item->ref)
                add_for_instruction(writer, item);
            else if (item->kind == ITEM_PADDING)
                add_for_alignment(writer, area, item->address, item->align);
        }
    }
}

static uint8_t *field_at(const struct lifted *lifted, struct image *after, uint32_t index,
                         uint32_t address)
{
    struct section *section = &after->sections[index];
    if (section->data == lifted->survey.image->sections[index].data)
        image_edit_section(after, section);
    return (uint8_t *)section->data + (address - section->header.sh_addr);
}

// A narrow distance may be read as signed or not, so it has to fit as it did.
static bool still_fits(struct field field, int64_t old, int64_t new)
{
    if (field.bits >= 32)
        return true;
    if (field.bits == FIELD_ULEB128)
        return new >= 0;
    int64_t half = 1LL << (field.bits - 1);
    if (old < 0)
        return new >= -half || old < -half;
    return new < (old < half && field.bits != 6 ? half : 2 * half) || old >= 2 * half;
}

// Applies the change in all the relocations of one field. Returns how many there are.
static uint32_t update_field(struct writer *writer, uint32_t first, uint32_t address, bool *fits)
{
    const struct relocation *relocations = writer->old->relocations;
    const struct link *links = writer->lifted->survey.links[writer->index];
    struct field field = relocation_field(relocations[first].type);
    uint32_t count = 0, old = 0, new = 0;
    for (uint32_t i = first; i < writer->old->relocation_count && links[i].kind == LINK_DATA &&
                             relocations[i].address == relocations[first].address;
         i++, count++) {
        unsigned action = relocation_field(relocations[i].type).action;
        uint32_t sign = action == FIELD_SUBTRACT ? -1U : 1U;
        struct place target = place_of(writer->lifted, links[i].target);
        old += sign * links[i].target.address;
        new += sign * place_address(target);
        if (action == FIELD_SET_RELATIVE) {
            old -= relocations[i].address;
            new -= address;
        }
        if (relocations[i].type == R_RISCV_GOT32_PCREL || !target.item)
            add(writer, address, relocations[i].type, relocations[i].symbol,
                (uint32_t)relocations[i].addend);
        else
            add_aimed(writer, address, relocations[i].type, relocations[i].symbol, target);
    }
    *fits = count == 1 || still_fits(field, (int32_t)old, (int32_t)new);
    if (writer->lifted->program->whole && old != new) {
        uint8_t *at = field_at(writer->lifted, writer->after, writer->index, address);
        bool whole = field_write(field, at, field_read(field, at) + new - old);
        *fits &= whole || field.bits != FIELD_ULEB128;
    }
    return count;
}

static bool add_for_data(struct writer *writer, struct error *error)
{
    const struct lifted *lifted = writer->lifted;
    const struct link *links = lifted->survey.links[writer->index];
    for (uint32_t i = 0; i < writer->old->relocation_count; i++) {
        const struct relocation *own = &writer->old->relocations[i];
        bool is_remark = own->type == R_RISCV_RELAX || own->type == R_RISCV_ALIGN ||
                         (own->type == R_RISCV_NONE && lifted->program->whole);
        if (links[i].kind < LINK_DATA || links[i].kind == LINK_STALE ||
            (is_remark && (lifted->survey.codes[writer->index] || lifted->program->whole)))
            continue;
        uint32_t address = new_address(place_of(lifted, spot_at(writer->index, own->address)));
        bool fits = true;
        if (links[i].kind == LINK_NONE)
            add(writer, address, own->type, own->symbol, (uint32_t)own->addend);
        else
            i += update_field(writer, i, address, &fits) - 1;
        if (!fits)
            return fail(error,
                        "%s at 0x%x holds a distance in code that would no longer fit its field; "
                        "build it with a wider one",
                        writer->old->name, own->address);
    }
    return true;
}

bool emit_relocations(const struct lifted *lifted, struct image *after, struct error *error)
{
    const struct survey *survey = &lifted->survey;
    g_autoptr(GArray) list = g_array_new(false, false, sizeof(struct relocation));
    for (uint32_t i = 1; survey->image->symbol_section && i < survey->image->section_count; i++) {
        struct writer writer = {lifted, after, &survey->image->sections[i], i, list};
        if (!survey->links[i] && !survey->codes[i])
            continue;
        g_array_set_size(list, 0);
        if (survey->codes[i])
            add_for_code(&writer, lifted->areas[i]);
        if (!add_for_data(&writer, error))
            return false;
        struct section *section = &after->sections[i];
        size_t size = list->len * sizeof(struct relocation);
        section->relocation_count = list->len;
        section->relocations = program_alloc(lifted->program, size);
        if (size > 0)
            memcpy(section->relocations, list->data, size);
        relocations_sort(section->relocations, section->relocation_count);
    }
    for (unsigned i = 0; i < survey->patches->len; i++) {
        const struct patch *patch = &g_array_index(survey->patches, struct patch, i);
        uint32_t address = place_address(place_of(lifted, spot_at(patch->section, patch->address)));
        uint32_t value = place_address(place_of(lifted, patch->value));
        memcpy(field_at(lifted, after, patch->section, address), &value, sizeof value);
    }
    return true;
}
