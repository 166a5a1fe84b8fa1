// RISC-V relocation types, and the data fields that they fill.
#ifndef IMAGE_RELOCATION_H
#define IMAGE_RELOCATION_H

#include <elf.h>
#include <stddef.h>
#include <stdint.h>

// Types that the psABI gained after some versions of <elf.h>.
#ifndef R_RISCV_GOT32_PCREL
#define R_RISCV_GOT32_PCREL 41
#endif
#ifndef R_RISCV_PLT32
#define R_RISCV_PLT32 59
#endif
#ifndef R_RISCV_SET_ULEB128
#define R_RISCV_SET_ULEB128 60
#define R_RISCV_SUB_ULEB128 61
#endif
#ifndef R_RISCV_TLSDESC_HI20
#define R_RISCV_TLSDESC_HI20 62
#define R_RISCV_TLSDESC_LOAD_LO12 63
#define R_RISCV_TLSDESC_ADD_LO12 64
#define R_RISCV_TLSDESC_CALL 65
#endif

// Puts relocations in order of address, and otherwise leaves them in their order.
struct relocation;
void relocations_sort(struct relocation *relocations, uint32_t count);

// The position of the first relocation at or after an address, or their count.
struct section;
uint32_t first_relocation(const struct section *section, uint32_t address);

// What a relocation does to a field of data, with S + A as its value.
enum field_action {
    FIELD_NONE, // it is not a data relocation
    FIELD_SET,
    FIELD_ADD,
    FIELD_SUBTRACT,
    FIELD_SET_RELATIVE, // S + A - P
};

#define FIELD_ULEB128 7 // as a width: seven bits a byte, in as many bytes as the field has

struct field {
    uint8_t action;
    uint8_t bits; // 6, 8, 16, 32, 64 or FIELD_ULEB128
};

struct field relocation_field(uint32_t type);

// The bytes that a field takes, or 0 if it does not fit in `room`.
size_t field_size(struct field field, const uint8_t *at, size_t room);

// For a field that fits. Writing keeps its size, and is false if bits of the value were lost.
uint32_t field_read(struct field field, const uint8_t *at);
bool field_write(struct field field, uint8_t *at, uint32_t value);

#endif
