// Finds the sections that hold code, and marks what their symbols say about them.
#include "debug/debug.h"
#include "elf/survey.h"

#define KEPT "--keep names it"

bool is_mapping_symbol(const struct symbol *symbol)
{
    const char *name = symbol->name;
    return name[0] == '$' && (name[1] == 'x' || name[1] == 'd') &&
           (name[2] == '\0' || name[2] == '.' || (name[2] == 'r' && name[3] == 'v'));
}

// The labels that GCC puts on strings and other constants.
static bool labels_constant(const char *name)
{
    return (strncmp(name, ".LC", 3) == 0 && g_ascii_isdigit(name[3])) ||
           strncmp(name, ".LANCHOR", 8) == 0;
}

static bool relocates_instruction(uint32_t type)
{
    return (type >= R_RISCV_BRANCH && type <= R_RISCV_TPREL_ADD) ||
           (type >= R_RISCV_RVC_BRANCH && type <= R_RISCV_TPREL_S);
}

static void add_code(struct survey *survey, uint32_t index)
{
    const struct section *section = &survey->image->sections[index];
    const Elf32_Shdr *header = &section->header;
    if (survey->codes[index] || header->sh_type != SHT_PROGBITS || header->sh_size == 0 ||
        debug_owns(survey->image, section) || header->sh_flags & SHF_COMPRESSED ||
        (survey->image->executable && !(header->sh_flags & SHF_ALLOC)))
        return;
    struct code *code = survey->codes[index] = program_alloc(survey->program, sizeof *code);
    *code = (struct code){
        .section = section,
        .index = index,
        .first_reserve = UINT32_MAX,
        .start = header->sh_addr,
        .end = header->sh_addr + header->sh_size,
        .marks = program_alloc(survey->program, ((size_t)header->sh_size + 1) * sizeof(uint32_t)),
        // Without C, code is aligned to 4 bytes even if it does not ask to be.
        .log = roundness(MAX(header->sh_addralign, survey->has_rvc ? 1 : 4)),
    };
    for (uint32_t i = 0; i < section->relocation_count && !survey->image->executable; i++) {
        uint32_t type = section->relocations[i].type;
        code->relaxable |= type == R_RISCV_RELAX || type == R_RISCV_ALIGN;
        if (type == R_RISCV_ALIGN)
            code->first_reserve = MIN(code->first_reserve, section->relocations[i].address);
    }
}

// Aliases are common, so a range that already has the mark at both ends is passed over.
static void paint(struct code *code, uint32_t start, uint32_t size, uint32_t mark)
{
    uint32_t *marks = marks_at(code, start);
    size = MIN(size, code->end - start);
    if (size == 0 || (marks[0] & marks[size / 2] & marks[size - 1] & mark))
        return;
    for (uint32_t i = 0; i < size; i++)
        marks[i] |= mark;
}

static void mark_symbol(struct survey *survey, struct code *code, const struct symbol *symbol)
{
    uint32_t *marks = marks_at(code, symbol->value);
    if (symbol->bind != STB_LOCAL)
        *marks |= MARK_GLOBAL;
    if (symbol->type == STT_FUNC || symbol->type == STT_GNU_IFUNC) {
        *marks |= MARK_FUNCTION;
        flow_enter(survey, spot_at(code->index, symbol->value));
        if (symbol->size > 0 && symbol->value < code->end) {
            *marks |= MARK_SIZED;
            paint(code, symbol->value + 1, symbol->size - 1, MARK_INTERIOR);
        }
    } else if (symbol->type == STT_OBJECT) {
        paint(code, symbol->value, MAX(symbol->size, 1), MARK_DATA);
    } else if (is_mapping_symbol(symbol)) {
        *marks |= MARK_MAPPING | (symbol->name[1] == 'x' ? MARK_MAPPED_CODE : MARK_MAPPED_DATA);
    } else if (symbol->type == STT_NOTYPE && !is_temporary(symbol)) {
        *marks |= MARK_LABEL;
    } else if (labels_constant(symbol->name)) {
        paint(code, symbol->value, 1, MARK_DATA);
    }
}

static void mark_symbols(struct survey *survey)
{
    const struct symbol *last = nullptr; // mapping symbol
    for (uint32_t i = 1; i < survey->image->symbols->len; i++) {
        const struct symbol *symbol = image_symbol(survey->image, i);
        struct code *code = survey_code(survey, symbol->section);
        if (!code_spans(code, symbol->value) || symbol->type == STT_TLS)
            continue;
        if (is_mapping_symbol(symbol)) {
            // Data that the very next mapping symbol ends is empty.
            if (last && last->section == symbol->section && last->value == symbol->value)
                *marks_at(code, symbol->value) &= ~MARK_MAPPED_DATA;
            last = symbol;
        }
        mark_symbol(survey, code, symbol);
    }
}

