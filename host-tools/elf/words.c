// Looks through an executable's data for words that a linker script wrote, as in a copy table.
#include "debug/debug.h"
#include "elf/bare.h"

// A script's words come soon after a symbol or the start of their section, or just before its end.
#define SCRIPT_REACH 256U
#define QUIET_LOG 5

#define MAY_HOLD_ADDRESS "has no relocation, and may hold this address"
#define MAY_HOLD_OFFSET "has no relocation, and may hold the distance to here"
#define MAY_HOLD_SIZE "has no relocation, and may hold the size of what ends here"

enum owner : uint8_t {
    OWNER_FILE,   // a compiler or assembler made it, and would have given an address a relocation
    OWNER_SCRIPT, // perhaps
    OWNER_KNOWN,  // it has a relocation, or is not data
};

struct search {
    struct survey *survey;
    const struct section *section;
    uint32_t index;
    uint8_t *owners; // for each byte
    GArray *starts;
    unsigned named_sizes; // the first of survey->differences are those of symbols
};

static void set_owner(struct search *search, uint32_t address, uint32_t size, enum owner owner)
{
    uint32_t offset = address - search->section->header.sh_addr;
    if (offset < search->section->header.sh_size)
        memset(search->owners + offset, owner, MIN(size, search->section->header.sh_size - offset));
}

static int by_value(const void *a, const void *b)
{
    const struct symbol *first = *(const struct symbol *const *)a;
    const struct symbol *second = *(const struct symbol *const *)b;
    if (first->section != second->section)
        return first->section < second->section ? -1 : 1;
    if (first->value != second->value)
        return first->value < second->value ? -1 : 1;
    int temporary = is_temporary(first) - is_temporary(second);
    return temporary ? temporary : (first->size > second->size) - (first->size < second->size);
}

// A script's `. = ALIGN(n)` within a section shows only as a round label after unclaimed room.
static void note_alignment(struct search *search, const struct symbol *symbol, uint32_t claimed)
{
    struct extent *extent = extent_of(search->survey, search->index);
    unsigned log = roundness(symbol->value);
    if (!extent->has_code && symbol->type == STT_NOTYPE && symbol->bind != STB_LOCAL &&
        log >= QUIET_LOG && symbol->value >= claimed + 8 &&
        section_spans(search->section, symbol->value) &&
        (!search->section->data || (section_word(search->section, symbol->value - 4) == 0 &&
                                    section_word(search->section, symbol->value - 8) == 0)))
        extent->log = MAX(extent->log, log);
}

static void claim_by_symbols(struct search *search, const struct symbol **symbols, unsigned count)
{
    const Elf32_Shdr *header = &search->section->header;
    uint32_t end = header->sh_addr + header->sh_size, claimed = header->sh_addr;
    if (search->owners) {
        set_owner(search, header->sh_addr, SCRIPT_REACH, OWNER_SCRIPT);
        set_owner(search, end - MIN(header->sh_size, SCRIPT_REACH), SCRIPT_REACH, OWNER_SCRIPT);
    }
    for (unsigned i = 0; i < count; i++) {
        const struct symbol *symbol = symbols[i];
        uint32_t next = i + 1 < count ? MIN(symbols[i + 1]->value, end) : end;
        if (!section_spans(search->section, symbol->value))
            continue;
        note_alignment(search, symbol, claimed);
        uint32_t size = symbol->size || !is_temporary(symbol) ? symbol->size : next - symbol->value;
        uint32_t from = MAX(claimed, symbol->value);
        claimed = MAX(claimed, symbol->value + MIN(size, end - symbol->value));
        if (search->owners && claimed > from)
            set_owner(search, from, claimed - from, OWNER_FILE);
        if (search->owners && next > claimed)
            set_owner(search, claimed, MIN(next - claimed, SCRIPT_REACH), OWNER_SCRIPT);
    }
}

