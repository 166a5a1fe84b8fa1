// Cuts a section's marked bytes into functions and items.
#include "elf/lift.h"
#include "elf/trace.h"
#include "rvc/usage.h"

struct cutter {
    const struct survey *survey;
    const struct code *code;
    struct program *program;
    struct area *area;
    struct function *function;
    struct error *error;
};

static void start_function(struct cutter *cutter, uint32_t address)
{
    uint32_t marks = *marks_at(cutter->code, address);
    struct function *last = cutter->function;
    bool ends_padded = last && last->last && last->last->kind == ITEM_PADDING;
    if (ends_padded || (last && marks & (MARK_ENTERED | MARK_GLUED)))
        last->flags |= FUNCTION_JOINED;
    cutter->function = program_alloc(cutter->program, sizeof *cutter->function);
    *cutter->function = (struct function){
        .area = cutter->area,
        .origin = address,
        .flags = (marks & MARK_SIZED ? 0 : FUNCTION_OPAQUE) |
                 (!last || marks & MARK_LABEL ? FUNCTION_FENCE : 0),
    };
    if (alignment_at(cutter->code, address) == ALIGN_FIXED)
        cutter->function->flags |= FUNCTION_OPAQUE | FUNCTION_FENCE;
    g_ptr_array_add(cutter->area->functions, cutter->function);
}

static struct item *add_item(struct cutter *cutter, enum item_kind kind, uint32_t address,
                             uint32_t size, uint32_t word)
{
    struct function *function = cutter->function;
    g_assert(function); // a section starts with one
    struct item *item = &cutter->area->items[cutter->area->item_count++];
    uint32_t marks = *marks_at(cutter->code, address);
    *item = (struct item){
        .prev = function->last,
        .function = function,
        .word = word,
        .origin = address,
        .address = address,
        .kind = kind,
        .flags = (marks & MARK_TAKEN ? ITEM_TAKEN : 0) | (marks & MARK_GLOBAL ? ITEM_NAMED : 0),
    };
    // Compilers put no names of their own inside a function.
    if (kind != ITEM_INSTRUCTION || marks & MARK_FROZEN || (function->last && marks & ANY_NAME))
        function->flags |= FUNCTION_OPAQUE;
    *(function->last ? &function->last->next : &function->first) = item;
    function->last = item;
    function->old_size += size;
    return item;
}

static struct alignment alignment_for(const struct cutter *cutter, uint32_t address,
                                      uint32_t old_size)
{
    const struct code *code = cutter->code;
    unsigned log = alignment_at(code, address);
    struct alignment align = {.skew = address, .old_size = old_size, .log = log};
    if (log == ALIGN_FIXED)
        return align;
    align.skew %= 1U << log;
    if (is_shifted(code, address))
        align.skew = old_size > 0 ? 0 : align.skew % 4;
    if (cutter->survey->expanding && *marks_at(code, address) & MARK_START) {
        align.log = MAX(log, 2);
        align.skew &= ~3U;
    }
    return align;
}

static void add_padding(struct cutter *cutter, uint32_t start, uint32_t end)
{
    const struct code *code = cutter->code;
    bool runs = *marks_at(code, start) & (MARK_ENTERED | MARK_JUMPED);
    uint32_t nops = runs ? (end - start + 2) / 4 : NEVER_RUNS;
    if (end > start)
        nops = code->section->data[end - 1 - code->start] == 0 && end - start > 1 &&
                       code->section->data[end - 2 - code->start] == 0 &&
                       (end - start < 4 || code->section->data[end - 4 - code->start] == 0)
                   ? NEVER_RUNS
                   : MIN(nops, NEVER_RUNS - 1);
    struct item *item = add_item(cutter, ITEM_PADDING, start, end - start, nops);
    item->align = program_alloc(cutter->program, sizeof *item->align);
    *item->align = alignment_for(cutter, end, end - start);
    if (item->align->log == ALIGN_FIXED)
        cutter->function->flags |= FUNCTION_FENCE;
}

static bool is_call_pair(const struct cutter *cutter, uint32_t address, uint32_t word)
{
    const struct code *code = cutter->code;
    if (rv_opcode(word) != RV_AUIPC)
        return false;
    uint32_t position = link_position(cutter->survey, code, address);
    if (position != UINT32_MAX)
        return cutter->survey->links[code->index][position].kind == LINK_CALL;
    return *marks_at(code, address) & MARK_PAIRED &&
           rv_opcode(section_word(code->section, address + 4)) == RV_JALR;
}