// A linker leaves the last mapping symbol of one file standing over the next file's bytes, which
// may have none. So its rule ends at anything more certain, and where another file may begin.
static void spread_mapping(struct code *code, bool linked)
{
    uint32_t ends_code = MARK_DATA | (linked ? MARK_FUNCTION | MARK_GLOBAL : 0);
    for (uint32_t *marks = code->marks, *end = marks_at(code, code->end); marks < end;) {
        if (!(*marks++ & MARK_MAPPING))
            continue;
        // Where a linker has deleted the nops of an alignment, their $x lies on what came next.
        bool is_code = marks[-1] & MARK_MAPPED_CODE &&
                       (!(marks[-1] & MARK_MAPPED_DATA) || marks[-1] & MARK_FUNCTION);
        uint32_t state = is_code ? MARK_MAPPED_CODE : MARK_MAPPED_DATA;
        uint32_t stops = MARK_MAPPING | (state == MARK_MAPPED_CODE ? ends_code : MARK_FUNCTION);
        marks[-1] = (marks[-1] & ~(MARK_MAPPED_CODE | MARK_MAPPED_DATA)) | state;
        for (; marks < end && !(*marks & stops); marks++)
            *marks |= state;
    }
}

void find_code(struct survey *survey)
{
    const struct image *image = survey->image;
    for (uint32_t i = 1; i < image->section_count; i++) {
        const struct section *section = &image->sections[i];
        bool holds_code = section->header.sh_flags & SHF_EXECINSTR;
        uint32_t count = holds_code || debug_owns(image, section) ? 0 : section->relocation_count;
        for (uint32_t j = 0; j < count; j++)
            holds_code |= relocates_instruction(section->relocations[j].type);
        if (holds_code)
            add_code(survey, i);
    }
    for (uint32_t i = 1; i < image->symbols->len; i++) {
        const struct symbol *symbol = image_symbol(image, i);
        if (symbol->type == STT_FUNC && symbol->size > 0 && symbol->section < image->section_count)
            add_code(survey, symbol->section);
    }
    mark_symbols(survey);
    for (unsigned i = 0; i < survey->tables->len; i++) {
        const struct debug_extent *table = &g_array_index(survey->tables, struct debug_extent, i);
        struct code *code = survey_code(survey, table->section);
        if (code_spans(code, table->address))
            paint(code, table->address, table->size, MARK_DATA);
    }
    for (uint32_t i = 1; i < image->section_count; i++)
        if (survey->codes[i])
            spread_mapping(survey->codes[i], image->executable);
}

bool symbol_or_section_named(const struct image *image, const char *name)
{
    for (uint32_t i = 1; i < image->section_count; i++)
        if (strcmp(image->sections[i].name, name) == 0)
            return true;
    for (uint32_t i = 1; i < image->symbols->len; i++)
        if (image_symbol(image, i)->section && strcmp(image_symbol(image, i)->name, name) == 0)
            return true;
    return false;
}

static void keep_range(struct survey *survey, struct code *code, uint32_t start, uint32_t end)
{
    freeze(survey, code, start, end, KEPT);
    paint(code, start, end - start, MARK_KEPT);
    keep_roundness(survey, code, start, code->log);
}

// A symbol with no size reaches to the next function.
static uint32_t symbol_end(const struct code *code, const struct symbol *symbol)
{
    uint32_t end = symbol->value + MIN(MAX(symbol->size, 1), code->end - symbol->value);
    while (symbol->size == 0 && end < code->end && !starts_function(code, end))
        end++;
    return end;
}

void mark_kept(struct survey *survey, const char *const *keep)
{
    const struct image *image = survey->image;
    for (uint32_t i = 1; keep && i < image->section_count; i++) {
        if (!g_strv_contains(keep, image->sections[i].name))
            continue;
        if (survey->codes[i])
            keep_range(survey, survey->codes[i], survey->codes[i]->start, survey->codes[i]->end);
        keep_address(survey, spot_at(i, image->sections[i].header.sh_addr), KEPT, nullptr);
    }
    for (uint32_t i = 1; keep && i < image->symbols->len; i++) {
        const struct symbol *symbol = image_symbol(image, i);
        struct code *code = survey_code(survey, symbol->section);
        if (!g_strv_contains(keep, symbol->name))
            continue;
        if (code_spans(code, symbol->value) && *marks_at(code, symbol->value) & MARK_START)
            keep_range(survey, code, symbol->value, symbol_end(code, symbol));
        else if (image->executable)
            keep_address(survey, survey->homes[i], KEPT, nullptr);
    }
}
