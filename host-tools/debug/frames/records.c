#include "debug/frames/records.h"

#include <dwarf.h>

#define ENCODING_FORMAT 0x0f
#define ENCODING_BASE 0x70
#define BUILT_IN_OPERAND 0x3f

bool encoding_is_relative(unsigned encoding)
{
    return (encoding & ENCODING_BASE) == DW_EH_PE_pcrel;
}

// Whether an encoding of a pointer is one of those that toolchains use for RV32.
static bool encoding_is_known(unsigned encoding)
{
    unsigned format = encoding & ENCODING_FORMAT;
    return (format == DW_EH_PE_absptr || format == DW_EH_PE_udata4 || format == DW_EH_PE_sdata4) &&
           (!(encoding & ENCODING_BASE) || encoding_is_relative(encoding));
}

struct point encoded_point(const struct source *source, uint32_t offset, unsigned encoding)
{
    if (!source->job->before->executable) {
        const struct relocation *relocation = source_relocation(source, offset);
        const struct symbol *symbol =
            image_symbol(source->job->before, relocation ? relocation->symbol : 0);
        if (!relocation || symbol->section >= source->job->before->section_count) {
            return (struct point){};
        }
        return (struct point){symbol->section, symbol->value + (uint32_t)relocation->addend};
    }
    if (dwarf_kind(source->section)) {
        return source_point(source, offset);
    }
    struct cursor cursor = source_cursor(source, offset);
    uint32_t address = take(&cursor, 4);
    if (!address) {
        return (struct point){};
    }
    if (encoding_is_relative(encoding)) {
        address += source->section->header.sh_addr + offset;
    }
    return places_find(&source->job->old_places, address);
}

static bool take_encoding(struct cursor *data, uint8_t *encoding)
{
    *encoding = take(data, 1);
    return encoding_is_known(*encoding);
}

static bool read_augmentation(struct record *cie, const char *letters, struct cursor data)
{
    for (; *letters; letters++) {
        bool known = *letters == 'S'; // a signal's frame
        if (*letters == 'R') {
            known = take_encoding(&data, &cie->code_encoding);
        } else if (*letters == 'L') {
            known =
                take_encoding(&data, &cie->lsda_encoding) || cie->lsda_encoding == DW_EH_PE_omit;
        } else if (*letters == 'P') {
            known = take_encoding(&data, &cie->pointer_encoding);
            cie->pointer = take_part(&data, 4).at;
        }
        if (!known || data.failed) {
            return false;
        }
    }
    return true;
}

static bool read_cie(struct record *cie, struct cursor *body)
{
    unsigned version = take(body, 1);
    if (version != 1 && version != 3 && version != 4) {
        return false;
    }
    // No more than the known letters, so that a search through other data stays linear.
    struct cursor letters = {body->data, body->at, MIN(body->end, body->at + sizeof "zPLRS"),
                             false};
    const char *augmentation = take_string(&letters);
    body->at = letters.at;
    cie->augmented = augmentation[0] == 'z';
    if (letters.failed || (*augmentation && !cie->augmented && strcmp(augmentation, "S") != 0) ||
        (version == 4 && take(body, 2) != 4)) {
        return false;
    }
    cie->is_cie = true;
    cie->code_factor_at = body->at;
    cie->code_factor = take(body, 1);
    take_sleb(body);
    cie->return_register = version == 1 ? take(body, 1) : take_uleb(body);
    cie->lsda_encoding = DW_EH_PE_omit;
    return cie->code_factor && cie->code_factor < 0x80 &&
           (!cie->augmented ||
            read_augmentation(cie, augmentation + 1, take_part(body, take_uleb(body))));
}

static int compare_offset(const void *offset, const void *record)
{
    uint32_t left = *(const uint32_t *)offset, right = ((const struct record *)record)->at;
    return (left > right) - (left < right);
}

static bool read_fde(const struct source *source, struct record *fde, struct cursor *body,
                     const GArray *records, uint32_t cie_offset)
{
    const struct record *cie = records->len ? bsearch(&cie_offset, records->data, records->len,
                                                      sizeof *cie, compare_offset)
                                            : nullptr;
    if (!cie || !cie->is_cie || !skip(body, 4)) {
        return false;
    }
    *fde = *cie;
    fde->is_cie = false;
    fde->start = encoded_point(source, body->at - 4, cie->code_encoding);
    fde->size = take(body, 4);
    fde->pointer_encoding = cie->lsda_encoding;
    fde->pointer = 0;
    if (cie->augmented) {
        struct cursor data = take_part(body, take_uleb(body));
        if (cie->lsda_encoding != DW_EH_PE_omit && cursor_has_more(&data)) {
            fde->pointer = take_part(&data, 4).at;
        }
        return !data.failed;
    }
    return true;
}

