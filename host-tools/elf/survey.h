// What is known about an ELF file before anything moves: which bytes are code, what every
// relocation points at, and what has to keep its layout. Each step below is one file.
#ifndef ELF_SURVEY_H
#define ELF_SURVEY_H

#include "image/image.h"
#include "image/relocation.h"
#include "program/program.h"

#include <string.h>

#define GAP_SHOWS_PLACE "a gap before it shows that it was placed there"
#define HANDLER_LOG 6 // some cores want their trap vector on a multiple of 64

// An old address that moves as the byte at `anchor` does. In an executable `section` may also be
// a load address's (see load_section) or a size's (see size_section).
struct spot {
    uint32_t section, anchor, address;
};

// Facts about one byte of a section that holds code.
enum mark : uint32_t {
    // From symbols.
    MARK_FUNCTION = 1 << 0,
    MARK_SIZED = 1 << 1,    // a function that has a size starts here
    MARK_INTERIOR = 1 << 2, // within such a function, past its first byte
    MARK_GLOBAL = 1 << 3,
    MARK_LABEL = 1 << 4, // an untyped symbol that a person named
    MARK_DATA = 1 << 5,  // certainly
    MARK_MAPPING = 1 << 6,
    MARK_MAPPED_CODE = 1 << 7, // the last mapping symbol says so, but it may be another file's
    MARK_MAPPED_DATA = 1 << 8,
    // From references.
    MARK_RELOCATED = 1 << 9, // as an instruction
    MARK_PAIRED = 1 << 10,   // an auipc with no relocation, which the next instruction completes
    MARK_JUMPED = 1 << 11,
    MARK_CALLED = 1 << 12,
    MARK_TAKEN = 1 << 13,
    MARK_CASE = 1 << 14, // a jump table or the unwinder leads here
    MARK_LOADED = 1 << 15,
    // From following registers.
    MARK_SEED = 1 << 16,     // the code from here on may be addressed by its distance from here
    MARK_COMPUTED = 1 << 17, // it is
    MARK_BACKWARD = 1 << 18, // so is the code before
    MARK_HANDLER = 1 << 19,
    MARK_TRACED = 1 << 20, // a trap vector is set here; or a table of bare offsets, or its jump
    MARK_CHECKED = 1 << 21,
    MARK_READS_LINK = 1 << 22, // this callee looks at its return address, or returns elsewhere
    MARK_ODD_RETURN = 1 << 23, // the return address of a call to one
    // From following control.
    MARK_START = 1 << 24, // of an instruction
    MARK_INSIDE = 1 << 25,
    MARK_REACHED = 1 << 26,
    MARK_ENTERED = 1 << 27, // the instruction before runs on into this byte
    MARK_PADDING = 1 << 28,
    // Verdicts.
    MARK_FROZEN = 1 << 29,
    MARK_GLUED = 1 << 30, // no padding may come in front
    MARK_KEPT = 1U << 31,
};

#define ANY_NAME (MARK_FUNCTION | MARK_GLOBAL | MARK_LABEL)

struct code {
    const struct section *section;
    uint32_t index;
    uint32_t start, end;
    uint32_t *marks;     // one for each byte, and one for the end
    uint8_t *alignments; // likewise, as struct alignment's `log`; NULL if there are none
    unsigned log;        // of the section's own alignment
    uint32_t instruction_count, instruction_bytes;
    uint32_t first_reserve; // in an object: the first R_RISCV_ALIGN; else UINT32_MAX
    bool relaxable;
};

enum link_kind {
    // The first ones are those of enum ref_kind.
    LINK_CALL = REF_OPAQUE + 1, // an auipc and jalr pair
    LINK_DATA,
    LINK_NONE,
    LINK_STALE, // a linker left it where it no longer applies
};

// What a relocation means.
struct link {
    struct spot target;
    uint8_t kind;
};

struct range {
    uint32_t section, start, end;
};