static void claim_known(struct search *search)
{
    const struct survey *survey = search->survey;
    const struct code *code = survey->codes[search->index];
    for (uint32_t i = 0; i < search->section->relocation_count; i++)
        if (survey->links[search->index][i].kind == LINK_DATA)
            set_owner(search, search->section->relocations[i].address, 1, OWNER_KNOWN);
    for (unsigned i = 0; i < survey->tables->len; i++) {
        const struct debug_extent *table = &g_array_index(survey->tables, struct debug_extent, i);
        if (table->section == search->index)
            set_owner(search, table->address, table->size, OWNER_KNOWN);
    }
    for (unsigned i = 0; i < survey->patches->len; i++)
        if (g_array_index(survey->patches, struct patch, i).section == search->index)
            set_owner(search, g_array_index(survey->patches, struct patch, i).address, 4,
                      OWNER_KNOWN);
    for (uint32_t i = 0; code && i < code->end - code->start; i++)
        if (code->marks[i] & (MARK_START | MARK_INSIDE | MARK_PADDING))
            search->owners[i] = OWNER_KNOWN;
}

static bool neighbour(const struct search *search, uint32_t address, int step, uint32_t *value)
{
    address += 4 * (uint32_t)step;
    if (!section_spans(search->section, address) || !section_spans(search->section, address + 4))
        return false;
    *value = section_word(search->section, address);
    return true;
}

// One address of a record such as (source, destination, size) vouches for the other.
static bool proves_address(const struct survey *survey, uint32_t value, uint32_t other)
{
    struct spot own, beside;
    if (value == other || other == 0 || !boundary_at(survey, value, &own))
        return false;
    const struct extent *extent = extent_of(survey, own.section);
    return (boundary_at(survey, other, &beside) && MAX(value, other) >= LOW_ADDRESS) ||
           (value == extent->start && (other == extent->size || other == extent->size / 4));
}

// Beside an address, a number is first of all the size of what starts there.
static bool prove_size(struct survey *survey, uint32_t value, uint32_t other, struct spot *spot)
{
    struct difference span;
    const struct extent *beside = extent_at(survey, other);
    if (other == 0)
        return false;
    if (beside && beside->start == other && !beside->has_code &&
        (value == beside->size || value == beside->size / 4))
        *spot = spot_at(SECTION_ABSOLUTE, value);
    else if (span_from(survey, other, value, &span))
        *spot = size_spot(survey, span);
    else
        return false;
    return true;
}

static bool prove(struct search *search, uint32_t address, uint32_t value, struct spot *spot)
{
    struct survey *survey = search->survey;
    static const int steps[] = {-1, -2, 1, 2};
    uint32_t other;
    for (unsigned i = 0; i < G_N_ELEMENTS(steps); i++)
        if (neighbour(search, address, steps[i], &other) && prove_size(survey, value, other, spot))
            return true;
    for (unsigned i = 0; i < G_N_ELEMENTS(steps); i++)
        if (neighbour(search, address, steps[i], &other) && proves_address(survey, value, other))
            return boundary_at(survey, value, spot);
    // A script that works out a size under a name means that size, where it writes the number.
    for (unsigned i = 0; i < search->named_sizes; i++) {
        const struct difference *span = &g_array_index(survey->differences, struct difference, i);
        *spot = spot_at(size_section(survey, i), value);
        if (value >= LEAST_TELLING &&
            value == (span->end.address - span->start.address) >> span->shift)
            return true;
    }
    return false;
}

static const char *name_word(const struct survey *survey, uint32_t address)
{
    size_t size = sizeof "the word at 0x12345678";
    char *name = program_alloc(survey->program, size);
    g_snprintf(name, size, "the word at 0x%x", address);
    return name;
}

// An image's header may count from the image's start to a function, or from itself to an end.
static void examine_header_word(struct search *search, uint32_t address, uint32_t value)
{
    struct survey *survey = search->survey;
    const struct extent *first = extent_of(survey, search->index);
    while (first->follows && address - first[-1].start < SCRIPT_REACH)
        first--;
    if (first->follows || address - first->start >= SCRIPT_REACH || !first->size)
        return;
    struct spot spot;
    bool is_offset = (value > address - first->start && value < 1U << 31 &&
                      landmark_at(survey, first->start + value, &spot) &&
                      !boundary_at(survey, spot.anchor, &(struct spot){})) ||
                     (value >= LEAST_TELLING && boundary_at(survey, address + value, &spot));
    if (is_offset && spot_moves(survey, spot))
        keep_address(survey, spot, MAY_HOLD_OFFSET, name_word(survey, address));
}

