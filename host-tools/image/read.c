// Reads an ELF file with libelf, and refuses all that is not static RV32 code.
#include "image/image.h"
#include "image/relocation.h"

#include <libelf.h>
#include <string.h>

#define LARGEST_PAGE (1U << 24)
#define damaged(error, ...) fail(error, "truncated or inconsistent ELF file: " __VA_ARGS__)

static_assert(G_BYTE_ORDER == G_LITTLE_ENDIAN, "tables are copied as they lie in the file");

static bool lies_within(uint64_t offset, uint64_t size, size_t file_size)
{
    return offset + size <= file_size;
}

static bool check_identity(const uint8_t *data, size_t size, struct error *error)
{
    if (size < sizeof(Elf32_Ehdr) || memcmp(data, ELFMAG, SELFMAG) != 0)
        return damaged(error, "it has no whole header");
    Elf32_Ehdr header;
    memcpy(&header, data, sizeof header);
    bool big = data[EI_DATA] == ELFDATA2MSB;
    unsigned machine = big ? GUINT16_SWAP_LE_BE(header.e_machine) : header.e_machine;
    if (machine != EM_RISCV)
        return fail(error,
                    "this is code for another architecture (ELF machine %u), not RISC-V; "
                    "build it with a RISC-V cross compiler",
                    machine);
    if (data[EI_CLASS] == ELFCLASS64)
        return fail(error, "this is RV64 code, and only RV32 is supported; "
                           "build it with -march=rv32im -mabi=ilp32 or the like");
    if (big)
        return fail(error, "this is big-endian code; build it with -mlittle-endian");
    if (header.e_type == ET_DYN)
        return fail(error, "this is a shared object or a position-independent executable; "
                           "give its object files, or link with -static -no-pie");
    if (header.e_type != ET_REL && header.e_type != ET_EXEC)
        return fail(error, "this is neither an object file nor an executable (ELF type %u)",
                    header.e_type);
    return true;
}

// NULL unless the table has a terminated string there.
static const char *string_at(const struct image *image, uint32_t table, uint32_t offset)
{
    if (table >= image->section_count)
        return nullptr;
    const struct section *strings = &image->sections[table];
    if (strings->header.sh_type != SHT_STRTAB || offset >= strings->header.sh_size ||
        strings->data[strings->header.sh_size - 1] != '\0')
        return nullptr;
    return (const char *)strings->data + offset;
}

static bool read_section(struct image *image, struct section *section, const uint8_t *data,
                         size_t size)
{
    Elf32_Shdr *header = &section->header;
    if (!image->executable)
        header->sh_addr = 0;
    section->load_address = header->sh_addr;
    if (header->sh_type != SHT_NOBITS) {
        if (!lies_within(header->sh_offset, header->sh_size, size))
            return false;
        section->data = data + header->sh_offset;
    }
    bool links_section = header->sh_flags & SHF_INFO_LINK || header->sh_type == SHT_RELA ||
                         header->sh_type == SHT_REL;
    return header->sh_link < image->section_count &&
           (!links_section || header->sh_info < image->section_count) &&
           (header->sh_addralign & (header->sh_addralign - 1)) == 0 &&
           lies_within(header->sh_addr, header->sh_size, UINT32_MAX);
}

static bool read_sections(struct image *image, Elf *elf, const uint8_t *data, size_t size,
                          struct error *error)
{
    size_t count, names;
    if (image->header.e_shoff == 0)
        return fail(error, "it has no section headers; link it again with -Wl,--emit-relocs, "
                           "and do not strip it");
    if (image->header.e_shentsize != sizeof(Elf32_Shdr) || elf_getshdrnum(elf, &count) != 0 ||
        count == 0 || elf_getshdrstrndx(elf, &names) != 0)
        return damaged(error, "its section headers are missing");
    image->sections = g_new0(struct section, count);
    image->section_count = count;
    image->name_section = names;
    image->sections[0].name = "";
    for (uint32_t i = 1; i < count; i++) {
        const void *header = elf32_getshdr(elf_getscn(elf, i));
        if (!header)
            return damaged(error, "%s", elf_errmsg(-1));
        memcpy(&image->sections[i].header, header, sizeof(Elf32_Shdr));
        if (!read_section(image, &image->sections[i], data, size))
            return damaged(error, "section %u has a bad extent, link or alignment", i);
    }
    for (uint32_t i = 0; i < count; i++) {
        image->sections[i].name = string_at(image, names, image->sections[i].header.sh_name);
        if (!image->sections[i].name)
            return damaged(error, "section %u has no name", i);
    }
    return true;
}

static uint32_t find_section(const struct image *image, uint32_t type)
{
    for (uint32_t i = 1; i < image->section_count; i++)
        if (image->sections[i].header.sh_type == type)
            return i;
    return 0;
}

