#include "image/tables.h"

#include <string.h>

// A string table that grows at its end, so that the old offsets stay true.
struct strings {
    struct section *section;
    GString *added;
    GHashTable *offsets;
};

struct numbering {
    uint32_t *sections, *symbols;
    uint32_t symbol_count, local_count;
};

static struct strings strings_open(struct section *section)
{
    return (struct strings){section, g_string_new(""), g_hash_table_new(g_str_hash, g_str_equal)};
}

static uint32_t strings_add(struct strings *strings, const char *text)
{
    uint32_t offset = GPOINTER_TO_UINT(g_hash_table_lookup(strings->offsets, text));
    if (offset == 0 && *text) {
        offset = strings->section->header.sh_size + strings->added->len;
        g_string_append_len(strings->added, text, (gssize)strlen(text) + 1);
        g_hash_table_insert(strings->offsets, (char *)text, GUINT_TO_POINTER(offset));
    }
    return offset;
}

static void *replace_contents(struct image *image, struct section *section, size_t size)
{
    void *data = image_alloc(image, size);
    section->data = data;
    section->header.sh_size = size;
    return data;
}

static void strings_close(struct image *image, struct strings *strings)
{
    if (strings->added->len > 0) {
        const uint8_t *old = strings->section->data;
        size_t size = strings->section->header.sh_size;
        uint8_t *data = replace_contents(image, strings->section, size + strings->added->len);
        memcpy(mempcpy(data, old, size), strings->added->str, strings->added->len);
    }
    g_string_free(strings->added, true);
    g_hash_table_unref(strings->offsets);
}

static void add_relocation_sections(struct image *image)
{
    for (uint32_t i = 1; i < image->section_count; i++) {
        struct section *section = &image->sections[i];
        if (section->dropped && section->relocation_section)
            image->sections[section->relocation_section].dropped = true;
        if (section->dropped || section->relocation_section || section->relocation_count == 0)
            continue;
        g_autofree char *name = g_strconcat(".rela", section->name, nullptr);
        uint32_t index = image_add_section(image, name, SHT_RELA);
        image->sections[i].relocation_section = index;
        image->sections[index].header = (Elf32_Shdr){
            .sh_type = SHT_RELA,
            .sh_flags = SHF_INFO_LINK | (image->sections[i].header.sh_flags & SHF_GROUP),
            .sh_link = image->symbol_section,
            .sh_info = i,
            .sh_addralign = 4,
            .sh_entsize = sizeof(Elf32_Rela),
        };
    }
}

// Local symbols come first.
static struct numbering number_all(struct image *image)
{
    struct numbering numbers = {
        .sections = image_alloc(image, image->section_count * sizeof(uint32_t)),
        .symbols = image_alloc(image, image->symbols->len * sizeof(uint32_t)),
        .symbol_count = 1,
    };
    for (uint32_t i = 1, next = 1; i < image->section_count; i++)
        numbers.sections[i] = image->sections[i].dropped ? 0 : next++;
    for (int local = 1; local >= 0; local--) {
        numbers.local_count = numbers.symbol_count;
        for (uint32_t i = 1; i < image->symbols->len; i++) {
            const struct symbol *symbol = image_symbol(image, i);
            if ((symbol->bind == STB_LOCAL) == local && !symbol->dropped &&
                (symbol->section >= image->section_count ||
                 !image->sections[symbol->section].dropped))
                numbers.symbols[i] = numbers.symbol_count++;
        }
    }
    return numbers;
}

static void write_symbols(struct image *image, const struct numbering *numbers,
                          struct section *extension)
{
    struct section *table = &image->sections[image->symbol_section];
    struct strings names = strings_open(&image->sections[table->header.sh_link]);
    Elf32_Sym *raw = replace_contents(image, table, numbers->symbol_count * sizeof *raw);
    uint32_t *extended =
        extension ? replace_contents(image, extension, numbers->symbol_count * sizeof *extended)
                  : nullptr;
    table->header.sh_info = numbers->local_count;
    for (uint32_t i = 1; i < image->symbols->len; i++) {
        const struct symbol *symbol = image_symbol(image, i);
        if (numbers->symbols[i] == 0)
            continue;
        uint32_t home = symbol->section == SECTION_ABSOLUTE ? SHN_ABS
                        : symbol->section == SECTION_COMMON ? SHN_COMMON
                                                            : numbers->sections[symbol->section];
        if (extended && symbol->section < image->section_count && home >= SHN_LORESERVE) {
            extended[numbers->symbols[i]] = home;
            home = SHN_XINDEX;
        }
        raw[numbers->symbols[i]] = (Elf32_Sym){
            .st_name =
                symbol->name_offset ? symbol->name_offset : strings_add(&names, symbol->name),
            .st_value = symbol->value,
            .st_size = symbol->size,
            .st_info = ELF32_ST_INFO(symbol->bind, symbol->type),
            .st_other = symbol->other,
            .st_shndx = home,
        };
    }
    strings_close(image, &names);
}

