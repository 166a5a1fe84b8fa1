// A linked program: its bytes, its symbols and its source lines.
#ifndef TOOLCHAIN_BINARY_H
#define TOOLCHAIN_BINARY_H

#include "base/error.h"

#include <glib.h>
#include <stdint.h>

struct binary_symbol {
    const char *name;
    uint32_t address;
    bool is_global;
    bool is_function; // typed so, global in code, or the target of a call
};

struct binary {
    // The bounds in loader/wire.h, and the bytes from `start` to `data_end`. Not for the firmware.
    uint32_t start, code_start, text_end, code_end, data_start, data_end, end;
    uint8_t *bytes;

    uint32_t text_size;          // of the code alone
    uint32_t original_text_size; // the same before compression
    char *warnings;              // what the tools said; "" if nothing
    GPtrArray *missing;          // the names that allow_missing let through

    GArray *symbols; // of struct binary_symbol, by address
    GHashTable *by_name;
    GBytes *file;
    struct Elf *elf;
    struct Dwarf *dwarf;
};

// Takes a reference to `file`, an ELF executable.
struct binary *binary_open(GBytes *file, struct error *error);
void binary_free(struct binary *binary);

// The global symbol of this name, else a local one, else NULL.
const struct binary_symbol *binary_symbol(const struct binary *binary, const char *name);

// A symbol at exactly this address, or NULL.
const struct binary_symbol *binary_symbol_at(const struct binary *binary, uint32_t address);

// Takes the label at this address, if there is one, for a function from now on.
void binary_mark_function(const struct binary *binary, uint32_t address);

// The function that holds an address, or NULL.
const struct binary_symbol *binary_function(const struct binary *binary, uint32_t address);

// "lab.S:153", to be freed with g_free; NULL if the address has no line.
char *binary_line(const struct binary *binary, uint32_t address);

#endif