// A distance that expanding must not change, once rounded up to a multiple of 1 << log.
struct stride {
    struct range range;
    uint8_t log;
};

// A range that keeps its layout, or an address that stays.
struct finding {
    struct range range;
    const char *reason;
    const char *symbol; // the reason is about it; or NULL
    bool holds_address;
};

// A word with no relocation that was shown to hold an address or a size.
struct patch {
    uint32_t section, address;
    struct spot value;
};

// A size, counted in units of 1 << shift bytes.
struct difference {
    struct spot start, end;
    uint8_t shift;
};

struct survey {
    const struct image *image;
    struct program *program; // its memory serves the survey too
    bool expanding;
    bool has_rvc;        // the input may hold 16-bit instructions
    bool blind_vector;   // some trap vector is set to an address that could not be followed
    bool steps_mepc;     // some handler resumes 4 bytes after what trapped
    bool steps_always;   // whatever the cause
    bool ram_stays;      // what is copied to RAM keeps the address that it runs at
    struct code **codes; // by section; NULL where there is no code
    struct link **links; // by section, one for each relocation; NULL where debug_update() rules
    struct spot *homes;  // by symbol; only in an executable
    struct extent **extent_of; // likewise; by section, and by load_section()
    struct spot gp;            // in SECTION_COMMON if there is none
    GArray *extents;           // struct extent, in order of address
    GArray *limits;            // uint32_t: symbols for fixed addresses that nothing may grow past
    GArray *differences;       // struct difference
    GArray *patches;           // struct patch
    GArray *findings;          // struct finding
    GArray *strides;           // struct stride
    GArray *joins;             // struct range: the functions in it stay together
    GArray *tables, *covered, *landings; // from debug_survey()
    GArray *pending;                     // struct range: where control is yet to be followed from
};

static inline uint32_t *marks_at(const struct code *code, uint32_t address)
{
    return &code->marks[address - code->start];
}

static inline unsigned alignment_at(const struct code *code, uint32_t address)
{
    return code->alignments ? code->alignments[address - code->start] : 0;
}

// Past the room that an object reserves for alignment, an offset says nothing of the address.
static inline bool is_shifted(const struct code *code, uint32_t address)
{
    return address > code->first_reserve;
}

// As in nearly all that a compiler makes.
static inline bool is_all_instructions(const struct code *code)
{
    return code->instruction_bytes == code->end - code->start;
}

static inline bool code_spans(const struct code *code, uint32_t address)
{
    return code && address - code->start <= code->end - code->start;
}

static inline struct code *survey_code(const struct survey *survey, uint32_t section)
{
    return section < survey->image->section_count ? survey->codes[section] : nullptr;
}

static inline struct spot spot_at(uint32_t section, uint32_t address)
{
    return (struct spot){section, address, address};
}

// The number of zeros at the low end of an address.
static inline unsigned roundness(uint32_t address)
{
    return address ? (unsigned)__builtin_ctz(address) : 31;
}

static inline uint32_t section_word(const struct section *section, uint32_t address)
{
    uint32_t word;
    memcpy(&word, section->data + (address - section->header.sh_addr), sizeof word);
    return word;
}

// An instruction in its 32-bit form. Both are 0 if there is none there.
struct decoded {
    uint32_t word, size;
};

static inline struct decoded decode(const struct survey *survey, const struct code *code,
                                    uint32_t address)
{
    uint32_t offset = address - code->start, room = code->end - address;
    if (offset >= code->end - code->start || room < 2)
        return (struct decoded){};
    const uint8_t *at = code->section->data + offset;
    if (rv_is_wide(at[0]))
        return room < 4 ? (struct decoded){}
                        : (struct decoded){section_word(code->section, address), 4};
    if (!survey->has_rvc)
        return (struct decoded){};
    uint32_t half = at[0] | (uint32_t)at[1] << 8, word = rvc_expand(half, survey->program->mode);
    return (struct decoded){word ? word : half, 2};
}

