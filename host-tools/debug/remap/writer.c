#include "debug/remap/writer.h"

#include "debug/remap/labels.h"
#include "debug/remap/moves.h"
#include "debug/remap/packing.h"
#include "image/relocation.h"

struct writer writer_open(struct job *job, uint32_t section)
{
    return (struct writer){job, section, g_byte_array_new(),
                           g_array_new(false, false, sizeof(struct relocation))};
}

void writer_close(struct writer *writer)
{
    g_byte_array_unref(writer->bytes);
    g_array_unref(writer->relocations);
}

static void *keep(struct image *image, const void *data, size_t size)
{
    void *copy = image_alloc(image, size + 1);
    return size ? memcpy(copy, data, size) : copy;
}

void writer_commit(struct writer *writer)
{
    struct image *image = writer->job->after;
    struct section *section = &image->sections[writer->section];
    if (writer->job->failed || !writer->section || section->header.sh_type == SHT_NOBITS) {
        return;
    }
    if (is_packed(section) && dwarf_kind(section)) {
        pack(section, writer->bytes);
    }
    section->data = keep(image, writer->bytes->data, writer->bytes->len);
    section->header.sh_size = writer->bytes->len;
    section->relocations = keep(image, writer->relocations->data,
                                writer->relocations->len * sizeof(struct relocation));
    section->relocation_count = writer->relocations->len;
}

void writer_commit_anew(struct writer *writer)
{
    struct image *image = writer->job->after;
    if (writer->job->failed || !writer->section) {
        return;
    }
    writer_commit(writer);
    for (uint32_t i = 0; i < image->symbols->len; i++) {
        struct symbol *symbol = image_symbol(image, i);
        symbol->dropped |= symbol->section == writer->section && symbol->value;
    }
}

void writer_truncate(struct writer *writer, uint32_t size)
{
    GArray *relocations = writer->relocations;
    while (relocations->len &&
           g_array_index(relocations, struct relocation, relocations->len - 1).address >= size) {
        g_array_set_size(relocations, relocations->len - 1);
    }
    g_byte_array_set_size(writer->bytes, size);
}

void put_bytes(struct writer *writer, const uint8_t *bytes, uint32_t size)
{
    if (size) {
        g_byte_array_append(writer->bytes, bytes, size);
    }
}

void put(struct writer *writer, uint32_t value, unsigned size)
{
    value = GUINT32_TO_LE(value);
    put_bytes(writer, (const uint8_t *)&value, size);
}

bool put_uleb_in(struct writer *writer, uint32_t value, uint32_t size)
{
    for (; size; size--, value >>= 7) {
        put(writer, (value & 0x7f) | (size > 1 ? 0x80 : 0), 1);
    }
    return value == 0;
}

void put_uleb(struct writer *writer, uint32_t value)
{
    put_uleb_in(writer, value, (g_bit_storage(value) + 6) / 7);
}

void put_sleb(struct writer *writer, int32_t value)
{
    for (; value < -0x40 || value >= 0x40; value >>= 7) {
        put(writer, value | 0x80, 1);
    }
    put(writer, value & 0x7f, 1);
}

void patch(struct writer *writer, uint32_t offset, uint32_t value)
{
    value = GUINT32_TO_LE(value);
    memcpy(writer->bytes->data + offset, &value, sizeof value);
}

uint32_t begin_unit(struct writer *writer)
{
    put(writer, 0, 4);
    return writer_size(writer) - 4;
}

void end_unit(struct writer *writer, uint32_t start)
{
    patch(writer, start, writer_size(writer) - start - 4);
}

void put_relocation(struct writer *writer, uint32_t type, struct relocation target)
{
    target.address = writer_size(writer);
    target.type = type;
    g_array_append_val(writer->relocations, target);
}

void put_point(struct writer *writer, struct point point)
{
    if (point.section) {
        put_relocation(writer, R_RISCV_32, label_for(writer->job, point));
    }
    put(writer, point.section && writer->job->after->executable ? point.address : 0, 4);
}

uint32_t relocate_distance(struct writer *writer, uint32_t first_type, uint32_t second_type,
                           struct point start, uint32_t end)
{
    if (!may_shrink(writer->job, start.section, start.address, end)) {
        return end - start.address;
    }
    put_relocation(writer, first_type, label_for(writer->job, (struct point){start.section, end}));
    put_relocation(writer, second_type, label_at(writer->job, start));
    return 0;
}

void put_distance(struct writer *writer, struct point start, uint32_t end)
{
    put(writer, relocate_distance(writer, R_RISCV_ADD32, R_RISCV_SUB32, start, end), 4);
}

void put_moved(struct writer *writer, const struct source *source, uint32_t offset)
{
    struct job *job = writer->job;
    struct point old = source_point(source, offset);
    const struct relocation *relocation = source_relocation(source, offset);
    if (!job->before->executable && relocation) {
        // A symbol that is named alone has moved already, and may be overridden.
        bool follows = !relocation->addend &&
                       image_symbol(job->before, relocation->symbol)->type != STT_SECTION;
        if (follows || !job->map->sections[old.section].spans) {
            put_relocation(writer, relocation->type, *relocation);
            old.section = 0;
        }
    }
    if (old.section) {
        put_point(writer, moves_label(job, old));
    } else {
        put_bytes(writer, source->raw + offset, 4);
    }
}

// Writes the field that a relocation applies to, or only the relocation if the bytes stay the same.
// Returns how many bytes it wrote.
static unsigned carry(struct writer *writer, const struct source *source,
                      const struct relocation *relocation, uint32_t room)
{
    const struct image *image = writer->job->before;
    uint32_t target = image_symbol(image, relocation->symbol)->section;
    target = target < image->section_count ? target : 0;
    if (relocation->type == R_RISCV_32 && room >= 4 &&
        image->sections[target].header.sh_flags & SHF_ALLOC) {
        put_moved(writer, source, relocation->address);
        return 4;
    }
    if (writer->job->map->sections[target].spans && (image->executable || relocation->addend)) {
        source_reject(source, relocation->address, "it refers to code in an unknown way");
    }
    put_relocation(writer, relocation->type, *relocation);
    return 0;
}

void put_copy(struct writer *writer, const struct source *source, uint32_t start, uint32_t end)
{
    if (start >= end || !spend(writer->job, end - start)) {
        return;
    }
    const struct section *section = source->section;
    if (source->relocated) {
        const struct relocation *limit = section->relocations + section->relocation_count;
        for (auto relocation = section->relocations + first_relocation(section, start);
             relocation < limit && relocation->address < end && spend(writer->job, 1);
             relocation++) {
            uint32_t at = relocation->address;
            if (relocation->type != R_RISCV_NONE && relocation->symbol && at >= start) {
                put_bytes(writer, source->raw + start, at - start);
                start = at + carry(writer, source, relocation, end - at);
            }
        }
    }
    put_bytes(writer, source->raw + start, end - start);
}