static void examine_script_word(struct search *search, uint32_t address, uint32_t value)
{
    struct survey *survey = search->survey;
    struct patch patch = {.section = search->index, .address = address};
    if (prove(search, address, value, &patch.value) ||
        prove_copy_distance(survey, value, &patch.value)) {
        g_array_append_val(survey->patches, patch);
        return;
    }
    struct spot spot;
    const struct extent *extent = extent_at(survey, value);
    bool is_landmark = landmark_at(survey, value, &spot);
    if (!is_landmark && extent)
        spot = extent_spot(survey, extent, value);
    if ((is_landmark || (extent && value >= LOW_ADDRESS)) && spot_moves(survey, spot))
        keep_address(survey, spot, MAY_HOLD_ADDRESS, name_word(survey, address));
    examine_header_word(search, address, value);
    struct difference span;
    for (unsigned i = 0; i < search->starts->len; i++)
        if (span_from(survey, g_array_index(search->starts, uint32_t, i), value, &span))
            keep_span(survey, span, MAY_HOLD_SIZE, name_word(survey, address));
}

// Compilers and assemblers know no address that the linker chooses, but a tool may fill in later
// where a section starts or ends.
static void examine(struct search *search, uint32_t address, enum owner owner)
{
    struct survey *survey = search->survey;
    uint32_t value = section_word(search->section, address);
    struct spot spot;
    if (owner == OWNER_SCRIPT && value != 0)
        examine_script_word(search, address, value);
    else if (value >= LOW_ADDRESS && boundary_at(survey, value, &spot) && spot.anchor == value &&
             spot_moves(survey, spot))
        keep_address(survey, spot, MAY_HOLD_ADDRESS, name_word(survey, address));
}

static void search_section(struct search *search, const struct symbol **symbols, unsigned count)
{
    const Elf32_Shdr *header = &search->section->header;
    bool has_words = section_is_loaded(search->section) && header->sh_type != SHT_NOTE;
    g_autofree uint8_t *owners = search->owners = has_words ? g_malloc0(header->sh_size) : nullptr;
    claim_by_symbols(search, symbols, count);
    if (!has_words)
        return;
    // Thread-local variables are all a compiler's, and their symbols hold no addresses.
    if (header->sh_flags & SHF_TLS)
        set_owner(search, header->sh_addr, header->sh_size, OWNER_FILE);
    claim_known(search);
    for (uint32_t offset = -header->sh_addr % 4; offset + 4 <= header->sh_size; offset += 4)
        if (owners[offset] != OWNER_KNOWN && owners[offset + 2] != OWNER_KNOWN)
            examine(search, header->sh_addr + offset, owners[offset]);
}

void find_bare_words(struct survey *survey)
{
    const struct image *image = survey->image;
    g_autoptr(GPtrArray) symbols = g_ptr_array_new();
    g_autoptr(GArray) starts = span_starts(survey);
    unsigned named_sizes = survey->differences->len;
    for (uint32_t i = 1; i < image->symbols->len; i++) {
        struct symbol *symbol = image_symbol(image, i);
        const struct code *code = survey_code(survey, symbol->section);
        if (!extent_of(survey, symbol->section) || symbol->type == STT_TLS ||
            symbol->type == STT_SECTION || is_mapping_symbol(symbol) ||
            (symbol->size == 0 && code_spans(code, symbol->value) && is_temporary(symbol) &&
             *marks_at(code, symbol->value) & (MARK_START | MARK_INSIDE | MARK_PADDING)))
            continue;
        g_ptr_array_add(symbols, symbol);
    }
    g_ptr_array_sort(symbols, by_value);
    g_ptr_array_add(symbols, nullptr);
    const struct symbol **next = (const struct symbol **)symbols->pdata;
    for (uint32_t i = 1; i < image->section_count; i++) {
        struct search search = {survey, &image->sections[i], i, nullptr, starts, named_sizes};
        unsigned count = 0;
        while (next[count] && next[count]->section == i)
            count++;
        if (extent_of(survey, i))
            search_section(&search, next, count);
        next += count;
    }
}
