// Decides what each symbol of an executable follows. Most lie in their section; the rest are a
// script's, and have only their value and their name to go by.
#include "elf/bare.h"

#define GP_BIAS 0x800
#define ROUND_LOG 8
#define PAGE_SIZE 4096U
#define WINDOW_LOG 24
#define NEAR_TOP 64U
#define LARGEST_RESERVE (1U << 24)

enum use : uint8_t {
    UNUSED,
    USED_BY_JUMPS,
    USED_AS_VALUE,
};

static const char *const size_words[] = {"size",  "length", "len",  "bytes",
                                         "words", "used",   nullptr};
static const char *const code_words[] = {"text", "code",     "rom",  "flash", "image",
                                         "app",  "firmware", "prog", "fw",    nullptr};
static const char *const data_words[] = {"data", "bss", "tls", nullptr};
static const char *const room_words[] = {"free",  "left",   "remain", "avail",
                                         "spare", "unused", nullptr};
static const char *const reserve_words[] = {"stack", "heap", nullptr};

static const char *word_in(const char *name, const char *const *words)
{
    while (*words && !strcasestr(name, *words))
        words++;
    return *words;
}

static bool is_bare(const struct survey *survey, const struct symbol *symbol)
{
    if (symbol->type == STT_FILE || symbol->type == STT_TLS || symbol->type == STT_SECTION)
        return false;
    return symbol->section == SECTION_ABSOLUTE ||
           (extent_of(survey, symbol->section) &&
            !section_spans(&survey->image->sections[symbol->section], symbol->value));
}

// What __heap_size measures is "heap".
static char *subject_of(const char *name)
{
    const char *word = word_in(name, size_words), *at = strcasestr(name, word);
    char *subject = g_strdup_printf("%.*s%s", (int)(at - name), name, at + strlen(word));
    return g_strdelimit(g_strstrip(g_strdelimit(subject, "_", ' ')), " ", '_');
}

// Two symbols that share the size's name and lie that far apart are its ends.
static bool find_named_ends(const struct survey *survey, const struct symbol *size,
                            const GArray *labels, struct difference *span)
{
    g_autofree char *subject = subject_of(size->name);
    g_autoptr(GHashTable) by_value = g_hash_table_new(nullptr, nullptr);
    for (unsigned pass = 0; pass < 2 && *subject; pass++) {
        for (unsigned i = 0; i < labels->len; i++) {
            uint32_t index = g_array_index(labels, uint32_t, i);
            const struct symbol *label = image_symbol(survey->image, index);
            if (!strcasestr(label->name, subject) || word_in(label->name, size_words))
                continue;
            const struct spot *start =
                g_hash_table_lookup(by_value, GUINT_TO_POINTER(label->value - size->value));
            if (pass == 0) {
                g_hash_table_insert(by_value, GUINT_TO_POINTER(label->value),
                                    &survey->homes[index]);
            } else if (start) {
                *span = (struct difference){*start, survey->homes[index], 0};
                return true;
            }
        }
    }
    return false;
}

// Its name is that of the section or of a symbol where the span starts, or says that it is code.
static bool names_span(const struct survey *survey, const char *name, const GArray *labels,
                       struct difference span)
{
    g_autofree char *subject = subject_of(name);
    for (unsigned i = 0; *subject && i < labels->len; i++) {
        const struct symbol *label =
            image_symbol(survey->image, g_array_index(labels, uint32_t, i));
        if (label->value == span.start.address && label->value != 0 &&
            strcasestr(label->name, subject))
            return true;
    }
    const struct extent *first = extent_of(survey, span.start.section);
    const char *section = survey->image->sections[first->section].name;
    section += strspn(section, "._");
    return span.start.anchor == first->start &&
           ((*section && strcasestr(name, section)) ||
            (word_in(name, code_words) && roundness(span.end.address - span.start.address) < 12));
}

static bool measures_data(const struct survey *survey, uint32_t size)
{
    struct spot end;
    struct difference span;
    for (unsigned i = 0; i < survey->extents->len; i++) {
        uint32_t start = extent_number(survey, i)->start;
        if (boundary_at(survey, start + size, &end) && !span_from(survey, start, size, &span))
            return true;
    }
    return false;
}

