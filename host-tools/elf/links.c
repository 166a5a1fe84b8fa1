// Works out what each relocation means, and what it points at.
#include "debug/debug.h"
#include "elf/survey.h"
#include "rvc/usage.h"

#define UNKNOWN (LINK_STALE + 1)

static unsigned kind_of(uint32_t type)
{
    switch (type) {
    case R_RISCV_NONE:
    case R_RISCV_RELAX:
    case R_RISCV_ALIGN:
        return LINK_NONE;
    case R_RISCV_BRANCH:
    case R_RISCV_RVC_BRANCH:
        return REF_BRANCH;
    case R_RISCV_JAL:
    case R_RISCV_RVC_JUMP:
        return REF_JUMP;
    case R_RISCV_CALL:
    case R_RISCV_CALL_PLT:
        return LINK_CALL;
    case R_RISCV_HI20:
    case R_RISCV_RVC_LUI:
        return REF_HIGH;
    case R_RISCV_LO12_I:
    case R_RISCV_LO12_S:
        return REF_LOW;
    case R_RISCV_PCREL_HI20:
    case R_RISCV_GOT_HI20:
    case R_RISCV_TLS_GOT_HI20:
    case R_RISCV_TLS_GD_HI20:
        return REF_PC_HIGH;
    case R_RISCV_PCREL_LO12_I:
    case R_RISCV_PCREL_LO12_S:
        return REF_PC_LOW;
    case R_RISCV_GPREL_I:
    case R_RISCV_GPREL_S:
        return REF_GP;
    case R_RISCV_TPREL_HI20:
    case R_RISCV_TPREL_LO12_I:
    case R_RISCV_TPREL_LO12_S:
    case R_RISCV_TPREL_ADD:
    case R_RISCV_TPREL_I:
    case R_RISCV_TPREL_S:
    case R_RISCV_TLSDESC_HI20:
    case R_RISCV_TLSDESC_LOAD_LO12:
    case R_RISCV_TLSDESC_ADD_LO12:
    case R_RISCV_TLSDESC_CALL:
        return REF_OPAQUE;
    default:
        return relocation_field(type).action == FIELD_NONE ? UNKNOWN : LINK_DATA;
    }
}

// lld writes the low byte of its internal types for relaxed instructions. They are the ones that
// R_RISCV_RELAX follows, which it never does on data.
static bool is_lld_internal(const struct section *section, uint32_t position)
{
    const struct relocation *own = &section->relocations[position];
    return own->type <= R_RISCV_RELATIVE && own->symbol != 0 &&
           position + 1 < section->relocation_count && own[1].type == R_RISCV_RELAX &&
           own[1].address == own->address;
}

static struct spot symbol_spot(const struct survey *survey, const struct relocation *relocation,
                               unsigned kind)
{
    const struct symbol *symbol = image_symbol(survey->image, relocation->symbol);
    struct spot spot =
        survey->homes ? survey->homes[relocation->symbol] : spot_at(symbol->section, symbol->value);
    spot.address += (uint32_t)relocation->addend;
    bool counts_from_symbol = symbol->type != STT_SECTION && kind > REF_JUMP && kind != LINK_CALL;
    if (!counts_from_symbol && code_spans(survey_code(survey, spot.section), spot.address))
        spot.anchor = spot.address;
    return spot;
}

static bool suits(unsigned kind, struct decoded instruction, struct decoded next)
{
    unsigned opcode = rv_opcode(instruction.word);
    switch (kind) {
    case REF_BRANCH:
        return opcode == RV_BRANCH;
    case REF_JUMP:
        return opcode == RV_JAL;
    case LINK_CALL:
        return opcode == RV_AUIPC && rv_opcode(next.word) == RV_JALR && next.size == 4;
    case REF_HIGH:
        return opcode == RV_LUI || (instruction.size == 2 && opcode == RV_OP_IMM);
    case REF_PC_HIGH:
        return opcode == RV_AUIPC;
    default:
        return instruction.size == 4;
    }
}

static bool mark_site(struct survey *survey, uint32_t index, const struct relocation *relocation,
                      struct link *link)
{
    const struct section *section = &survey->image->sections[index];
    struct code *code = survey->codes[index];
    uint32_t address = relocation->address, offset = address - section->header.sh_addr;
    if (!section->data || offset >= section->header.sh_size)
        return false;
    if (link->kind == LINK_DATA) {
        size_t size = field_size(relocation_field(relocation->type), section->data + offset,
                                 section->header.sh_size - offset);
        for (size_t i = 0; code && i < size; i++)
            marks_at(code, address)[i] |= MARK_DATA;
        return size > 0;
    }
    if (!code || *marks_at(code, address) & MARK_RELOCATED)
        return false;
    struct decoded instruction = decode(survey, code, address), next = {};
    if (link->kind == LINK_CALL)
        next = decode(survey, code, address + 4);
    *marks_at(code, address) |= MARK_RELOCATED;
    if (!suits(link->kind, instruction, next))
        return false;
    // GNU ld makes a call to an undefined weak symbol count from x0.
    if (link->kind == LINK_CALL && rv_rs1(next.word) != rv_rd(instruction.word)) {
        link->kind = REF_OPAQUE;
        freeze(survey, code, address, address + 8, nullptr);
    }
    return true;
}

static int by_extent(const void *a, const void *b)
{
    const struct debug_extent *first = a, *second = b;
    if (first->section != second->section)
        return first->section < second->section ? -1 : 1;
    return (first->address > second->address) - (first->address < second->address);
}

