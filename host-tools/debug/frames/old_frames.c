#include "debug/frames/old_frames.h"

#include "rvc/isa.h"

#include <dwarf.h>

struct cfa {
    uint32_t base, offset;
};

// False for what no compiler says of an ordinary function.
static bool run(const struct frame_operation *operation, struct cfa *cfa, GArray *remembered)
{
    switch (operation->code) {
    case DW_CFA_def_cfa:
        *cfa = (struct cfa){operation->operands[0], operation->operands[1]};
        return true;
    case DW_CFA_def_cfa_register:
        cfa->base = operation->operands[0];
        return true;
    case DW_CFA_def_cfa_offset:
    case DW_CFA_def_cfa_offset_sf: // only whether it is 0 matters
        cfa->offset = operation->operands[0];
        return true;
    case DW_CFA_remember_state:
        g_array_append_val(remembered, *cfa);
        return true;
    case DW_CFA_restore_state:
        if (!remembered->len) {
            return false;
        }
        *cfa = g_array_index(remembered, struct cfa, remembered->len - 1);
        g_array_set_size(remembered, remembered->len - 1);
        return true;
    case DW_CFA_offset:
    case DW_CFA_offset_extended:
    case DW_CFA_offset_extended_sf:
    case DW_CFA_restore:
    case DW_CFA_restore_extended:
    case DW_CFA_GNU_args_size:
        return true;
    default:
        return false;
    }
}

bool old_frames_read(struct old_frames *frames, const struct source *source,
                     const struct record *fde)
{
    frames->map = &source->job->map->sections[fde->start.section];
    frames->changes = g_array_new(false, false, sizeof(uint32_t));
    g_autoptr(GArray) remembered = g_array_new(false, false, sizeof(struct cfa));
    struct frame_program program = frame_program_of(source, fde);
    struct frame_operation operation;
    struct cfa cfa = {RV_SP, 0};
    while (frame_program_next(&program, &operation)) {
        if (operation.location == fde->start.address || !run(&operation, &cfa, remembered)) {
            return false;
        }
        if ((cfa.base != RV_SP || cfa.offset) != frames->changes->len % 2) {
            g_array_append_val(frames->changes, operation.location);
        }
    }
    return !program.cursor.failed && fde->return_register == RV_RA;
}

void old_frames_free(struct old_frames *frames)
{
    g_clear_pointer(&frames->changes, g_array_unref);
}

// The old address of an instruction; for an inserted one, that of the one before.
static uint32_t origin_of(const struct section_map *map, uint32_t address)
{
    uint32_t low = 0, high = map->span_count - 1;
    while (low < high) {
        uint32_t middle = low + (high - low) / 2;
        if (map->spans[middle].new_address + map->spans[middle].new_size <= address) {
            low = middle + 1;
        } else {
            high = middle;
        }
    }
    while (low && map->spans[low].flags & SPAN_INSERTED) {
        low--;
    }
    return map->spans[low].old_address;
}

bool old_frames_hint(uint32_t address, void *context)
{
    const struct old_frames *frames = context;
    return count_below(frames->changes, origin_of(frames->map, address) + 1) % 2;
}
