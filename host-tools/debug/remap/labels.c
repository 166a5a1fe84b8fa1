#include "debug/remap/labels.h"

struct section_labels {
    uint32_t symbol;   // of the section itself
    GHashTable *local; // address to symbol
    GArray *relaxable; // uint32_t addresses, in order; made when first asked for
};

struct labels {
    GArray *sections;
};

static struct section_labels *labels_of(struct job *job, uint32_t section)
{
    GArray *sections = job->labels->sections;
    if (section >= sections->len) {
        g_array_set_size(sections, section + 1);
    }
    return &g_array_index(sections, struct section_labels, section);
}

static void remember(struct section_labels *labels, uint32_t address, uint32_t symbol)
{
    if (!labels->local) {
        labels->local = g_hash_table_new(nullptr, nullptr);
    }
    g_hash_table_insert(labels->local, GUINT_TO_POINTER(address), GUINT_TO_POINTER(symbol));
}

void labels_open(struct job *job)
{
    job->labels = g_new(struct labels, 1);
    job->labels->sections = g_array_new(false, true, sizeof(struct section_labels));
    for (uint32_t i = 1; i < job->after->symbols->len; i++) {
        const struct symbol *symbol = image_symbol(job->after, i);
        if (symbol->dropped || symbol->bind != STB_LOCAL ||
            symbol->section >= job->after->section_count) {
            continue;
        }
        if (symbol->type == STT_SECTION) {
            labels_of(job, symbol->section)->symbol = i;
        } else if (is_temporary(symbol) && !job->after->executable) {
            remember(labels_of(job, symbol->section), symbol->value, i);
        }
    }
}

void labels_close(struct job *job)
{
    for (uint32_t i = 0; i < job->labels->sections->len; i++) {
        g_clear_pointer(&labels_of(job, i)->local, g_hash_table_unref);
        g_clear_pointer(&labels_of(job, i)->relaxable, g_array_unref);
    }
    g_array_unref(job->labels->sections);
    g_free(job->labels);
}

bool may_shrink(struct job *job, uint32_t section, uint32_t start, uint32_t end)
{
    const struct section *code = &job->after->sections[section];
    if (job->after->executable || !(code->header.sh_flags & SHF_EXECINSTR)) {
        return false;
    }
    struct section_labels *labels = labels_of(job, section);
    if (!labels->relaxable) {
        labels->relaxable = g_array_new(false, false, sizeof(uint32_t));
        for (uint32_t i = 0; i < code->relocation_count; i++) {
            const struct relocation *relocation = &code->relocations[i];
            if (relocation->type == R_RISCV_RELAX || relocation->type == R_RISCV_ALIGN) {
                g_array_append_val(labels->relaxable, relocation->address);
            }
        }
    }
    return count_below(labels->relaxable, start) < count_below(labels->relaxable, end);
}

struct relocation label_at(struct job *job, struct point point)
{
    struct section_labels *labels = labels_of(job, point.section);
    void *key = GUINT_TO_POINTER(point.address);
    uint32_t symbol = labels->local ? GPOINTER_TO_UINT(g_hash_table_lookup(labels->local, key)) : 0;
    if (!symbol) {
        symbol = image_add_symbol(job->after, ".L0 ", STT_NOTYPE, point.section, point.address);
        remember(labels, point.address, symbol);
    }
    return (struct relocation){.symbol = symbol};
}

struct relocation label_for(struct job *job, struct point point)
{
    // Linkers move symbols but not addends. The last byte of a call stays just before its end.
    if (may_shrink(job, point.section, 0, point.address)) {
        uint32_t odd = point.address & 1;
        uint32_t symbol = label_at(job, (struct point){point.section, point.address + odd}).symbol;
        return (struct relocation){.symbol = symbol, .addend = -(int32_t)odd};
    }
    struct section_labels *labels = labels_of(job, point.section);
    uint32_t start = job->after->sections[point.section].header.sh_addr;
    if (!labels->symbol) {
        labels->symbol = image_add_symbol(job->after, "", STT_SECTION, point.section, start);
    }
    return (struct relocation){.symbol = labels->symbol,
                               .addend = (int32_t)(point.address - start)};
}