// A symbol may be a section's last byte or word, the room that is left after a chain, or a
// boundary as seen through another window of the address space.
static void keep_disguised(struct survey *survey, const struct symbol *symbol)
{
    uint32_t value = symbol->value;
    if (value % (1U << WINDOW_LOG) < LEAST_TELLING || roundness(value) >= ROUND_LOG)
        return;
    for (unsigned i = 0; i < 2 * survey->extents->len; i++) {
        const struct extent *extent = extent_number(survey, i / 2);
        bool is_end = i % 2;
        struct spot edge = extent_spot(survey, extent, extent->start + is_end * extent->size);
        bool ends_chain = is_end && (i / 2 + 1 == survey->extents->len || !extent[1].follows);
        bool is_room = ends_chain && (edge.anchor + value) % LEAST_TELLING == 0 &&
                       word_in(symbol->name, room_words);
        bool is_last = is_end && (edge.anchor - value == 1 || edge.anchor - value == 4);
        bool is_alias = value >> WINDOW_LOG && roundness(value - edge.anchor) >= WINDOW_LOG;
        if (spot_moves(survey, edge) && (is_room || is_last || is_alias))
            keep_address(survey, edge, "may be counted from this address", symbol->name);
    }
}

static void find_size(struct survey *survey, uint32_t index, enum use used, const GArray *labels,
                      const GArray *starts)
{
    const struct symbol *symbol = image_symbol(survey->image, index);
    const char *name = symbol->name;
    bool is_size = word_in(name, size_words);
    struct difference span;
    struct spot derived;
    if (prove_copy_distance(survey, symbol->value, &derived)) {
        survey->homes[index] = derived;
        return;
    }
    if (is_size && find_named_ends(survey, symbol, labels, &span)) {
        if (spot_moves(survey, span.start) || spot_moves(survey, span.end))
            survey->homes[index] = size_spot(survey, span);
        return;
    }
    for (unsigned i = 0; is_size && i < starts->len; i++) {
        if (span_from(survey, g_array_index(starts, uint32_t, i), symbol->value, &span) &&
            names_span(survey, name, labels, span)) {
            survey->homes[index] = size_spot(survey, span);
            return;
        }
    }
    if (!used || (is_size && (word_in(name, reserve_words) ||
                              (word_in(name, data_words) && measures_data(survey, symbol->value)))))
        return;
    if (used == USED_AS_VALUE)
        keep_disguised(survey, symbol);
    for (unsigned i = 0; i < starts->len; i++)
        if (span_from(survey, g_array_index(starts, uint32_t, i), symbol->value, &span))
            keep_span(survey, span, "may hold the size of what ends here", name);
}

// Past the end of a chain lie both the ends of memory regions, which are round numbers, and room
// that a script sets aside after the last section, whose size is.
static bool is_reserve(const struct symbol *symbol, const struct extent *last)
{
    uint32_t value = symbol->value;
    unsigned log = 0;
    if (symbol->section == SECTION_ABSOLUTE || value - last->reach > LARGEST_RESERVE)
        return false;
    for (uint32_t alignment = 1; alignment <= 16; alignment *= 2)
        log = MAX(log, roundness(value - ((last->reach + alignment - 1) & -alignment)));
    if (roundness(value) >= ROUND_LOG || -value % PAGE_SIZE <= NEAR_TOP)
        return log >= ROUND_LOG && log > roundness(value);
    return true;
}

static bool same_chain(const struct extent *first, const struct extent *last)
{
    while (first && last > first && last->follows)
        last--;
    return first == last;
}

static void find_address_past(struct survey *survey, uint32_t index, bool used)
{
    const struct symbol *symbol = image_symbol(survey->image, index);
    struct extent *last = extent_before(survey, symbol->value);
    if (!last)
        return;
    if (is_reserve(symbol, last) && same_chain(extent_of(survey, symbol->section), last)) {
        survey->homes[index] = extent_spot(survey, last, symbol->value);
        survey->homes[index].anchor = last->start + last->size;
        last->grain = MAX(last->grain, 4);
        last->log = MAX(last->log, 4);
    } else if (used && symbol->value >= LOW_ADDRESS) {
        g_array_append_val(survey->limits, index);
    }
}

