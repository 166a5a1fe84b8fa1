#include "toolchain/binary.h"

#include "rvc/isa.h"
#include "rvc/rvc.h"

#include <elfutils/libdw.h>
#include <gelf.h>

constexpr uint32_t IMAGE_SIZE_LIMIT = 1 << 30;

static struct binary_symbol *symbol_number(const struct binary *binary, unsigned index)
{
    return &g_array_index(binary->symbols, struct binary_symbol, index);
}

// How many symbols lie at or below an address.
static unsigned symbols_up_to(const struct binary *binary, uint32_t address)
{
    unsigned low = 0;
    for (unsigned high = binary->symbols->len; low < high;) {
        unsigned middle = low + (high - low) / 2;
        if (symbol_number(binary, middle)->address <= address)
            low = middle + 1;
        else
            high = middle;
    }
    return low;
}

// Of the names for one address, the best comes last.
static int compare_symbols(const void *left, const void *right)
{
    const struct binary_symbol *a = left;
    const struct binary_symbol *b = right;
    if (a->address != b->address)
        return a->address < b->address ? -1 : 1;
    return (a->is_function * 2 + a->is_global) - (b->is_function * 2 + b->is_global);
}

static uint32_t *bound_named(struct binary *binary, const char *name)
{
    const struct {
        const char *name;
        uint32_t *bound;
    } bounds[] = {
        {"image.start", &binary->start},
        {"image.code_start", &binary->code_start},
        {"image.text_end", &binary->text_end},
        {"image.code_end", &binary->code_end},
        {"image.data_start", &binary->data_start},
        {"image.data_end", &binary->data_end},
        {"image.end", &binary->end},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(bounds); i++)
        if (strcmp(name, bounds[i].name) == 0)
            return bounds[i].bound;
    return nullptr;
}

static void add_symbol(struct binary *binary, const GElf_Sym *raw, const char *name)
{
    uint32_t *bound = bound_named(binary, name);
    if (bound != nullptr) {
        *bound = (uint32_t)raw->st_value;
        return;
    }
    GElf_Shdr home;
    if (*name == '\0' || *name == '$' || g_str_has_prefix(name, ".L") ||
        gelf_getshdr(elf_getscn(binary->elf, raw->st_shndx), &home) == nullptr ||
        !(home.sh_flags & SHF_ALLOC))
        return;
    unsigned type = GELF_ST_TYPE(raw->st_info);
    bool is_global = GELF_ST_BIND(raw->st_info) != STB_LOCAL;
    bool is_global_code = is_global && type == STT_NOTYPE && (home.sh_flags & SHF_EXECINSTR);
    struct binary_symbol symbol = {name, (uint32_t)raw->st_value, is_global,
                                   type == STT_FUNC || is_global_code};
    g_array_append_val(binary->symbols, symbol);
}

static void read_symbols(struct binary *binary)
{
    GElf_Shdr header;
    for (Elf_Scn *section = nullptr; (section = elf_nextscn(binary->elf, section)) != nullptr;) {
        if (gelf_getshdr(section, &header) == nullptr || header.sh_type != SHT_SYMTAB)
            continue;
        Elf_Data *table = elf_getdata(section, nullptr);
        GElf_Sym raw;
        for (int i = 0; gelf_getsym(table, i, &raw) != nullptr; i++) {
            const char *name = elf_strptr(binary->elf, header.sh_link, raw.st_name);
            if (name != nullptr)
                add_symbol(binary, &raw, name);
        }
    }
    g_array_sort(binary->symbols, compare_symbols);
    for (unsigned i = 0; i < binary->symbols->len; i++) {
        struct binary_symbol *symbol = symbol_number(binary, i);
        if (symbol->is_global || !g_hash_table_contains(binary->by_name, symbol->name))
            g_hash_table_insert(binary->by_name, (char *)symbol->name, symbol);
    }
}

static bool read_bytes(struct binary *binary, struct error *error)
{
    if (binary->start > binary->code_start || binary->code_start > binary->text_end ||
        binary->text_end > binary->code_end || binary->code_end > binary->data_start ||
        binary->data_start > binary->data_end || binary->data_end > binary->end ||
        binary->data_end - binary->start > IMAGE_SIZE_LIMIT)
        return fail(error, "the program is too large for any board");
    binary->bytes = g_malloc0(binary->data_end - binary->start + sizeof(uint32_t));
    binary->text_size = binary->original_text_size = binary->text_end - binary->code_start;

    GElf_Shdr header;
    for (Elf_Scn *section = nullptr; (section = elf_nextscn(binary->elf, section)) != nullptr;) {
        const Elf_Data *data = elf_rawdata(section, nullptr);
        if (gelf_getshdr(section, &header) != nullptr && (header.sh_flags & SHF_ALLOC) &&
            data != nullptr && data->d_buf != nullptr && header.sh_addr >= binary->start &&
            header.sh_addr + data->d_size <= binary->data_end)
            memcpy(binary->bytes + (header.sh_addr - binary->start), data->d_buf, data->d_size);
    }
    return true;
}