// Returns its size, or 0 after an error.
static uint32_t add_instruction(struct cutter *cutter, uint32_t address)
{
    const struct code *code = cutter->code;
    struct decoded own = decode(cutter->survey, code, address);
    uint32_t marks = *marks_at(code, address);
    if (is_call_pair(cutter, address, own.word)) {
        own = (struct decoded){
            rv_encode(RV_JAL, 0, 0, rv_rd(section_word(code->section, address + 4)), 0, 0), 8};
        uint32_t second = *marks_at(code, address + 4);
        marks |= second & (MARK_JUMPED | MARK_TAKEN | MARK_FROZEN) ? MARK_FROZEN : 0;
    }
    struct item *item = add_item(cutter, ITEM_INSTRUCTION, address, own.size, own.word);
    item->old_size = item->size = own.size;
    bool must_grow = cutter->survey->expanding && own.size == 2;
    if (must_grow && (!rv_is_wide(own.word) || marks & MARK_KEPT)) {
        error_set(cutter->error, "%s at 0x%x: %s", code->section->name, address,
                  marks & MARK_KEPT ? "--keep names code that holds 16-bit instructions"
                                    : "this 16-bit instruction is not part of the C extension, so "
                                      "it cannot be expanded; build without Zcb, Zcmp and Zcmt");
        return 0;
    }
    // Expanding pins no more than it must; the distances that matter are checked afterwards.
    bool is_pinned =
        cutter->survey->expanding && own.size < 8 ? marks & MARK_KEPT : marks & MARK_FROZEN;
    if (is_pinned || !rv_is_wide(own.word)) {
        item->flags |= ITEM_PINNED;
        cutter->function->flags |= FUNCTION_OPAQUE;
    }
    if (sets_trap_vector(own.word))
        cutter->function->flags |= FUNCTION_OPAQUE;
    if (marks & MARK_HANDLER || own.word == RV_MRET || own.word == RV_SRET)
        cutter->function->flags |= FUNCTION_HANDLER;
    return own.size;
}

static uint32_t padding_end(const struct code *code, uint32_t address)
{
    if (!(*marks_at(code, address) & MARK_PADDING))
        return address;
    do
        address++;
    while (*marks_at(code, address) & MARK_PADDING && !alignment_at(code, address));
    return address;
}

// Padding between two functions of an executable belongs to the second, and moves with it.
static bool is_function_alignment(const struct cutter *cutter, uint32_t start, uint32_t end)
{
    const struct code *code = cutter->code;
    uint32_t used = MARK_ENTERED | MARK_GLUED | MARK_FROZEN;
    if (end > start)
        used |= MARK_JUMPED | MARK_TAKEN | MARK_LABEL | MARK_GLOBAL | MARK_INTERIOR;
    return cutter->survey->image->executable && *marks_at(code, end) & MARK_START &&
           starts_function(code, end) && alignment_at(code, end) != ALIGN_FIXED &&
           !(*marks_at(code, start) & (end > start ? used : MARK_ENTERED | MARK_GLUED));
}

// Deals with padding and the start of a function, and returns the address of the item after them.
static uint32_t prepare(struct cutter *cutter, uint32_t address)
{
    const struct code *code = cutter->code;
    if (*marks_at(code, address) & MARK_INTERIOR && is_all_instructions(code) && !code->alignments)
        return address;
    const struct item *last = cutter->function ? cutter->function->last : nullptr;
    bool after_data = last && last->kind == ITEM_DATA;
    bool pads = *marks_at(code, address) & MARK_PADDING || (last && alignment_at(code, address)) ||
                (after_data && cutter->survey->expanding && *marks_at(code, address) & MARK_START);
    while (pads) {
        uint32_t end = padding_end(code, address);
        if (last && is_function_alignment(cutter, address, end)) {
            start_function(cutter, end);
            cutter->function->align = alignment_for(cutter, end, end - address);
            return end;
        }
        bool is_tail = end == code->end && !(*marks_at(code, address) & MARK_INTERIOR);
        if (starts_function(code, address) || is_tail) {
            start_function(cutter, address);
            cutter->function->flags |= FUNCTION_OPAQUE;
        }
        add_padding(cutter, address, end);
        if (is_tail)
            return end;
        pads = end > address && *marks_at(code, end) & MARK_PADDING;
        address = end;
    }
    if (address == code->end || starts_function(code, address))
        start_function(cutter, address);
    return address;
}

static uint32_t count_room(const struct code *code)
{
    uint32_t count = code->instruction_count + 1, size = code->end - code->start;
    if (is_all_instructions(code) && !code->alignments)
        return count;
    count += 2;
    for (uint32_t i = 0; i < size; i++) {
        constexpr uint32_t kinds = MARK_START | MARK_INSIDE | MARK_PADDING;
        bool begins = i == 0 || (code->marks[i] ^ code->marks[i - 1]) & kinds ||
                      starts_function(code, code->start + i);
        bool is_instruction = code->marks[i] & (MARK_START | MARK_INSIDE);
        count +=
            (begins && !is_instruction ? 2 : 0) + (code->alignments && code->alignments[i] ? 2 : 0);
    }
    return count;
}

bool lift_items(struct lifted *lifted, const struct code *code, struct error *error)
{
    struct area *area = lifted->areas[code->index];
    struct cutter cutter = {&lifted->survey, code, lifted->program, area, nullptr, error};
    area->items = program_alloc(lifted->program, count_room(code) * sizeof *area->items);
    uint32_t address = code->start;
    while ((address = prepare(&cutter, address)) < code->end) {
        uint32_t size = 1;
        if (*marks_at(code, address) & MARK_START) {
            size = add_instruction(&cutter, address);
        } else {
            while (address + size < code->end && !starts_function(code, address + size) &&
                   !(*marks_at(code, address + size) & (MARK_START | MARK_PADDING)))
                size++;
            add_item(&cutter, ITEM_DATA, address, size, size);
        }
        if (size == 0)
            return false;
        address += size;
    }
    add_item(&cutter, ITEM_DATA, code->end, 0, 0);
    cutter.function->flags |= FUNCTION_FENCE;
    return true;
}
