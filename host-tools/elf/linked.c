// In an executable the bytes are the truth, and a relocation is only a guide to them: linkers
// leave addends that no longer add up, and send some references through the GOT.
#include "elf/extents.h"
#include "rvc/usage.h"

static struct spot spot_in(const struct survey *survey, struct spot guess, uint32_t address)
{
    return spot_at(section_at(survey, guess.section, address), address);
}

// True if the value is what the relocation says, or if there is a known reason for it not to be.
static bool settle(const struct survey *survey, const struct relocation *relocation,
                   struct link *link, uint32_t value)
{
    const struct symbol *symbol = image_symbol(survey->image, relocation->symbol);
    if (value == link->target.address)
        return true;
    // Symbol 0 stands for what the linker discarded. Merging strings outdates a section's addend.
    if (symbol->section == SHN_UNDEF)
        link->target = spot_at(SECTION_ABSOLUTE, value);
    else if (symbol->type == STT_SECTION)
        link->target = spot_in(survey, link->target, value);
    else
        return false;
    return true;
}

static bool read_jump(struct survey *survey, const struct relocation *relocation, struct link *link,
                      uint32_t target)
{
    const struct symbol *symbol = image_symbol(survey->image, relocation->symbol);
    bool agrees = target == link->target.address || symbol->section == SHN_UNDEF;
    link->target = spot_in(survey, link->target, target);
    return agrees;
}

// A slot of the GOT has no relocation of its own.
static bool read_got(struct survey *survey, const struct relocation *relocation, struct link *link,
                     uint32_t slot)
{
    struct spot symbol = link->target;
    link->target = spot_in(survey, symbol, slot);
    if (link->target.section == SECTION_ABSOLUTE)
        return false;
    const struct section *table = &survey->image->sections[link->target.section];
    struct code *code = survey->codes[link->target.section];
    if (!table->data || table->header.sh_addr + table->header.sh_size - slot < 4)
        return false;
    for (unsigned i = 0; code && i < 4; i++)
        marks_at(code, slot)[i] |= MARK_DATA;
    if (relocation->type == R_RISCV_TLS_GOT_HI20 || relocation->type == R_RISCV_TLS_GD_HI20)
        return true;
    symbol.address = section_word(table, slot);
    struct patch patch = {link->target.section, slot, symbol};
    g_array_append_val(survey->patches, patch);
    return true;
}

// The low part has the last word on where the pair points.
static bool read_pair(struct survey *survey, struct code *code, struct link *low, uint32_t word)
{
    uint32_t auipc = low->target.address;
    if (low->target.section != code->index || !code_spans(code, auipc))
        return false;
    // GNU ld adds a low part's addend to the value, and lld takes it for nothing.
    const struct relocation *own = &code->section->relocations[low - survey->links[code->index]];
    if (image_symbol(survey->image, own->symbol)->type != STT_SECTION)
        auipc -= (uint32_t)own->addend;
    uint32_t position = code_spans(code, auipc) ? link_position(survey, code, auipc) : UINT32_MAX;
    if (position == UINT32_MAX)
        return false;
    const struct relocation *relocation = &code->section->relocations[position];
    struct link *high = &survey->links[code->index][position];
    uint32_t value =
        auipc + (uint32_t)rv_imm_u(section_word(code->section, auipc)) + (uint32_t)rv_offset(word);
    low->target = spot_at(code->index, auipc);
    if (high->kind != REF_PC_HIGH)
        return false;
    if (value == high->target.address && relocation->type == R_RISCV_PCREL_HI20)
        return true;
    if (value - high->target.address == (uint32_t)own->addend && own->addend != 0) {
        low->target.address += (uint32_t)own->addend;
        return true;
    }
    if (relocation->type == R_RISCV_PCREL_HI20)
        return settle(survey, relocation, high, value);
    return value == high->target.address || read_got(survey, relocation, high, value);
}

static bool read_short_access(struct survey *survey, const struct relocation *relocation,
                              struct link *link, uint32_t word)
{
    uint32_t value = (uint32_t)rv_offset(word);
    if (rv_rs1(word) == RV_GP && survey->gp.section != SECTION_COMMON) {
        value += survey->gp.address;
        link->kind = REF_GP;
        // GNU ld leaves gp taken off the addend.
        if (link->target.address + survey->gp.address == value)
            link->target.address = value;
    } else if (rv_rs1(word) == RV_ZERO) {
        link->kind = REF_LOW;
    } else {
        return false;
    }
    if (image_symbol(survey->image, relocation->symbol)->type == STT_SECTION &&
        code_spans(survey_code(survey, link->target.section), value))
        link->target.anchor = value;
    return settle(survey, relocation, link, value);
}

// Half an address cannot put a stale addend right, so what it points into has to stay.
static bool read_half(struct survey *survey, const struct relocation *relocation, struct link *link,
                      bool agrees)
{
    const struct symbol *symbol = image_symbol(survey->image, relocation->symbol);
    if (agrees)
        return true;
    if (symbol->section != SHN_UNDEF &&
        (symbol->type != STT_SECTION || survey_code(survey, symbol->section)))
        return false;
    keep_address(survey, link->target, "a relocation does not say where in it it points", nullptr);
    link->kind = REF_OPAQUE;
    return true;
}

static bool read_data(struct survey *survey, const struct section *section,
                      const struct relocation *relocation, struct link *link)
{
    const struct symbol *symbol = image_symbol(survey->image, relocation->symbol);
    if (symbol->type == STT_TLS || !(section->header.sh_flags & SHF_ALLOC))
        return true;
    if (relocation->type == R_RISCV_32)
        return settle(survey, relocation, link, section_word(section, relocation->address));
    return relocation->type != R_RISCV_GOT32_PCREL ||
           read_got(survey, relocation, link,
                    section_word(section, relocation->address) + relocation->address -
                        (uint32_t)relocation->addend);
}

bool read_linked(struct survey *survey, uint32_t section, uint32_t position)
{
    const struct relocation *relocation = &survey->image->sections[section].relocations[position];
    struct link *link = &survey->links[section][position];
    struct code *code = survey->codes[section];
    uint32_t address = relocation->address;
    if (link->kind >= LINK_NONE)
        return true;
    if (link->kind == LINK_DATA)
        return read_data(survey, &survey->image->sections[section], relocation, link);
    uint32_t word = decode(survey, code, address).word;
    int32_t value = (int32_t)link->target.address;
    switch (link->kind) {
    case REF_BRANCH:
        return read_jump(survey, relocation, link, address + (uint32_t)rv_imm_b(word));
    case REF_JUMP:
        return read_jump(survey, relocation, link, address + (uint32_t)rv_imm_j(word));
    case LINK_CALL:
        return read_jump(survey, relocation, link, pair_target(survey, code, address).address);
    case REF_HIGH:
        return read_half(survey, relocation, link,
                         rv_high_part(value) == (rv_opcode(word) == RV_LUI ? rv_imm_u(word) : 0));
    case REF_LOW:
        if (rv_rs1(word) == RV_GP && rv_offset(word) != rv_signed((uint32_t)value, 12))
            return read_short_access(survey, relocation, link, word);
        return read_half(survey, relocation, link,
                         rv_offset(word) == rv_signed((uint32_t)value, 12));
    case REF_PC_LOW:
        return read_pair(survey, code, link, word);
    case REF_GP:
        return read_short_access(survey, relocation, link, word);
    default:
        return true;
    }
}