static void find_address(struct survey *survey, uint32_t index, bool used)
{
    const struct symbol *symbol = image_symbol(survey->image, index);
    uint32_t value = symbol->value;
    struct spot spot;
    bool is_landmark = landmark_at(survey, value, &spot);
    struct extent *extent =
        is_landmark ? extent_of(survey, spot.section) : extent_at(survey, value);
    if (!extent) {
        find_address_past(survey, index, used);
        return;
    }
    bool is_proof = is_landmark && (value >= LOW_ADDRESS || extent->is_load || !used ||
                                    symbol->section != SECTION_ABSOLUTE);
    if (is_proof) {
        survey->homes[index] = spot;
        if (spot.address != spot.anchor) {
            extent->grain = MAX(extent->grain, MIN(roundness(value), 4));
            extent->log = MAX(extent->log, extent->grain);
        }
    } else if (used && (is_landmark || value >= LOW_ADDRESS)) {
        spot = extent_spot(survey, extent, value);
        keep_address(survey, spot, "may hold this address", symbol->name);
        // Within code that is copied, the place where that runs has to stay too.
        uint32_t running = survey->image->sections[extent->section].header.sh_addr;
        if (extent->is_load && extent->has_code)
            keep_address(survey, spot_at(extent->section, running + value - extent->start),
                         "may hold this address", symbol->name);
    }
}

// It is set to reach the small data, which lies just below.
static struct spot home_of_gp(const struct survey *survey, const struct symbol *symbol)
{
    const struct extent *extent = extent_of(survey, symbol->section);
    uint32_t base = symbol->value - GP_BIAS;
    if (!extent || !section_spans(&survey->image->sections[symbol->section], base)) {
        const struct extent *below = extent_before(survey, symbol->value);
        if (below && !below->is_load && symbol->value - GP_BIAS <= below->reach + GP_BIAS)
            extent = below;
    }
    if (!extent)
        return spot_at(SECTION_ABSOLUTE, symbol->value);
    return (struct spot){extent->section, CLAMP(base, extent->start, extent->start + extent->size),
                         symbol->value};
}

static enum use *find_used(const struct survey *survey)
{
    const struct image *image = survey->image;
    enum use *used = g_new0(enum use, image->symbols->len);
    for (uint32_t i = 1; i < image->section_count; i++) {
        const struct section *section = &image->sections[i];
        for (uint32_t j = 0; section->header.sh_flags & SHF_ALLOC && j < section->relocation_count;
             j++) {
            const struct relocation *own = &section->relocations[j];
            bool jumps = (own->type >= R_RISCV_BRANCH && own->type <= R_RISCV_CALL_PLT) ||
                         own->type == R_RISCV_RVC_JUMP;
            used[own->symbol] = MAX(used[own->symbol], jumps ? USED_BY_JUMPS : USED_AS_VALUE);
        }
    }
    return used;
}

void find_homes(struct survey *survey)
{
    const struct image *image = survey->image;
    g_autofree enum use *used = find_used(survey);
    g_autoptr(GArray) labels = g_array_new(false, false, sizeof(uint32_t));
    g_autoptr(GArray) starts = span_starts(survey);
    survey->homes = program_alloc(survey->program, image->symbols->len * sizeof(struct spot));
    for (uint32_t i = 0; i < image->symbols->len; i++) {
        const struct symbol *symbol = image_symbol(image, i);
        bool bare = is_bare(survey, symbol);
        bool at_home = !bare && symbol->type != STT_TLS && extent_of(survey, symbol->section);
        survey->homes[i] = spot_at(at_home ? symbol->section : SECTION_ABSOLUTE, symbol->value);
        if (symbol->type == STT_NOTYPE && !is_temporary(symbol) && !is_mapping_symbol(symbol))
            g_array_append_val(labels, i);
        // A script's name for the last byte of some code.
        const struct code *code = at_home ? survey->codes[symbol->section] : nullptr;
        if (code && symbol->type == STT_NOTYPE && symbol->bind == STB_GLOBAL &&
            symbol->value + 1 == code->end && code->end % 2 == 0)
            survey->homes[i].anchor = code->end;
        if (symbol->section != SHN_UNDEF && strcmp(symbol->name, "__global_pointer$") == 0)
            survey->gp = survey->homes[i] = home_of_gp(survey, symbol);
        else if (bare && (symbol->value >= LOW_ADDRESS || !word_in(symbol->name, size_words)))
            find_address(survey, i, used[i]);
    }
    for (uint32_t i = 1; i < image->symbols->len; i++) {
        const struct symbol *symbol = image_symbol(image, i);
        if (is_bare(survey, symbol) && symbol->value != 0 &&
            survey->homes[i].section == SECTION_ABSOLUTE)
            find_size(survey, i, used[i], labels, starts);
    }
}