// The section of a symbol; section_count if it names none that exists.
static uint32_t home_of(const struct image *image, const Elf32_Sym *symbol, uint32_t index,
                        const struct section *extended)
{
    uint32_t home = symbol->st_shndx;
    if (home == SHN_ABS || home == SHN_COMMON)
        return home == SHN_ABS ? SECTION_ABSOLUTE : SECTION_COMMON;
    if (home == SHN_XINDEX && index < extended->header.sh_size / sizeof home)
        memcpy(&home, extended->data + index * sizeof home, sizeof home);
    else if (home >= SHN_LORESERVE)
        return image->section_count;
    return MIN(home, image->section_count);
}

static bool read_symbols(struct image *image, struct error *error)
{
    image->symbol_section = find_section(image, SHT_SYMTAB);
    const struct section *table = &image->sections[image->symbol_section];
    const struct section *extended = &image->sections[find_section(image, SHT_SYMTAB_SHNDX)];
    uint32_t count = table->header.sh_size / sizeof(Elf32_Sym);
    if (image->symbol_section && (count == 0 || table->header.sh_size % sizeof(Elf32_Sym)))
        return damaged(error, "its symbol table has a bad size");
    g_array_set_size(image->symbols, MAX(count, 1));
    *image_symbol(image, 0) = (struct symbol){.name = ""};
    for (uint32_t i = 0; i < count; i++) {
        Elf32_Sym raw;
        memcpy(&raw, table->data + i * sizeof raw, sizeof raw);
        struct symbol symbol = {
            .name = string_at(image, table->header.sh_link, raw.st_name),
            .name_offset = raw.st_name,
            .value = raw.st_value,
            .size = raw.st_size,
            .section = home_of(image, &raw, i, extended),
            .type = ELF32_ST_TYPE(raw.st_info),
            .bind = ELF32_ST_BIND(raw.st_info),
            .other = raw.st_other,
        };
        if (!symbol.name || symbol.section == image->section_count)
            return damaged(error, "symbol %u has a bad name or section", i);
        if (i > 0)
            *image_symbol(image, i) = symbol;
    }
    return true;
}

static bool read_relocations(struct image *image, uint32_t index, struct relocation **pool,
                             struct error *error)
{
    const struct section *table = &image->sections[index];
    struct section *section = &image->sections[table->header.sh_info];
    if (table->header.sh_size % sizeof(Elf32_Rela) || table->header.sh_info == 0 ||
        !image->symbol_section || table->header.sh_link != image->symbol_section ||
        section->relocation_section || section->header.sh_type == SHT_RELA ||
        !g_str_has_prefix(table->name, ".rel"))
        return damaged(error, "%s has a bad name, size or link", table->name);
    section->relocation_section = index;
    section->relocation_count = table->header.sh_size / sizeof(Elf32_Rela);
    section->relocations = *pool;
    *pool += section->relocation_count;
    for (uint32_t i = 0; i < section->relocation_count; i++) {
        Elf32_Rela raw;
        memcpy(&raw, table->data + i * sizeof raw, sizeof raw);
        if (ELF32_R_SYM(raw.r_info) >= image->symbols->len)
            return damaged(error, "relocation %u of %s names no symbol", i, table->name);
        section->relocations[i] = (struct relocation){raw.r_offset, ELF32_R_SYM(raw.r_info),
                                                      raw.r_addend, ELF32_R_TYPE(raw.r_info)};
    }
    relocations_sort(section->relocations, section->relocation_count);
    return true;
}

static bool check_group(const struct image *image, const struct section *group, struct error *error)
{
    bool good = group->header.sh_info < image->symbols->len && group->header.sh_size >= 4 &&
                group->header.sh_size % 4 == 0;
    for (uint32_t at = 4, member; good && at < group->header.sh_size; at += 4) {
        memcpy(&member, group->data + at, sizeof member);
        good = member < image->section_count;
    }
    return good || damaged(error, "a section group has a bad member or signature");
}

// GNU ld may leave a table of R_RISCV_NONE in a static executable.
static bool relocates_at_run_time(const struct section *section)
{
    bool is_table = section->header.sh_type == SHT_RELA && section->header.sh_flags & SHF_ALLOC;
    for (uint32_t i = 0; is_table && i < section->header.sh_size; i++)
        if (section->data[i] != 0)
            return true;
    return false;
}

// Other sections are known by their names, so a table must not pass for one of them.
static void name_tables(struct image *image)
{
    image->sections[image->name_section].name = ".shstrtab";
    if (image->symbol_section) {
        struct section *symbols = &image->sections[image->symbol_section];
        symbols->name = ".symtab";
        image->sections[symbols->header.sh_link].name = ".strtab";
    }
}