uint32_t records_read(const struct source *source, uint32_t offset, GArray *records)
{
    bool is_dwarf = dwarf_kind(source->section);
    struct cursor cursor = source_cursor(source, offset);
    while (cursor_has_more(&cursor)) {
        uint32_t at = cursor.at;
        struct cursor body = take_unit(&cursor);
        if (!cursor.failed && !cursor_has_more(&body) && records->len) {
            continue; // a terminator, which `ld -r` may leave between records
        }
        uint32_t link = take(&body, 4);
        struct record record = {.cie = records->len};
        bool understood =
            link == (is_dwarf ? UINT32_MAX : 0)
                ? read_cie(&record, &body)
                : read_fde(source, &record, &body, records, is_dwarf ? link : at + 4 - link);
        if (!understood || body.failed) {
            break;
        }
        record.at = at;
        record.instructions = body.at;
        record.end = offset = body.end;
        g_array_append_val(records, record);
    }
    return offset;
}

uint32_t records_read_all(const struct source *source, GArray *records)
{
    uint32_t end = records_read(source, 0, records);
    for (uint32_t at = end; at < source->size; at++) {
        if (source->bytes[at]) {
            source_reject(source, end, "a record is malformed, or of an unknown kind");
            break;
        }
    }
    return end;
}

struct frame_program frame_program_of(const struct source *source, const struct record *fde)
{
    return (struct frame_program){
        {source->bytes, fde->instructions, fde->end, false}, fde->start.address, fde->code_factor};
}

// A letter for each operand: a LEB128 number, or a block. NULL for an unknown operation.
static const char *operands_of(unsigned code)
{
    switch (code) {
    case DW_CFA_restore:
    case DW_CFA_remember_state:
    case DW_CFA_restore_state:
        return "";
    case DW_CFA_offset:
    case DW_CFA_restore_extended:
    case DW_CFA_undefined:
    case DW_CFA_same_value:
    case DW_CFA_def_cfa_register:
    case DW_CFA_def_cfa_offset:
    case DW_CFA_def_cfa_offset_sf:
    case DW_CFA_GNU_args_size:
        return "n";
    case DW_CFA_offset_extended:
    case DW_CFA_offset_extended_sf:
    case DW_CFA_register:
    case DW_CFA_def_cfa:
    case DW_CFA_def_cfa_sf:
    case DW_CFA_val_offset:
    case DW_CFA_val_offset_sf:
    case DW_CFA_GNU_negative_offset_extended:
        return "nn";
    case DW_CFA_def_cfa_expression:
        return "b";
    case DW_CFA_expression:
    case DW_CFA_val_expression:
        return "nb";
    default:
        return nullptr;
    }
}

bool frame_program_next(struct frame_program *program, struct frame_operation *operation)
{
    struct cursor *cursor = &program->cursor;
    while (cursor_has_more(cursor)) {
        uint32_t at = cursor->at;
        unsigned byte = take(cursor, 1);
        unsigned code = byte > BUILT_IN_OPERAND ? byte & ~BUILT_IN_OPERAND : byte;
        if (code == DW_CFA_advance_loc) {
            program->location += (byte & BUILT_IN_OPERAND) * program->code_factor;
        } else if (code >= DW_CFA_advance_loc1 && code <= DW_CFA_advance_loc4) {
            program->location +=
                take(cursor, 1U << (code - DW_CFA_advance_loc1)) * program->code_factor;
        } else if (code != DW_CFA_nop) {
            const char *operands = operands_of(code);
            if (!operands) {
                cursor_fail(cursor);
                return false;
            }
            *operation = (struct frame_operation){at, 0, program->location, code, {}};
            for (unsigned i = 0; operands[i]; i++) {
                operation->operands[i] = take_uleb(cursor);
                skip(cursor, operands[i] == 'b' ? operation->operands[i] : 0);
            }
            operation->end = cursor->at;
            return !cursor->failed;
        }
    }
    return false;
}
