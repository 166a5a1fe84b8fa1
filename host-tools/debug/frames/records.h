// Reads the CIEs and FDEs of .debug_frame and .eh_frame, and their instructions.
#ifndef DEBUG_RECORDS_H
#define DEBUG_RECORDS_H

#include "debug/remap/source.h"

// Offsets are into the section. An optional field's offset is 0 if it is absent.
struct record {
    uint32_t at, end;
    uint32_t instructions;
    uint32_t cie;    // its index in the table; a CIE's own
    uint32_t new_at; // for whoever writes the table again
    bool is_cie;

    // A CIE's, which its FDEs repeat.
    uint32_t code_factor, return_register;
    uint8_t code_encoding, pointer_encoding, lsda_encoding;
    bool augmented;
    uint32_t code_factor_at;

    uint32_t pointer; // where a CIE names its personality routine, or an FDE its LSDA

    struct point start; // of an FDE's code
    uint32_t size;
};

// The offset of an FDE's first address.
#define FDE_START 8

static inline GArray *records_new(void)
{
    return g_array_new(false, false, sizeof(struct record));
}

static inline struct record *record_at(const GArray *records, unsigned index)
{
    return &g_array_index(records, struct record, index);
}

// Appends records from an offset on, for as long as they make sense. Returns where they end.
uint32_t records_read(const struct source *source, uint32_t offset, GArray *records);

// The same for a whole section, which is rejected if more than zeros follow them.
uint32_t records_read_all(const struct source *source, GArray *records);

bool encoding_is_relative(unsigned encoding);

// What a pointer in the unwind tables points to. Only in an object does it need a relocation.
struct point encoded_point(const struct source *source, uint32_t offset, unsigned encoding);

struct frame_operation {
    uint32_t at, end;
    uint32_t location; // the old address from which it holds
    uint8_t code;      // without an operand that it has built in
    uint32_t operands[2];
};

struct frame_program {
    struct cursor cursor;
    uint32_t location, code_factor;
};

struct frame_program frame_program_of(const struct source *source, const struct record *fde);

// Skips padding and advances. At the end it is false, and the cursor tells whether it failed.
bool frame_program_next(struct frame_program *program, struct frame_operation *operation);

#endif
