#include "debug/remap/splice.h"

#include "debug/remap/moves.h"

struct splice {
    uint32_t address;
    struct writer writer;
};

struct splices splices_open(struct job *job)
{
    return (struct splices){job, g_array_new(false, false, sizeof(struct splice))};
}

uint32_t splice_address(const struct source *source, uint32_t offset)
{
    struct point old = {source->index, source->section->header.sh_addr + offset};
    return moves_label(source->job, old).address;
}

void splice(struct splices *splices, const struct source *source, uint32_t offset,
            struct writer writer)
{
    const struct section *section = &splices->job->after->sections[source->index];
    uint32_t address = splice_address(source, offset), size = writer_size(&writer);
    uint64_t end = (uint64_t)(address - section->header.sh_addr) + size;
    if (!section->data || end > section->header.sh_size ||
        splice_address(source, offset + size - 1) != address + size - 1) {
        source_reject(source, offset, "the table did not move in one piece");
    }
    g_array_append_val(splices->all, ((struct splice){address, writer}));
}

static int compare(const void *a, const void *b)
{
    const struct splice *left = a, *right = b;
    if (left->writer.section != right->writer.section) {
        return left->writer.section < right->writer.section ? -1 : 1;
    }
    return (left->address > right->address) - (left->address < right->address);
}

// All of one section's, in order.
static void make(struct job *job, const struct splice *splice, const struct splice *end)
{
    struct section *section = &job->after->sections[splice->writer.section];
    uint8_t *data = image_edit_section(job->after, section);
    size_t room = section->relocation_count + 1;
    for (const struct splice *each = splice; each < end; each++) {
        room += each->writer.relocations->len;
    }
    struct relocation *kept = image_alloc(job->after, room * sizeof *kept);
    uint32_t count = 0, next = 0;
    for (; splice < end; splice++) {
        const struct writer *writer = &splice->writer;
        uint32_t limit = splice->address + writer_size(writer);
        if (splice + 1 < end && splice[1].address < limit) {
            give_up(job, "%s: two unwind tables overlap", section->name);
        }
        memcpy(data + (splice->address - section->header.sh_addr), writer->bytes->data,
               writer_size(writer));
        for (; next < section->relocation_count && section->relocations[next].address < limit;
             next++) {
            if (section->relocations[next].address < splice->address) {
                kept[count++] = section->relocations[next];
            }
        }
        for (unsigned i = 0; i < writer->relocations->len; i++) {
            kept[count] = g_array_index(writer->relocations, struct relocation, i);
            kept[count++].address += splice->address;
        }
    }
    while (next < section->relocation_count) {
        kept[count++] = section->relocations[next++];
    }
    section->relocations = kept;
    section->relocation_count = count;
}

void splices_close(struct splices *splices)
{
    g_array_sort(splices->all, compare);
    struct splice *all = (struct splice *)splices->all->data;
    for (unsigned first = 0, end = 0; first < splices->all->len && !splices->job->failed;
         first = end) {
        while (end < splices->all->len && all[end].writer.section == all[first].writer.section) {
            end++;
        }
        make(splices->job, all + first, all + end);
    }
    for (unsigned i = 0; i < splices->all->len; i++) {
        writer_close(&all[i].writer);
    }
    g_array_unref(splices->all);
}