static void write_relocations(struct image *image, const struct numbering *numbers,
                              const struct section *section)
{
    Elf32_Rela *raw = replace_contents(image, &image->sections[section->relocation_section],
                                       section->relocation_count * sizeof *raw);
    for (uint32_t i = 0; i < section->relocation_count; i++) {
        const struct relocation *own = &section->relocations[i];
        raw[i] = (Elf32_Rela){own->address, ELF32_R_INFO(numbers->symbols[own->symbol], own->type),
                              own->addend};
    }
}

// Each member brings its relocations, which may be new.
static void write_group(struct image *image, const struct numbering *numbers, struct section *group)
{
    const uint8_t *old = group->data;
    uint32_t old_size = group->header.sh_size, count = 1;
    uint32_t *words = replace_contents(image, group, 2 * (size_t)old_size);
    memcpy(words, old, sizeof *words);
    for (uint32_t at = sizeof *words, index; at < old_size; at += sizeof *words) {
        memcpy(&index, old + at, sizeof index);
        const struct section *member = &image->sections[index];
        if (member->dropped || member->header.sh_type == SHT_RELA)
            continue;
        words[count++] = numbers->sections[index];
        if (member->relocation_section)
            words[count++] = numbers->sections[member->relocation_section];
    }
    group->header.sh_size = count * sizeof *words;
    group->header.sh_info = numbers->symbols[group->header.sh_info];
}

// The symbols whose address matters, which Clang lists as ULEB128 indices.
static void write_significant(struct image *image, const struct numbering *numbers,
                              struct section *list)
{
    const uint8_t *old = list->data, *end = old + list->header.sh_size;
    uint8_t *out = replace_contents(image, list, 5 * (size_t)list->header.sh_size);
    uint32_t index = 0;
    for (unsigned shift = 0; old < end; old++) {
        index |= (uint32_t)(*old & 0x7f) << MIN(shift, 31);
        shift += 7;
        if (*old & 0x80)
            continue;
        for (uint32_t rest = index < image->symbols->len ? numbers->symbols[index] : 0; rest;
             rest >>= 7)
            *out++ = (rest & 0x7f) | (rest > 0x7f ? 0x80 : 0);
        index = shift = 0;
    }
    list->header.sh_size = out - list->data;
}

const uint32_t *tables_rebuild(struct image *image)
{
    add_relocation_sections(image);
    struct numbering numbers = number_all(image);
    struct section *extension = nullptr;
    struct strings names = strings_open(&image->sections[image->name_section]);
    for (uint32_t i = 1; i < image->section_count; i++) {
        struct section *section = &image->sections[i];
        if (section->dropped)
            continue;
        if (section->header.sh_name == 0)
            section->header.sh_name = strings_add(&names, section->name);
        if (section->relocation_section)
            write_relocations(image, &numbers, section);
        if (section->header.sh_type == SHT_GROUP)
            write_group(image, &numbers, section);
        else if (section->header.sh_type == SHT_LLVM_ADDRSIG)
            write_significant(image, &numbers, section);
        else if (section->header.sh_type == SHT_SYMTAB_SHNDX)
            extension = section;
    }
    strings_close(image, &names);
    if (image->symbol_section)
        write_symbols(image, &numbers, extension);
    if (image->stamp) {
        names = strings_open(&image->sections[image->name_section]);
        strings_add(&names, image->stamp);
        strings_close(image, &names);
    }
    for (uint32_t i = 1; i < image->section_count; i++) {
        Elf32_Shdr *header = &image->sections[i].header;
        header->sh_link = numbers.sections[header->sh_link];
        if ((header->sh_flags & SHF_INFO_LINK || header->sh_type == SHT_RELA) &&
            header->sh_info < image->section_count)
            header->sh_info = numbers.sections[header->sh_info];
    }
    return numbers.sections;
}
