// A program free of any file format: areas hold functions, and functions hold items.
// Items refer to each other by pointer, so code can be edited and moved, and then laid out again.
#ifndef PROGRAM_PROGRAM_H
#define PROGRAM_PROGRAM_H

#include "rvc/isa.h"
#include "rvc/rvc.h"

#include <glib.h>

#define NO_ORIGIN UINT32_MAX
#define NEVER_RUNS UINT32_MAX // as the `word` of padding

// `offset` bytes into an item. With no item, a fixed address, or an addend in an object.
struct place {
    struct item *item; // it may be gone: read it through place_item()
    uint32_t offset;
};

// How an instruction's immediate follows from its target. Layout fills the immediate in.
enum ref_kind {
    REF_BRANCH,  // becomes an inverted branch and a jump if it must
    REF_JUMP,    // jal; also a whole auipc and jalr pair, which is one item
    REF_HIGH,    // lui
    REF_LOW,     // the addi, load, store or jalr that completes a lui, or counts from x0
    REF_PC_HIGH, // auipc
    REF_PC_LOW,  // completes the auipc that is its target
    REF_GP,      // an addi, load or store that counts from gp
    REF_OPAQUE,  // TLS and the like: the immediate is right as it is, and stays 32-bit
};

struct ref {
    struct place target;
    uint32_t symbol; // the format's own name for the target, or 0; copy it with the target
    uint32_t source; // the format's own: 1 + the index of the relocation that it came from, or 0
    uint8_t kind;
    uint8_t scratch; // a jump may overwrite this register to reach past 1 MiB; RV_ZERO if none
    bool wraps;      // a REF_LOW from x0 that is not meant to be the whole address
    bool deferred;   // in an object: the linker fills it in, and the instruction keeps its size
};

enum item_kind {
    ITEM_INSTRUCTION,
    ITEM_DATA,    // `word` bytes, copied from `origin`; none at all for a mere landmark
    ITEM_PADDING, // up to the next address that `align` allows; `word` is how many nops may run in
                  // it
    ITEM_GONE,    // removed; `next` is its heir, or NULL
};

enum item_flag {
    ITEM_PINNED = 1 << 0,  // keeps its size, and its bits unless it has a reference
    ITEM_TAKEN = 1 << 1,   // data or code holds its address: a jump table, a function pointer
    ITEM_NAMED = 1 << 2,   // a global symbol, or the entry point
    ITEM_WIDE = 1 << 3,    // layout's own: stays 32-bit to fill what would be padding
    ITEM_CHANGED = 1 << 4, // set by item_set(): no longer what stood at `origin`
    ITEM_MAPPED = 1 << 5,  // the format's own
};

#define ALIGN_FIXED 32 // as a `log`: the address is `skew`

// An address must leave `skew` when divided by 1 << `log`.
struct alignment {
    uint32_t skew;
    uint32_t old_size, size; // of the padding that brings this about
    uint8_t log;
};

struct item {
    struct item *prev, *next; // within the function; NULL at its ends
    struct function *function;
    union {
        struct ref *ref;         // of an instruction, or NULL
        struct alignment *align; // of padding
    };
    uint32_t word;    // always the 32-bit form; a 16-bit one only if there is no other, and pinned
    uint32_t origin;  // its old address (in an object, its offset), or NO_ORIGIN
    uint32_t address; // set by layout; at first the same as origin
    uint32_t mark;    // free for a pass to use
    uint8_t kind;
    uint8_t flags;
    uint8_t old_size, size; // of an instruction: 2 to 8 bytes
};

enum function_flag {
    // Hand-written, pinned, or holding data or padding: no pass may edit, fold or remove it.
    FUNCTION_OPAQUE = 1 << 0,
    // It keeps its place in the order, and no function moves from one side of it to the other.
    FUNCTION_FENCE = 1 << 1,
    // It runs on into the next function, or the two must stay adjacent for another reason.
    FUNCTION_JOINED = 1 << 2,
    FUNCTION_UNWOUND = 1 << 3, // .eh_frame describes it: the program itself may unwind through it
    FUNCTION_HANDLER = 1 << 4, // it holds mret or the like, or its address goes into a trap vector
    FUNCTION_ADDED = 1 << 5,   // made by function_add()
    FUNCTION_REMOVED = 1 << 6,
    // For passes to set, so that debug data that no longer holds is dropped.
    FUNCTION_NEW_REGISTERS = 1 << 7, // values live in other registers or stack slots than before
    FUNCTION_NEW_FRAME = 1 << 8,     // sp, ra or saved registers are handled in another way
};