// A `jal ra` that is followed by a label may well be a goto, so it makes no function.
static void mark_called_labels(const struct binary *binary)
{
    for (uint32_t at = binary->code_start, next; at < binary->text_end; at = next) {
        uint32_t word;
        memcpy(&word, binary->bytes + (at - binary->start), sizeof word);
        next = at + (rv_is_wide(word) ? 4 : 2);
        if (!rv_is_wide(word))
            word = rvc_expand(word & 0xffff, RVC_EXPAND);
        if (rv_opcode(word) == RV_JAL && rv_rd(word) == RV_RA && next < binary->text_end &&
            binary_symbol_at(binary, next) == nullptr)
            binary_mark_function(binary, at + (uint32_t)rv_imm_j(word));
    }
}

struct binary *binary_open(GBytes *file, struct error *error)
{
    struct binary *binary = g_new0(struct binary, 1);
    binary->file = g_bytes_ref(file);
    binary->warnings = g_strdup("");
    binary->missing = g_ptr_array_new_with_free_func(g_free);
    binary->symbols = g_array_new(false, false, sizeof(struct binary_symbol));
    binary->by_name = g_hash_table_new(g_str_hash, g_str_equal);

    elf_version(EV_CURRENT);
    binary->elf = elf_memory((char *)g_bytes_get_data(file, nullptr), g_bytes_get_size(file));
    bool opened = elf_kind(binary->elf) == ELF_K_ELF || fail(error, "not an ELF file");
    if (opened)
        read_symbols(binary);
    if (!opened || !read_bytes(binary, error)) {
        binary_free(binary);
        return nullptr;
    }
    mark_called_labels(binary);
    binary->dwarf = dwarf_begin_elf(binary->elf, DWARF_C_READ, nullptr);
    return binary;
}

void binary_free(struct binary *binary)
{
    if (binary == nullptr)
        return;
    dwarf_end(binary->dwarf);
    elf_end(binary->elf);
    g_bytes_unref(binary->file);
    g_hash_table_unref(binary->by_name);
    g_array_unref(binary->symbols);
    g_ptr_array_unref(binary->missing);
    g_free(binary->warnings);
    g_free(binary->bytes);
    g_free(binary);
}

const struct binary_symbol *binary_symbol(const struct binary *binary, const char *name)
{
    return g_hash_table_lookup(binary->by_name, name);
}

const struct binary_symbol *binary_symbol_at(const struct binary *binary, uint32_t address)
{
    unsigned count = symbols_up_to(binary, address);
    const struct binary_symbol *symbol = count > 0 ? symbol_number(binary, count - 1) : nullptr;
    return symbol != nullptr && symbol->address == address ? symbol : nullptr;
}

void binary_mark_function(const struct binary *binary, uint32_t address)
{
    if (binary_symbol_at(binary, address) != nullptr)
        symbol_number(binary, symbols_up_to(binary, address) - 1)->is_function = true;
}

const struct binary_symbol *binary_function(const struct binary *binary, uint32_t address)
{
    for (unsigned i = symbols_up_to(binary, address); i-- > 0;) {
        const struct binary_symbol *symbol = symbol_number(binary, i);
        if ((address >= binary->code_start && symbol->address < binary->code_start) ||
            (address > binary->code_end && symbol->address < binary->text_end))
            break;
        if (symbol->is_function)
            return symbol;
    }
    return nullptr;
}

char *binary_line(const struct binary *binary, uint32_t address)
{
    Dwarf_Die unit;
    for (Dwarf_CU *at = nullptr;
         dwarf_get_units(binary->dwarf, at, &at, nullptr, nullptr, &unit, nullptr) == 0;) {
        Dwarf_Line *line = dwarf_getsrc_die(&unit, address);
        const char *path = dwarf_linesrc(line, nullptr, nullptr);
        int number;
        if (path != nullptr && dwarf_lineno(line, &number) == 0) {
            g_autofree char *name = g_filename_display_basename(path);
            return g_strdup_printf("%s:%d", name, number);
        }
    }
    return nullptr;
}
