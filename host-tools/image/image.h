// An RV32 ELF object or executable in memory: sections, symbols, relocations and segments.
// Indices stay the same until the file is written. In an object every section's address is 0,
// so "address" means an offset there, and the same code serves both kinds of file.
#ifndef IMAGE_IMAGE_H
#define IMAGE_IMAGE_H

#include "base/error.h"

#include <elf.h>
#include <glib.h>
#include <stdint.h>

// Section numbers of symbols that lie in none. SHN_UNDEF is 0, as in the file.
#define SECTION_ABSOLUTE UINT32_MAX
#define SECTION_COMMON (UINT32_MAX - 1)

#define SHT_CREL 0x40000014
#define SHT_LLVM_ADDRSIG 0x6fff4c03
#define SHT_LLVM_CALL_GRAPH_PROFILE 0x6fff4c09

struct symbol {
    const char *name;
    uint32_t value, size;
    uint32_t section;
    uint32_t name_offset; // in the old string table; 0 for a new name
    uint8_t type, bind, other;
    bool dropped; // relocations that still name it get symbol 0
};

struct relocation {
    uint32_t address; // r_offset
    uint32_t symbol;  // always a valid index
    int32_t addend;
    uint32_t type; // image/relocation.h
};

struct section {
    const char *name;
    Elf32_Shdr header;     // sh_size is the size of `data`
    const uint8_t *data;   // NULL for SHT_NOBITS; still deflated under SHF_COMPRESSED
    uint32_t load_address; // where an executable's image holds it
    // Those that apply to this section, in order of address and otherwise in the file's order.
    // To change them, replace the array with one from image_alloc(): copies of the image share it.
    struct relocation *relocations;
    uint32_t relocation_count;
    uint32_t relocation_section; // the SHT_RELA section that held them, or 0; the writer's concern
    uint32_t segment;            // 1 + the index of the PT_LOAD that holds it, or 0
    bool dropped;                // its relocations and symbols go with it
};

struct image {
    Elf32_Ehdr header;
    bool executable;
    struct section *sections;
    uint32_t section_count;
    uint32_t symbol_section, name_section;
    GArray *symbols; // struct symbol; new ones go at the end, whatever their binding
    Elf32_Phdr *segments;
    uint32_t segment_count;
    const char *stamp; // to be written, or NULL; see image_has_stamp()
    GPtrArray *owned;
};

// Checks every index and extent. The image borrows `data`. On failure there is nothing to free.
MUST_CHECK bool image_read(struct image *image, const uint8_t *data, size_t size,
                           struct error *error);
void image_free(struct image *image);

// The copy has its own tables of sections, symbols and segments, and borrows all else.
void image_copy(struct image *copy, const struct image *image);

// The file's bytes, to be freed with g_free.
uint8_t *image_write(struct image *image, size_t *size, struct error *error);

// Zeroed memory that lasts as long as the image.
void *image_alloc(struct image *image, size_t size);

// Gives a section a private copy of its contents, and returns it.
uint8_t *image_edit_section(struct image *image, struct section *section);

// Adds an empty section and returns its index. The name is copied. image->sections may move.
uint32_t image_add_section(struct image *image, const char *name, uint32_t type);

// A last string in the table of section names, which nothing refers to. Any other tool that
// writes the file drops it.
bool image_has_stamp(const struct image *image, const char *stamp);

// Adds a local symbol and returns its index. The name is copied.
uint32_t image_add_symbol(struct image *image, const char *name, unsigned type, uint32_t section,
                          uint32_t value);

// The bytes that `objcopy -O binary` gives.
uint64_t image_flash_size(const struct image *image);

static inline bool section_is_loaded(const struct section *section)
{
    return section->header.sh_flags & SHF_ALLOC && section->data && section->header.sh_size > 0;
}

// Each thread gets its own .tbss, so the section takes no room where it stands.
static inline uint32_t section_room(const struct section *section)
{
    return section->header.sh_flags & SHF_TLS && !section->data ? 0 : section->header.sh_size;
}

// Whether the section's run addresses include this one, or end at it.
static inline bool section_spans(const struct section *section, uint32_t address)
{
    return address - section->header.sh_addr <= section->header.sh_size;
}

// A label that a compiler or assembler made for its own use.
static inline bool is_temporary(const struct symbol *symbol)
{
    return symbol->name[0] == '\0' || (symbol->name[0] == '.' && symbol->name[1] == 'L');
}

static inline struct symbol *image_symbol(const struct image *image, uint32_t index)
{
    return &g_array_index(image->symbols, struct symbol, index);
}

#endif
