// Puts a finding into a student's words.
#include "rvc/isa.h"
#include "toolchain/loader.h"

// In a sentence, {f} is the function, {r} the register, {o} the register in `detail`, {a} the
// address, {n} the number, {g} the function and {c} the place in `detail`, and {l} says which libc
// function did it.
// NOLINTBEGIN(bugprone-suspicious-missing-comma): each has a designator
static const char *const sentences[FINDING_KINDS] = {
    [FINDING_NOT_RESTORED] = "{f} changes {r} and returns without restoring it",
    [FINDING_WRONG_SLOT] = "{f} changes {r} and returns without restoring it: this stack slot does "
                           "not hold its old value",
    [FINDING_SWAPPED] = "{f} restores {r} with the value that {o} had: the saves and restores are "
                        "swapped",
    [FINDING_RESTORED_UNWRITTEN] = "{f} restores {r} from a stack slot that it never wrote",
    [FINDING_SP_NOT_RESTORED] = "{f} returns without restoring sp, which is {s} than at its entry",
    [FINDING_CLOBBERED] = "{f} uses {r}{l} after the call at {c}, but a call may change {r}",
    [FINDING_RA_LOST] = "{f} cannot return: the call at {c} changed ra, and it was not saved and "
                        "restored",
    [FINDING_NEVER_SET] = "{f} uses {r}{l} without setting it first",
    [FINDING_SAVED_JUNK] = "{f} uses a value{l} that was saved from a register that a call had "
                           "changed or nothing had set",
    [FINDING_UNWRITTEN_STACK] = "{f} depends on stack memory at {a}{l} that it never wrote",
    [FINDING_BELOW_SP] = "{f} depends on stack memory at {a}{l}, below sp, that it never wrote or "
                         "that a call may have changed",
    [FINDING_UNWRITTEN_HEAP] = "{f} depends on heap memory at {a}{l} that was never written",
    [FINDING_READ_OUTSIDE_BLOCK] = "{f} overruns a heap block or uses a freed one: it reads {a}{l}",
    [FINDING_READ_OUTSIDE_ARRAY] = "{f} overruns its input array: it reads {a}{l}",
    [FINDING_CALLERS_FRAME] = "{f} writes into its caller's frame at {a}{l}, above its own part of "
                              "the stack",
    [FINDING_HEAP_OVERRUN] = "{f} overruns a heap block or uses a freed one: it writes {a}{l}",
    [FINDING_ARRAY_OVERRUN] = "{f} overruns its input array: it writes {a}{l}",
    [FINDING_BAD_FREE] = "{f} frees {a}{l}, which did not come from malloc or is already free",
    [FINDING_MISALIGNED] = "{f} traps{l}: it loads or stores at the misaligned address {a}",
    [FINDING_BAD_LOAD] = "{f} traps{l}: it loads from {a}, which is not its memory",
    [FINDING_BAD_STORE] = "{f} traps{l}: it stores to {a}, which is not its memory",
    [FINDING_WILD_SP] =
        "{f} makes sp (x2) point outside its memory, and traps at the next use of the stack",
    [FINDING_BAD_RETURN] = "{f} traps: it returns to {a}, so ra did not hold the return address",
    [FINDING_BAD_JUMP] = "{f} traps{l}: it jumps to {a}, where there is no code",
    [FINDING_ILLEGAL] = "{f} traps{l} on an illegal instruction",
    [FINDING_ECALL] = "{f} traps{l} on an ecall, which nothing here serves",
    [FINDING_EBREAK] = "{f} traps{l} on an ebreak",
    [FINDING_STACK_OVERFLOW] = "{f} causes a stack overflow{l}: all {n} bytes of stack are used",
    [FINDING_ENDLESS] = "{f} does not return within {n} instructions: it may loop forever",
    [FINDING_WRONG_RESULT] = "{f} gives a wrong result",
    [FINDING_NOT_PERMUTATION] = "{f} leaves an array that is not a permutation of its input",
    [FINDING_INPUT_CHANGED] = "{f} changes its input at {a}, which it may only read",
    [FINDING_NOT_FROM_MALLOC] = "{f} returns {a}, which is not a new heap block from malloc",
    [FINDING_RETURNS_FREED] = "{f} returns {a}, a heap block that it has freed",
    [FINDING_UNTERMINATED] = "{f} does not end its string with a zero byte: the heap memory at {a} "
                             "was never written",
    [FINDING_RUNS_ON] = "{f} runs on into {g}: a ret is missing",
    [FINDING_SP_UNALIGNED] = "{f} makes a call while sp is not aligned to 16 bytes",
    [FINDING_CMP_NEVER_ZERO] = "{f} does not return 0 for equal values",
    [FINDING_CMP_OVERFLOWS] = "{f} gives the wrong sign for values far apart, such as INT_MIN and "
                              "1: a subtraction overflows",
    [FINDING_NO_QSORT] = "{f} never calls qsort",
    [FINDING_NOT_RECURSIVE] = "{f} is not recursive: it never calls or jumps to itself",
};
// NOLINTEND(bugprone-suspicious-missing-comma)

struct scene {
    const struct finding *finding;
    const struct binary *program; // the firmware, for the built-in functions
    const struct binary *firmware;
};

