#include "debug/frames/replay.h"

#include "debug/remap/labels.h"

#include <dwarf.h>

bool put_advance(struct writer *out, struct point *location, uint32_t address, uint32_t factor)
{
    static const struct form {
        uint32_t limit;
        uint8_t code, size, set, subtract;
    } forms[] = {
        {0x3f, DW_CFA_advance_loc, 0, R_RISCV_SET6, R_RISCV_SUB6},
        {UINT8_MAX, DW_CFA_advance_loc1, 1, R_RISCV_SET8, R_RISCV_SUB8},
        {UINT16_MAX, DW_CFA_advance_loc2, 2, R_RISCV_SET16, R_RISCV_SUB16},
        {UINT32_MAX, DW_CFA_advance_loc4, 4, R_RISCV_SET32, R_RISCV_SUB32},
    };
    struct point from = *location;
    uint32_t distance = address - from.address;
    if (address <= from.address) {
        return true;
    }
    if (distance % factor ||
        (factor != 1 && may_shrink(out->job, from.section, from.address, address))) {
        return false;
    }
    const struct form *form = forms;
    while (distance / factor > form->limit) {
        form++;
    }
    if (form->size) {
        put(out, form->code, 1);
    }
    uint32_t field = relocate_distance(out, form->set, form->subtract, from, address) / factor;
    put(out, form->size ? field : form->code | field, MAX(form->size, 1));
    location->address = address;
    return true;
}

bool replay(struct writer *out, const struct source *source, const struct record *fde,
            const struct piece *piece, uint32_t factor)
{
    struct point location = {fde->start.section, piece->new_start};
    struct frame_program program = frame_program_of(source, fde);
    struct frame_operation operation;
    while (frame_program_next(&program, &operation) && operation.location < piece->old_end &&
           spend(out->job, 1)) {
        if (operation.location > piece->old_start &&
            !put_advance(out, &location, piece_address(piece, operation.location), factor)) {
            return false;
        }
        put_copy(out, source, operation.at, operation.end);
    }
    source_check(source, &program.cursor, fde->at);
    return true;
}

void end_record(struct writer *out, uint32_t start)
{
    put(out, DW_CFA_nop, (start - writer_size(out)) % 4);
    end_unit(out, start);
}
