#include "debug/frames/code.h"

#include "debug/remap/cursor.h"
#include "image/relocation.h"
#include "rvc/isa.h"
#include "rvc/rvc.h"

// In an object, what a relocation names counts for more than the instruction's own bits.
static struct point resolve(const struct job *job, struct point from, uint32_t target)
{
    const struct image *image = job->after;
    const struct section *section = &image->sections[from.section];
    if (image->executable) {
        return target - section->header.sh_addr < section->header.sh_size
                   ? (struct point){from.section, target}
                   : places_find(&job->new_places, target);
    }
    uint32_t position = first_relocation(section, from.address);
    if (position == section->relocation_count ||
        section->relocations[position].address != from.address) {
        return (struct point){from.section, target};
    }
    const struct relocation *relocation = &section->relocations[position];
    const struct symbol *symbol = image_symbol(image, relocation->symbol);
    return (struct point){symbol->section < image->section_count ? symbol->section : 0,
                          symbol->value + (uint32_t)relocation->addend};
}

struct instruction code_fetch(const struct job *job, struct point at, const struct machine *machine)
{
    const struct section *section = &job->after->sections[at.section];
    struct cursor cursor = {section->data, 0, section->data ? section->header.sh_size : 0, false};
    skip(&cursor, at.address - section->header.sh_addr);
    uint32_t word = take(&cursor, 2);
    struct instruction result = {.size = rv_is_wide(word) ? 4 : 2};
    result.word = word = rv_is_wide(word) ? word | take(&cursor, 2) << 16
                                          : rvc_expand(word, RVC_EXPAND | RVC_WITH_F | RVC_WITH_D);
    enum control jump = rv_rd(word) == RV_ZERO ? CONTROL_JUMP : CONTROL_CALL;
    if (cursor.failed || !word) {
        result.control = CONTROL_STOP;
    } else if (rv_opcode(word) == RV_BRANCH) {
        result.control = CONTROL_BRANCH;
        result.target = resolve(job, at, at.address + rv_imm_b(word));
    } else if (rv_opcode(word) == RV_JAL) {
        result.control = jump;
        result.target = resolve(job, at, at.address + rv_imm_j(word));
    } else if (rv_opcode(word) == RV_JALR) {
        result.control = jump;
        if (machine && machine->registers[rv_rs1(word)].kind == VALUE_CONSTANT) {
            uint32_t base = machine->registers[rv_rs1(word)].number;
            result.target =
                resolve(job, (struct point){at.section, at.address - 4}, base + rv_imm_i(word));
        }
    } else if (word == RV_UNIMP || (rv_opcode(word) == RV_SYSTEM && !rv_funct3(word))) {
        result.control = CONTROL_CALL; // ebreak and mret too
    }
    return result;
}