// A symbol's extent, or whatever lies between two of those. It always has at least one item.
struct function {
    struct item *first, *last; // callers enter at `first`, which stays first
    struct area *area;
    const char *name; // or NULL
    uint32_t origin, old_size;
    struct alignment align;
    unsigned flags;
    void *data; // free for a pass to use
};

// A section. One that holds no code is a single opaque function with a single data item.
struct area {
    const char *name;
    const uint8_t *bytes; // the old contents
    GPtrArray *functions; // in layout order, which passes may change; the last is a fence
    struct item *items;   // the original items, in order of origin; the last marks the end
    uint32_t item_count;
    uint32_t index; // the format's own
    uint32_t origin, old_size;
    uint32_t address, size; // set by layout
    uint32_t least_size;    // likewise, before a placer enlarges it
    uint32_t laid_at;       // layout's own: the address that its items count from
    bool is_stale;          // likewise: sizes have changed since
    bool widened;           // likewise: some of them are ITEM_WIDE
    bool has_code;
    bool spared;    // no pass may change it
    bool stays;     // its address cannot change
    bool copied;    // it runs at another address than it is loaded at
    bool relaxable; // in an object: the linker will trim padding, so layout reserves the most
};

// A word of data that holds an address, or a distance to it. Debug and unwind data are left out.
struct pointer {
    struct place at, target;
};

struct program {
    unsigned mode;    // for the core
    bool whole;       // an executable. In an object, functions keep their order and all stay.
    bool embedded;    // RV32E: only x0-x15 exist
    GPtrArray *areas; // in an object, only those with code
    GArray *pointers; // struct pointer; in an object, only those into code
    struct place entry;
    struct place gp;   // __global_pointer$
    GPtrArray *blocks; // what program_alloc() hands out
    uint8_t *spare;
    size_t spare_size;
};

struct program *program_new(unsigned mode, bool whole);
void program_free(struct program *program);

// Zeroed memory that lasts as long as the program.
void *program_alloc(struct program *program, size_t size);

static inline struct area *program_area(const struct program *program, unsigned index)
{
    return g_ptr_array_index(program->areas, index);
}

static inline struct function *area_function(const struct area *area, unsigned index)
{
    return g_ptr_array_index(area->functions, index);
}

// The item that stands for this one now: itself, or the last of its heirs. NULL if it has none.
static inline struct item *item_heir(struct item *item)
{
    while (item && item->kind == ITEM_GONE) {
        item = item->next;
    }
    return item;
}

static inline struct item *place_item(struct place place)
{
    return item_heir(place.item);
}

// As of the last layout; before any, the old address.
static inline uint32_t place_address(struct place place)
{
    const struct item *item = place_item(place);
    return (item ? item->address : 0) + place.offset;
}

// Adds an area with no functions yet. The name and bytes are borrowed.
struct area *area_add(struct program *program, const char *name, uint32_t origin, uint32_t size);

// The original item that held an old address; the first or last one for an address outside.
struct item *area_item_at(const struct area *area, uint32_t origin);

// Whether two references, either of which may be NULL, give the same immediate at the same place.
bool ref_equal(const struct ref *a, const struct ref *b);

// ---- Editing. A jump to an item follows that item wherever it goes. ----

struct ref *ref_new(struct program *program, enum ref_kind kind, struct item *target);
struct ref *ref_copy(struct program *program, const struct ref *ref); // NULL gives NULL

// Replaces an instruction in place. Two items never share a reference.
void item_set(struct item *item, uint32_t word, struct ref *ref);

// To insert where jumps arrive, insert a copy after the item and then item_set() the item itself.
struct item *item_insert_after(struct program *program, struct item *after, uint32_t word,
                               struct ref *ref);

// What referred to the item now refers to `heir`, or to the next item if that is NULL.
// The heir becomes taken or named if the item was. A function's only item cannot be removed.
void item_remove(struct item *item, struct item *heir);

// Moves first..last, which do not begin their function, to follow `after` in the same area.
void items_move_after(struct item *first, struct item *last, struct item *after);

// A function of one instruction, which gets a local symbol. The name is copied.
// It takes the place `position` in area->functions: never 0, nor after a joined function.
struct function *function_add(struct program *program, struct area *area, unsigned position,
                              const char *name, uint32_t word, struct ref *ref);

// With a twin, which has as many items, its symbols and all references go to the twin.
// It stays in area->functions, flagged FUNCTION_REMOVED and with no items.
void function_remove(struct function *function, struct function *twin);

#endif