// Whether a function starts here: one with a size, or whatever lies between two of those.
static inline bool starts_function(const struct code *code, uint32_t address)
{
    const uint32_t *marks = marks_at(code, address);
    return !(*marks & (MARK_INTERIOR | MARK_INSIDE)) &&
           (address == code->start || *marks & (MARK_FUNCTION | MARK_GLOBAL | MARK_CALLED) ||
            marks[-1] & MARK_INTERIOR);
}

// ---- survey.c ----

// `held`: struct spot for each address that must stay. Free the survey whatever the outcome.
MUST_CHECK bool survey_run(struct survey *survey, const struct image *image,
                           struct program *program, const GArray *held, const char *const *keep,
                           struct error *error);
void survey_free(struct survey *survey);

// Keeps the sizes of all in a range, and so every distance within it. `reason` may be NULL.
void freeze(struct survey *survey, struct code *code, uint32_t start, uint32_t end,
            const char *reason);
void keep_stride(struct survey *survey, const struct code *code, uint32_t from, uint32_t to);

// The same for an entry of a table, up to the next; the linker may yet trim the padding between.
void keep_slot(struct survey *survey, const struct code *code, uint32_t from, uint32_t to);

// The address must keep its lowest `log` bits.
void keep_alignment(struct survey *survey, struct code *code, uint32_t address, unsigned log);

// The address stays a multiple of what it is a multiple of now, up to 1 << most.
void keep_roundness(struct survey *survey, struct code *code, uint32_t address, unsigned most);
void keep_address(struct survey *survey, struct spot spot, const char *reason, const char *symbol);

// In an executable, the section that runs at an address: `likely` if that does. Or
// SECTION_ABSOLUTE.
uint32_t section_at(const struct survey *survey, uint32_t likely, uint32_t address);

// ---- marks.c ----

bool is_mapping_symbol(const struct symbol *symbol);
void find_code(struct survey *survey);
void mark_kept(struct survey *survey, const char *const *keep);
bool symbol_or_section_named(const struct image *image, const char *name);

// ---- links.c, linked.c ----

MUST_CHECK bool find_links(struct survey *survey, struct error *error);

// Reads an executable's instruction or data to see what the linker made of a relocation.
MUST_CHECK bool read_linked(struct survey *survey, uint32_t section, uint32_t position);

// The position of an instruction's relocation, or UINT32_MAX.
uint32_t link_position(const struct survey *survey, const struct code *code, uint32_t address);

// Where a branch or jal goes, with or without a relocation.
struct spot jump_target(const struct survey *survey, const struct code *code, uint32_t address,
                        uint32_t word);

// The address that a MARK_PAIRED auipc makes.
struct spot pair_target(const struct survey *survey, const struct code *code, uint32_t address);

// ---- targets.c ----

void mark_targets(struct survey *survey);
void mark_call(struct survey *survey, struct code *code, uint32_t back, unsigned link,
               struct spot callee);
void mark_bare_auipc(struct survey *survey, struct code *code, uint32_t address);
void settle_offsets(struct survey *survey);

// ---- flow.c ----

void flow_enter(struct survey *survey, struct spot spot);
void follow_flow(struct survey *survey);

// ---- padding.c ----

void mark_declared_padding(struct survey *survey, struct code *code);

// Marks the nops or zeros at an address as padding if they are, and returns where they end.
uint32_t take_padding(struct survey *survey, struct code *code, uint32_t address);
void settle_data(struct survey *survey, struct code *code);
void settle_alignments(struct survey *survey, struct code *code);

// ---- traps.c ----

void note_trap_setup(struct survey *survey, const struct code *code, uint32_t address,
                     uint32_t word);
void keep_faulting_accesses(struct survey *survey, struct code *code);

// ---- hazards.c ----

void find_hazards(struct survey *survey, struct code *code);

#endif
