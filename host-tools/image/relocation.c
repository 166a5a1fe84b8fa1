#include "image/relocation.h"

#include "image/image.h"

#define ULEB_MORE 0x80
#define ULEB_BITS 0x7f

static int by_address(const void *a, const void *b, void *)
{
    const struct relocation *first = a, *second = b;
    return (first->address > second->address) - (first->address < second->address);
}

void relocations_sort(struct relocation *relocations, uint32_t count)
{
    for (uint32_t i = 1; i < count; i++) {
        if (relocations[i].address < relocations[i - 1].address) {
            g_qsort_with_data(relocations, (int)count, sizeof *relocations, by_address, nullptr);
            return;
        }
    }
}

uint32_t first_relocation(const struct section *section, uint32_t address)
{
    uint32_t low = 0;
    for (uint32_t high = section->relocation_count; low < high;) {
        uint32_t middle = low + (high - low) / 2;
        if (section->relocations[middle].address < address)
            low = middle + 1;
        else
            high = middle;
    }
    return low;
}

struct field relocation_field(uint32_t type)
{
    static const struct field fields[] = {
        [R_RISCV_32] = {FIELD_SET, 32},
        [R_RISCV_64] = {FIELD_SET, 64},
        [R_RISCV_TLS_DTPREL32] = {FIELD_SET, 32},
        [R_RISCV_SET6] = {FIELD_SET, 6},
        [R_RISCV_SET8] = {FIELD_SET, 8},
        [R_RISCV_SET16] = {FIELD_SET, 16},
        [R_RISCV_SET32] = {FIELD_SET, 32},
        [R_RISCV_SET_ULEB128] = {FIELD_SET, FIELD_ULEB128},
        [R_RISCV_ADD8] = {FIELD_ADD, 8},
        [R_RISCV_ADD16] = {FIELD_ADD, 16},
        [R_RISCV_ADD32] = {FIELD_ADD, 32},
        [R_RISCV_ADD64] = {FIELD_ADD, 64},
        [R_RISCV_SUB6] = {FIELD_SUBTRACT, 6},
        [R_RISCV_SUB8] = {FIELD_SUBTRACT, 8},
        [R_RISCV_SUB16] = {FIELD_SUBTRACT, 16},
        [R_RISCV_SUB32] = {FIELD_SUBTRACT, 32},
        [R_RISCV_SUB64] = {FIELD_SUBTRACT, 64},
        [R_RISCV_SUB_ULEB128] = {FIELD_SUBTRACT, FIELD_ULEB128},
        [R_RISCV_32_PCREL] = {FIELD_SET_RELATIVE, 32},
        [R_RISCV_PLT32] = {FIELD_SET_RELATIVE, 32},
        [R_RISCV_GOT32_PCREL] = {FIELD_SET_RELATIVE, 32},
    };
    return type < G_N_ELEMENTS(fields) ? fields[type] : (struct field){};
}

size_t field_size(struct field field, const uint8_t *at, size_t room)
{
    size_t size = (field.bits + 7U) / 8;
    while (field.bits == FIELD_ULEB128 && size <= room && at[size - 1] & ULEB_MORE)
        size++;
    return size <= room ? size : 0;
}

uint32_t field_read(struct field field, const uint8_t *at)
{
    uint32_t value = 0;
    if (field.bits == FIELD_ULEB128) {
        for (unsigned shift = 0; shift < 32; shift += 7) {
            value |= (uint32_t)(*at & ULEB_BITS) << shift;
            if (!(*at++ & ULEB_MORE))
                break;
        }
        return value;
    }
    for (unsigned shift = 0; shift < MIN(field.bits, 32U); shift += 8)
        value |= (uint32_t)*at++ << shift;
    return field.bits == 6 ? value & 0x3f : value;
}

bool field_write(struct field field, uint8_t *at, uint32_t value)
{
    if (field.bits == FIELD_ULEB128) {
        do {
            *at = (*at & ULEB_MORE) | (value & ULEB_BITS);
            value >>= 7;
        } while (*at++ & ULEB_MORE);
        return value == 0;
    }
    if (field.bits == 6) {
        *at = (*at & 0xc0) | (value & 0x3f);
        return value >> 6 == 0;
    }
    // The upper half of a 64-bit field stays: an address or a distance keeps its sign.
    for (unsigned shift = 0; shift < MIN(field.bits, 32U); shift += 8) {
        *at++ = (uint8_t)value;
        value >>= 8;
    }
    return value == 0;
}
