#include "debug/remap/writer.h"

#include "debug/remap/labels.h"
#include "debug/remap/moves.h"
#include "debug/remap/packing.h"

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
    put_relocation(writer, second_type, label_for(writer->job, start));
    return 0;
}

void put_distance(struct writer *writer, struct point start, uint32_t end)
{
    put(writer, relocate_distance(writer, R_RISCV_ADD32, R_RISCV_SUB32, start, end), 4);
}

static void put_line_table(struct writer *writer, const struct source *source, uint32_t at)
{
    struct job *job = writer->job;
    struct cursor cursor = source_cursor(source, at);
    void *found = g_hash_table_lookup(job->line_tables, GUINT_TO_POINTER(take(&cursor, 4)));
    if (!found) {
        source_reject(source, at, "it refers to no line table");
    }
    put_point(writer, (struct point){job->line_section, GPOINTER_TO_UINT(found) - 1});
}

// Writes the field that a relocation applies to, or only the relocation if the bytes stay the same.
// Returns how many bytes it wrote.
static unsigned carry(struct writer *writer, const struct source *source,
                      const struct relocation *relocation, uint32_t room)
{
    struct job *job = writer->job;
    const struct symbol *symbol = image_symbol(job->before, relocation->symbol);
    uint32_t target = symbol->section < job->before->section_count ? symbol->section : 0;
    uint32_t flags = job->before->sections[target].header.sh_flags;
    bool is_code = job->map->sections[target].spans;
    bool is_word = relocation->type == R_RISCV_32 && room >= 4;
    bool linked = job->before->executable;

    if (is_word && target && target == job->line_section) {
        put_line_table(writer, source, relocation->address);
        return 4;
    }
    if (is_word && (is_code || (linked && flags & SHF_ALLOC && !(flags & SHF_TLS)))) {
        struct point old = source_point(source, relocation->address);
        const struct symbol *moved = image_symbol(job->after, relocation->symbol);
        // A function's own symbol knows better where it went, if it was folded or is overridden.
        if (old.section && symbol->type == STT_FUNC && !relocation->addend && !moved->dropped) {
            put_relocation(writer, R_RISCV_32, *relocation);
            put(writer, linked ? moved->value : 0, 4);
        } else if (old.section) {
            put_point(writer, moves_label(job, old));
        } else {
            put_bytes(writer, source->raw + relocation->address, 4);
        }
        return 4;
    }
    if (is_code && (linked || relocation->addend)) {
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
    if (section->relocation_count) {
        const struct relocation *limit = section->relocations + section->relocation_count;
        for (auto relocation = relocations_from(section, start);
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