static const struct binary *holder_of(const struct scene *scene, uint32_t address)
{
    const struct binary *program = scene->program;
    return address >= program->start && address <= program->end ? program : scene->firmware;
}

static const char *function_at(const struct scene *scene, uint32_t address, const char *otherwise)
{
    const struct binary *holder = holder_of(scene, address);
    const struct binary_symbol *symbol = binary_function(holder, address);
    return symbol != nullptr ? symbol->name : otherwise;
}

static const char *culprit(const struct scene *scene)
{
    const struct finding *finding = scene->finding;
    const struct binary_symbol *label = binary_symbol_at(scene->program, finding->function);
    if (label != nullptr)
        return label->name;
    uint32_t address = finding->function != 0 ? finding->function : finding->pc;
    return function_at(scene, address, "the program");
}

static void append_place(GString *text, const struct scene *scene, uint32_t address)
{
    g_autofree char *line = binary_line(holder_of(scene, address), address);
    if (line != nullptr)
        g_string_append(text, line);
    else
        g_string_append_printf(text, "0x%08x", address);
}

static void append_field(GString *text, const struct scene *scene, char field)
{
    const struct finding *finding = scene->finding;
    bool is_negative = (int32_t)finding->detail < 0;
    switch (field) {
    case 'f':
        g_string_append(text, culprit(scene));
        break;
    case 'g':
        g_string_append(text, function_at(scene, finding->detail, "the next function"));
        break;
    case 'r':
        g_string_append(text, rv_register_name(finding->reg % 32));
        break;
    case 'o':
        g_string_append(text, rv_register_name(finding->detail % 32));
        break;
    case 'a':
        g_string_append_printf(text, "0x%08x", finding->detail);
        break;
    case 'n':
        g_string_append_printf(text, "%u", finding->detail);
        break;
    case 's':
        g_string_append_printf(text, "%u bytes %s",
                               is_negative ? -finding->detail : finding->detail,
                               is_negative ? "lower" : "higher");
        break;
    case 'c':
        append_place(text, scene, finding->detail);
        break;
    default:
        if (finding->library != 0)
            g_string_append_printf(text, " (in %s)", function_at(scene, finding->library, "libc"));
    }
}

// An illegal instruction often has a plainer cause.
static bool append_illegal(GString *text, const struct scene *scene)
{
    const struct binary *program = scene->program;
    uint32_t address = scene->finding->detail;
    const struct binary_symbol *label = binary_symbol_at(program, address);
    if (label != nullptr &&
        g_ptr_array_find_with_equal_func(program->missing, label->name, g_str_equal, nullptr))
        g_string_append_printf(text, "%s needs %s, which is not defined", culprit(scene),
                               label->name);
    else if (address == program->text_end)
        g_string_append_printf(text, "%s runs past the end of the code: a ret is missing",
                               culprit(scene));
    else
        return false;
    return true;
}

static const char *pattern_of(const struct scene *scene)
{
    const struct finding *finding = scene->finding;
    if (finding->kind == FINDING_BAD_JUMP &&
        strcmp(function_at(scene, finding->library, ""), "qsort") == 0)
        return "{f} traps{l}: the comparator that it passes in a3 is {a}, where there is no code";
    return sentences[finding->kind];
}

char *finding_sentence(const struct finding *finding, const struct binary *binary,
                       const struct firmware *firmware)
{
    struct scene scene = {finding, binary != nullptr ? binary : firmware->binary, firmware->binary};
    GString *text = g_string_new("");
    uint32_t place = finding->pc != 0 ? finding->pc : finding->function;
    if (place != 0) {
        append_place(text, &scene, place == scene.program->text_end ? place - 2 : place);
        g_string_append(text, ": ");
    }
    if (finding->kind >= FINDING_KINDS) {
        g_string_append(text, "the firmware's memory is damaged");
    } else if (finding->kind != FINDING_ILLEGAL || !append_illegal(text, &scene)) {
        for (const char *next = pattern_of(&scene); *next != '\0'; next++) {
            if (*next == '{') {
                append_field(text, &scene, next[1]);
                next += 2;
            } else {
                g_string_append_c(text, *next);
            }
        }
    }
    return g_string_free(text, false);
}

bool finding_is_same(const struct finding *a, const struct finding *b)
{
    if (a->kind <= FINDING_RESTORED_UNWRITTEN && b->kind <= FINDING_RESTORED_UNWRITTEN)
        return a->function == b->function && a->reg == b->reg;
    // It is what is left of another finding, when the checker has too much to remember.
    if (b->kind == FINDING_SAVED_JUNK && a->kind >= FINDING_CLOBBERED &&
        a->kind <= FINDING_READ_OUTSIDE_ARRAY)
        return true;
    if (a->kind != b->kind || a->function != b->function)
        return false;
    // Where these are met is a matter of chance.
    bool is_of_whole_function = a->kind == FINDING_SP_UNALIGNED || a->kind == FINDING_ENDLESS ||
                                a->kind == FINDING_STACK_OVERFLOW || a->pc == 0 || b->pc == 0;
    return is_of_whole_function || (a->pc == b->pc && a->reg == b->reg);
}