// Called in order of place; `next` is the first table that may still lie ahead.
static bool in_unwind_table(const struct survey *survey, unsigned *next, uint32_t section,
                            uint32_t address)
{
    for (; *next < survey->tables->len; ++*next) {
        const struct debug_extent *table =
            &g_array_index(survey->tables, struct debug_extent, *next);
        if (table->section > section ||
            (table->section == section && address < table->address + table->size))
            return table->section == section && address >= table->address;
    }
    return false;
}

// Whether the field of a data relocation holds what it and its partners at that address say.
static bool holds_its_value(const struct survey *survey, const struct section *section,
                            uint32_t position)
{
    const struct relocation *own = &section->relocations[position];
    struct field field = relocation_field(own->type);
    uint32_t offset = own->address - section->header.sh_addr, value = 0;
    if (!section->data || offset >= section->header.sh_size ||
        !field_size(field, section->data + offset, section->header.sh_size - offset))
        return false;
    for (uint32_t i = position ? position - 1 : 0;
         i <= position + 1 && i < section->relocation_count; i++) {
        const struct relocation *part = &section->relocations[i];
        unsigned action = relocation_field(part->type).action;
        bool is_partner = (action == FIELD_SUBTRACT) != (field.action == FIELD_SUBTRACT) &&
                          own->type != R_RISCV_32 && part->address == own->address;
        uint32_t term = image_symbol(survey->image, part->symbol)->value + (uint32_t)part->addend -
                        (action == FIELD_SET_RELATIVE ? part->address : 0);
        if (part == own || is_partner)
            value += action == FIELD_SUBTRACT ? -term : term;
    }
    uint32_t mask = field.bits >= 32 || field.bits == FIELD_ULEB128 ? ~0U : (1U << field.bits) - 1;
    return (value & mask) == field_read(field, section->data + offset);
}

// GNU ld shortens an unwind table, but writes its relocations as if it had not, unless it has a
// section to itself. The last ones then lie over whatever follows.
static bool is_left_over(const struct survey *survey, unsigned next_table, uint32_t index,
                         uint32_t position)
{
    return survey->image->executable && next_table > 0 &&
           g_array_index(survey->tables, struct debug_extent, next_table - 1).section == index &&
           !holds_its_value(survey, &survey->image->sections[index], position);
}

static bool mismatch(const struct section *section, const struct relocation *relocation,
                     struct error *error)
{
    return fail(error,
                "inconsistent ELF file: %s at 0x%x does not match its relocation (type %u); "
                "give the file as the assembler or linker wrote it",
                section->name, relocation->address, relocation->type);
}

static bool link_section(struct survey *survey, uint32_t index, unsigned *next_table,
                         struct error *error)
{
    const struct section *section = &survey->image->sections[index];
    struct link *links = survey->links[index] =
        program_alloc(survey->program, section->relocation_count * sizeof *links);
    for (uint32_t i = 0; i < section->relocation_count; i++) {
        const struct relocation *relocation = &section->relocations[i];
        unsigned kind = kind_of(relocation->type);
        if (in_unwind_table(survey, next_table, index, relocation->address))
            kind = LINK_NONE;
        else if (kind == LINK_DATA && is_left_over(survey, *next_table, index, i))
            kind = LINK_STALE;
        else if (survey->homes && is_lld_internal(section, i))
            kind = image_symbol(survey->image, relocation->symbol)->type == STT_TLS
                       ? (relocation->type == R_RISCV_NONE ? LINK_NONE : REF_OPAQUE)
                       : REF_GP;
        if (kind == UNKNOWN)
            return fail(error, "%s at 0x%x has a relocation of type %u, which is not supported",
                        section->name, relocation->address, relocation->type);
        links[i] = (struct link){symbol_spot(survey, relocation, kind), kind};
        if (kind < LINK_NONE && !mark_site(survey, index, relocation, &links[i]))
            return mismatch(section, relocation, error);
    }
    for (uint32_t i = 0; survey->homes && i < section->relocation_count; i++)
        if (!read_linked(survey, index, i))
            return mismatch(section, &section->relocations[i], error);
    return true;
}

bool find_links(struct survey *survey, struct error *error)
{
    const struct image *image = survey->image;
    unsigned next_table = 0;
    g_array_sort(survey->tables, by_extent);
    for (uint32_t i = 1; i < image->section_count; i++) {
        const struct section *section = &image->sections[i];
        if (section->relocation_count > 0 && !section->dropped && !debug_owns(image, section) &&
            !link_section(survey, i, &next_table, error))
            return false;
    }
    return true;
}

uint32_t link_position(const struct survey *survey, const struct code *code, uint32_t address)
{
    if (!(*marks_at(code, address) & MARK_RELOCATED))
        return UINT32_MAX;
    uint32_t position = first_relocation(code->section, address);
    while (survey->links[code->index][position].kind >= LINK_DATA)
        position++;
    return position;
}

struct spot jump_target(const struct survey *survey, const struct code *code, uint32_t address,
                        uint32_t word)
{
    uint32_t position = link_position(survey, code, address);
    if (position != UINT32_MAX)
        return survey->links[code->index][position].target;
    address += (uint32_t)(rv_opcode(word) == RV_JAL ? rv_imm_j(word) : rv_imm_b(word));
    return spot_at(section_at(survey, code->index, address), address);
}

struct spot pair_target(const struct survey *survey, const struct code *code, uint32_t address)
{
    address += (uint32_t)rv_imm_u(section_word(code->section, address)) +
               (uint32_t)rv_offset(section_word(code->section, address + 4));
    return spot_at(section_at(survey, code->index, address), address);
}