static bool read_tables(struct image *image, size_t size, struct error *error)
{
    name_tables(image);
    uint64_t total = 0, relocations = 0;
    for (uint32_t i = 1; i < image->section_count; i++) {
        const Elf32_Shdr *header = &image->sections[i].header;
        total += header->sh_type == SHT_NOBITS ? 0 : header->sh_size;
        relocations += header->sh_type == SHT_RELA ? header->sh_size / sizeof(Elf32_Rela) : 0;
    }
    if (total > size)
        return damaged(error, "its sections overlap");
    struct relocation *pool = image_alloc(image, relocations * sizeof *pool);
    for (uint32_t i = 1; i < image->section_count; i++) {
        struct section *section = &image->sections[i];
        uint32_t type = section->header.sh_type;
        if (type == SHT_DYNAMIC || relocates_at_run_time(section))
            return fail(error, "this executable is dynamically linked or relocates itself; "
                               "give its object files, or link with -static -no-pie");
        if (type == SHT_CREL)
            return fail(error,
                        "%s holds relocations in the compact CREL format; "
                        "build without -Wa,--crel",
                        section->name);
        if (type == SHT_RELA && !(section->header.sh_flags & SHF_ALLOC) &&
            !read_relocations(image, i, &pool, error))
            return false;
        if (type == SHT_GROUP && !check_group(image, section, error))
            return false;
        if (type == SHT_REL) {
            // Clang's hints for ordering functions are the only use of this kind on RISC-V.
            struct section *target = &image->sections[section->header.sh_info];
            if (target->header.sh_type != SHT_LLVM_CALL_GRAPH_PROFILE)
                return damaged(error, "%s holds relocations without addends", section->name);
            section->dropped = target->dropped = true;
        }
    }
    return true;
}

static bool segment_holds(const Elf32_Phdr *segment, const struct section *section)
{
    const Elf32_Shdr *header = &section->header;
    uint32_t offset = header->sh_addr - segment->p_vaddr;
    if (segment->p_type != PT_LOAD || header->sh_addr < segment->p_vaddr)
        return false;
    if (!section->data || header->sh_size == 0)
        return lies_within(offset, section_room(section), segment->p_memsz);
    return header->sh_offset - segment->p_offset == offset &&
           lies_within(offset, header->sh_size, segment->p_filesz);
}

static bool read_segments(struct image *image, Elf *elf, size_t size, struct error *error)
{
    size_t count;
    const void *table = elf32_getphdr(elf);
    if (!table || elf_getphdrnum(elf, &count) != 0 || count != image->header.e_phnum ||
        image->header.e_phentsize != sizeof(Elf32_Phdr))
        return damaged(error, "its program headers are missing");
    image->segments = g_memdup2(table, count * sizeof(Elf32_Phdr));
    image->segment_count = count;
    for (uint32_t i = 0; i < count; i++) {
        const Elf32_Phdr *segment = &image->segments[i];
        if (segment->p_type == PT_LOAD &&
            ((segment->p_filesz && !lies_within(segment->p_offset, segment->p_filesz, size)) ||
             !lies_within(segment->p_paddr, segment->p_filesz, UINT32_MAX) ||
             segment->p_filesz > segment->p_memsz || segment->p_align > LARGEST_PAGE))
            return damaged(error, "segment %u has a bad extent or alignment", i);
    }
    for (uint32_t i = 1; i < image->section_count; i++) {
        struct section *section = &image->sections[i];
        for (uint32_t j = 0; j < count && section->header.sh_flags & SHF_ALLOC; j++) {
            const Elf32_Phdr *segment = &image->segments[j];
            if (segment_holds(segment, section)) {
                section->segment = j + 1;
                section->load_address += segment->p_paddr - segment->p_vaddr;
                break;
            }
        }
        if (section_is_loaded(section) && !section->segment)
            return damaged(error, "no segment holds %s", section->name);
    }
    return true;
}

bool image_read(struct image *image, const uint8_t *data, size_t size, struct error *error)
{
    if (!check_identity(data, size, error))
        return false;
    elf_version(EV_CURRENT);
    Elf *elf = elf_memory((char *)data, size);
    if (!elf || !elf32_getehdr(elf)) {
        elf_end(elf);
        return damaged(error, "its header is not valid");
    }
    *image = (struct image){.symbols = g_array_new(false, false, sizeof(struct symbol)),
                            .owned = g_ptr_array_new_with_free_func(g_free)};
    memcpy(&image->header, data, sizeof image->header);
    image->executable = image->header.e_type == ET_EXEC;
    bool good = read_sections(image, elf, data, size, error) && read_symbols(image, error) &&
                read_tables(image, size, error) &&
                (!image->executable || read_segments(image, elf, size, error));
    elf_end(elf);
    if (!good)
        image_free(image);
    return good;
}
