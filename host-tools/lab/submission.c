#include "lab/submission.h"

#include "lab/source_text.h"
#include "lab/wire.h"
#include "toolchain/toolchain.h"

constexpr size_t LONGEST_NAME = 80;
constexpr uint32_t MOST_DATA_AT_TOP = 1024;

// For a file that uses the flags without defining them. It may still define them.
static const char *const test_flags[] = {"--defsym=TEST_SORT=1", "--defsym=TEST_STRCONCAT=2",
                                         "--defsym=TEST_FIB=4",  "--defsym=TEST_BSEARCH=8",
                                         "--defsym=TEST_ALL=15", nullptr};

// A comment that ends in a backslash swallows the next line.
static const char *const preprocessor_flags[] = {"-Wcomment", nullptr};

// Nobody sees their output, and one left in fib would take minutes to make it.
static const char *const printing[] = {"printf", "puts", "putchar", nullptr};

static const char comparator_name[] = "asm_cmp";

static const char preprocessor_error[] =
    "error: .*(#(?!error)|preprocessor|macro names|expression|before token)";

static const struct binary_symbol *own_symbol(const struct binary *binary, const char *name)
{
    const struct binary_symbol *symbol = binary_symbol(binary, name);
    return symbol != nullptr && symbol->address >= binary->code_start ? symbol : nullptr;
}

// The bytes from a variable on. A local label among the code is not one, whatever its name.
static const uint8_t *variable(const struct binary *binary, const char *name, size_t *size)
{
    const struct binary_symbol *symbol = own_symbol(binary, name);
    if (symbol == nullptr || symbol->address >= binary->data_end ||
        (!symbol->is_global && symbol->address < binary->text_end))
        return nullptr;
    *size = binary->data_end - symbol->address;
    return binary->bytes + (symbol->address - binary->start);
}

static void read_name(const struct binary *binary, const char *name, char **value)
{
    size_t size;
    const char *text = (const char *)variable(binary, name, &size);
    if (text == nullptr)
        return;
    g_free(*value);
    *value = g_utf8_make_valid(text, (gssize)strnlen(text, MIN(size, LONGEST_NAME)));
}

// A comparator is only ever passed by address, and any of the five may lack its .global.
static void mark_function(const struct binary *binary, const char *name)
{
    const struct binary_symbol *symbol = own_symbol(binary, name);
    if (symbol != nullptr)
        binary_mark_function(binary, symbol->address);
}

// For the errors whose cause a student cannot see.
static void add_hints(struct error *error)
{
    static const struct {
        const char *pattern, *hint;
    } hints[] = {
        {preprocessor_error,
         "the preprocessor takes a comment such as `#if` for its own; start it with // instead"},
        {"Error: .*`.*[\\x80-\\xff]",
         "that line has a space or a dash that is not ASCII, as pasted text may; type it again"},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(hints); i++) {
        g_autofree char *message = g_strdup(error->message);
        if (g_regex_match_simple(hints[i].pattern, message, G_REGEX_RAW, 0))
            error_set(error, "%s\nhint: %s", message, hints[i].hint);
    }
}

// Data at the top of memory leaves the stack a page without code only if it is small and holds
// none.
static bool suits_the_top(const struct binary *binary)
{
    for (unsigned problem = 0; problem < PROBLEM_COUNT; problem++)
        if (submission_entry(binary, problem) >= binary->data_start)
            return false;
    return binary->end - binary->data_start <= MOST_DATA_AT_TOP &&
           lab_gap_serves(binary->code_end, binary->data_start);
}

// The rule does not depend on what else is being graded, so a student sees what the teacher will.
static const char *withhold_submissions(const char *real_path)
{
    return source_is_submission(real_path)
               ? "is a submission itself; name a part of your own .inc or .h"
               : nullptr;
}

// What GCC takes is built as it stands. If it fails, comments such as `# if n is 0` may be why.
static struct binary *build_despite_comments(struct build build, struct grade *grade,
                                             struct error *error)
{
    struct binary *binary = toolchain_build(&build, error);
    if (binary != nullptr)
        return binary;
    struct source source = *build.sources;
    g_autoptr(GString) warnings = g_string_new("");
    g_autofree char *text = source_with_plain_comments(source.path, warnings);
    if (text == nullptr)
        return nullptr;

    source.text = text;
    build.sources = &source;
    struct error second;
    binary = toolchain_build(&build, &second);
    if (binary != nullptr)
        g_string_append(grade->warnings, warnings->str);
    else if (g_regex_match_simple(preprocessor_error, error->message, G_REGEX_RAW, 0))
        *error = second;
    return binary;
}

struct binary *submission_build(const char *path, const struct firmware *firmware,
                                struct engine *compress_with, struct grade *grade,
                                struct error *error)
{
    struct source source = {.path = path,
                            .language = LANGUAGE_ASSEMBLY_CPP,
                            .flags = preprocessor_flags,
                            .assembler_flags = test_flags};
    struct build build = {.firmware = firmware,
                          .sources = &source,
                          .source_count = 1,
                          .use_rvc = compress_with == nullptr,
                          .sandboxed = true,
                          .allow_missing = true,
                          .compress_with = compress_with,
                          .silenced = printing,
                          .withholds = withhold_submissions,
                          .data_end =
                              firmware->arena_address + lab_memory_size(firmware->arena_size),
                          .accepts_gap = suits_the_top};
    struct binary *binary = build_despite_comments(build, grade, error);
    if (binary == nullptr) {
        add_hints(error);
        return nullptr;
    }

    mark_function(binary, comparator_name);
    for (unsigned problem = 0; problem < PROBLEM_COUNT; problem++)
        mark_function(binary, problem_function(problem));
    read_name(binary, "login_name", &grade->login_name);
    read_name(binary, "puid", &grade->puid);

    g_string_append(grade->warnings, binary->warnings);
    for (unsigned i = 0; i < binary->missing->len; i++)
        g_string_append_printf(grade->warnings, "warning: %s is used, but not defined\n",
                               (char *)binary->missing->pdata[i]);
    if (compress_with != nullptr)
        g_string_append_printf(grade->warnings,
                               "compressed on the target: %u -> %u bytes of code\n",
                               binary->original_text_size, binary->text_size);
    return binary;
}

uint32_t submission_tests(const struct binary *binary, struct grade *grade)
{
    size_t size;
    const uint8_t *bytes = variable(binary, "test", &size);
    if (bytes == nullptr)
        return TEST_ALL;
    uint32_t tests = 0;
    memcpy(&tests, bytes, MIN(size, sizeof tests));
    if (tests != 0 && tests <= TEST_ALL)
        return tests;
    g_string_append_printf(grade->warnings,
                           "warning: `test` is %u, not TEST_ flags, so all problems were run\n",
                           tests);
    return TEST_ALL;
}

static uint32_t address_of(const struct binary *binary, const char *name)
{
    const struct binary_symbol *symbol = own_symbol(binary, name);
    return symbol != nullptr ? symbol->address : 0;
}

uint32_t submission_entry(const struct binary *binary, enum problem problem)
{
    return address_of(binary, problem_function(problem));
}

uint32_t submission_comparator(const struct binary *binary)
{
    return address_of(binary, comparator_name);
}
