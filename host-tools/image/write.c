// Lays an image out as a file. The addresses are settled; only file offsets are chosen here.
#include "base/file.h"
#include "image/image.h"
#include "image/tables.h"

#include <string.h>

#define LARGEST_FILE_ALIGNMENT 64U

// The first offset from `least` on that leaves the same remainder as `address`.
static uint64_t congruent(uint64_t least, uint32_t address, uint32_t alignment)
{
    alignment = MAX(alignment, 1);
    return least + (address % alignment + alignment - least % alignment) % alignment;
}

static uint64_t headers_end(const struct image *image)
{
    return sizeof(Elf32_Ehdr) + image->segment_count * sizeof(Elf32_Phdr);
}

static uint64_t place_loads(struct image *image)
{
    uint64_t end = headers_end(image);
    bool holds_headers = false;
    for (uint32_t i = 0; i < image->segment_count; i++) {
        Elf32_Phdr *segment = &image->segments[i];
        if (segment->p_type != PT_LOAD)
            continue;
        uint64_t offset = 0;
        if (segment->p_offset < headers_end(image) && segment->p_filesz > 0 && !holds_headers) {
            holds_headers = true;
            offset = segment->p_offset;
        } else {
            offset = congruent(segment->p_filesz ? end : 0, segment->p_vaddr, segment->p_align);
        }
        segment->p_offset = offset;
        if (segment->p_filesz > 0)
            end = MAX(end, offset + segment->p_filesz);
    }
    return end;
}

static uint64_t place_sections(struct image *image, uint64_t end)
{
    for (uint32_t i = 1; i < image->section_count; i++) {
        struct section *section = &image->sections[i];
        Elf32_Shdr *header = &section->header;
        if (section->dropped)
            continue;
        uint64_t offset = congruent(end, 0, MIN(header->sh_addralign, LARGEST_FILE_ALIGNMENT));
        if (section->segment) {
            const Elf32_Phdr *segment = &image->segments[section->segment - 1];
            uint32_t within = header->sh_addr - segment->p_vaddr;
            offset = (uint64_t)segment->p_offset +
                     (section_is_loaded(section) ? within : MIN(within, segment->p_filesz));
        }
        header->sh_offset = offset;
        if (section->data)
            end = MAX(end, offset + header->sh_size);
    }
    return end;
}

// The other segments describe parts of what is loaded, or the attributes.
static void place_descriptions(struct image *image)
{
    for (uint32_t i = 0; i < image->segment_count; i++) {
        Elf32_Phdr *segment = &image->segments[i];
        if (segment->p_type == PT_LOAD || segment->p_type == PT_PHDR)
            continue;
        segment->p_offset = 0;
        for (uint32_t j = 1; j < image->section_count; j++) {
            const Elf32_Shdr *header = &image->sections[j].header;
            if (segment->p_type == PT_RISCV_ATTRIBUTES && header->sh_type == SHT_RISCV_ATTRIBUTES) {
                segment->p_offset = header->sh_offset;
                segment->p_filesz = header->sh_size;
                segment->p_memsz = segment->p_memsz ? header->sh_size : 0;
                break;
            }
            if (header->sh_flags & SHF_ALLOC && segment->p_memsz && header->sh_size &&
                header->sh_addr == segment->p_vaddr) {
                segment->p_offset = header->sh_offset;
                break;
            }
        }
    }
}

// Counts too large for the file header go into the first section's.
static void write_header(struct image *image, uint8_t *file, uint32_t table, uint32_t count,
                         uint32_t names)
{
    Elf32_Ehdr header = image->header;
    Elf32_Shdr first = {.sh_size = count < SHN_LORESERVE ? 0 : count,
                        .sh_link = names < SHN_LORESERVE ? 0 : names};
    header.e_phoff = image->segment_count ? sizeof header : 0;
    header.e_phnum = image->segment_count;
    header.e_shoff = table;
    header.e_shnum = first.sh_size ? 0 : count;
    header.e_shstrndx = first.sh_link ? SHN_XINDEX : names;
    memcpy(file, &header, sizeof header);
    memcpy(file + table, &first, sizeof first);
    if (image->segment_count)
        memcpy(file + sizeof header, image->segments, image->segment_count * sizeof(Elf32_Phdr));
}

uint8_t *image_write(struct image *image, size_t *size, struct error *error)
{
    const uint32_t *numbers = tables_rebuild(image);
    uint64_t table = congruent(place_sections(image, place_loads(image)), 0, 4);
    place_descriptions(image);
    uint32_t count = 1;
    for (uint32_t i = 1; i < image->section_count; i++)
        count += !image->sections[i].dropped;
    *size = table + count * sizeof(Elf32_Shdr);
    if (*size > INPUT_SIZE_LIMIT) {
        error_set(error, "the result would be larger than the limit of 1 GiB");
        return nullptr;
    }
    uint8_t *file = g_malloc0(*size);
    for (uint32_t i = 1; i < image->section_count; i++) {
        const struct section *section = &image->sections[i];
        if (section->dropped)
            continue;
        if (section->data)
            memcpy(file + section->header.sh_offset, section->data, section->header.sh_size);
        memcpy(file + table + numbers[i] * sizeof(Elf32_Shdr), &section->header,
               sizeof(Elf32_Shdr));
    }
    write_header(image, file, table, count, numbers[image->name_section]);
    return file;
}
