#include "debug/remap/source.h"

#include "debug/remap/packing.h"
#include "image/relocation.h"

// How much work one byte of input may cause.
#define FUEL_PER_BYTE 64

const char *dwarf_kind(const struct section *section)
{
    const char *name = section->name;
    if (section->header.sh_flags & SHF_ALLOC || name[0] != '.') {
        return nullptr;
    }
    name += name[1] == 'z' ? 2 : 1;
    return g_str_has_prefix(name, "debug_") ? name + strlen("debug_") : nullptr;
}

uint32_t dwarf_section(const struct image *image, const char *kind)
{
    for (uint32_t i = 1; i < image->section_count; i++) {
        if (is_dwarf_kind(&image->sections[i], kind)) {
            return i;
        }
    }
    return 0;
}

static void apply_relocations(struct source *source)
{
    uint8_t *bytes = g_memdup2(source->raw, source->size);
    source->bytes = source->buffers[1] = bytes;
    for (uint32_t i = 0; i < source->section->relocation_count; i++) {
        const struct relocation *relocation = &source->section->relocations[i];
        struct field field = relocation_field(relocation->type);
        uint32_t at = relocation->address;
        if (field.action == FIELD_NONE) {
            continue;
        }
        if (at >= source->size || !field_size(field, bytes + at, source->size - at)) {
            source_reject(source, at, "a relocation lies outside the section");
            return;
        }
        uint32_t value = image_symbol(source->job->before, relocation->symbol)->value +
                         (uint32_t)relocation->addend;
        if (field.action == FIELD_ADD) {
            value += field_read(field, bytes + at);
        } else if (field.action == FIELD_SUBTRACT) {
            value = field_read(field, bytes + at) - value;
        }
        field_write(field, bytes + at, value);
    }
}

struct source source_open(struct job *job, uint32_t index)
{
    struct source source = {.job = job};
    if (!index) {
        return source;
    }
    source.index = index;
    source.section = &job->before->sections[index];
    if (is_packed(source.section) && dwarf_kind(source.section)) {
        source.raw = source.buffers[0] = unpack(source.section, &source.size);
        if (!source.raw) {
            source_reject(&source, 0, "it cannot be decompressed");
        }
    } else {
        source.raw = source.section->data;
        source.size = source.section->header.sh_size;
    }
    source.size = source.raw ? source.size : 0;
    source.bytes = source.raw;
    job->fuel += (int64_t)source.size * FUEL_PER_BYTE;
    for (uint32_t i = 0; i < source.section->relocation_count && !source.relocated; i++) {
        source.relocated = source.section->relocations[i].type != R_RISCV_NONE;
    }
    if (!job->before->executable && source.relocated) {
        apply_relocations(&source);
    }
    return source;
}

void source_close(struct source *source)
{
    g_free(source->buffers[0]);
    g_free(source->buffers[1]);
}

struct cursor source_cursor(const struct source *source, uint32_t offset)
{
    struct cursor cursor = {.data = source->bytes, .end = source->size};
    skip(&cursor, offset);
    return cursor;
}

bool source_reject(const struct source *source, uint32_t offset, const char *why)
{
    if (!source->section) {
        return give_up(source->job, "a section that it refers to is missing");
    }
    return give_up(source->job, "%s+0x%x: %s", source->section->name, offset, why);
}

bool source_check(const struct source *source, const struct cursor *cursor, uint32_t offset)
{
    return cursor->failed ? source_reject(source, offset, "it is cut short or malformed")
                          : !source->job->failed;
}

const struct relocation *source_relocation(const struct source *source, uint32_t offset)
{
    const struct section *section = source->section;
    if (!section || !section->relocation_count) {
        return nullptr;
    }
    const struct relocation *end = section->relocations + section->relocation_count;
    for (auto relocation = section->relocations + first_relocation(section, offset);
         relocation < end && relocation->address == offset && spend(source->job, 1); relocation++) {
        if (relocation->type == R_RISCV_32 || relocation->type == R_RISCV_32_PCREL ||
            relocation->type == R_RISCV_ADD32) {
            return relocation;
        }
    }
    return nullptr;
}

// What linkers write for the address of something that they discarded or folded.
static bool is_tombstone(uint32_t address)
{
    return address <= 1 || address >= UINT32_MAX - 1;
}

static struct point point_by_address(const struct source *source, uint32_t offset, uint32_t address)
{
    if (places_ambiguous(&source->job->old_places, address)) {
        source_reject(source, offset, "no relocation says which overlay an address belongs to");
    }
    return places_find(&source->job->old_places, address);
}

struct point source_point(const struct source *source, uint32_t offset)
{
    const struct image *image = source->job->before;
    struct cursor cursor = source_cursor(source, offset);
    uint32_t address = take(&cursor, 4);
    if (!source_check(source, &cursor, offset)) {
        return (struct point){};
    }
    if (!source->relocated) {
        return point_by_address(source, offset, address);
    }
    const struct relocation *relocation = source_relocation(source, offset);
    const struct symbol *symbol = image_symbol(image, relocation ? relocation->symbol : 0);
    bool live = relocation && symbol->section < image->section_count && symbol->type != STT_TLS &&
                image->sections[symbol->section].header.sh_flags & SHF_ALLOC &&
                (!is_tombstone(address) || address == symbol->value + (uint32_t)relocation->addend);
    return (struct point){live ? symbol->section : 0, address};
}

struct point source_point_from(const struct source *source, struct point base, uint32_t offset)
{
    struct point point = {base.section, base.address + offset};
    // A base of 0 makes the offsets addresses.
    bool absolute = !base.address && !source->relocated && source->job->before->executable;
    return absolute ? point_by_address(source, 0, offset) : point;
}

struct point take_point(const struct source *source, struct cursor *cursor)
{
    return skip(cursor, 4) ? source_point(source, cursor->at - 4) : (struct point){};
}
