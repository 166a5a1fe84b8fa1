#include "elf/rewrite.h"

#include "elf/archive.h"
#include "elf/unit.h"

#include <ar.h>

#define THIN_MAGIC "!<thin>\n"
#define BITCODE_MAGIC "BC\xc0\xde"
#define WRAPPED_BITCODE_MAGIC "\xde\xc0\x17\x0b"

static bool starts_with(const uint8_t *data, size_t size, const char *magic)
{
    return size >= strlen(magic) && memcmp(data, magic, strlen(magic)) == 0;
}

static bool is_bitcode(const uint8_t *data, size_t size)
{
    return starts_with(data, size, BITCODE_MAGIC) || starts_with(data, size, WRAPPED_BITCODE_MAGIC);
}

bool rewrite_recognises(const uint8_t *data, size_t size)
{
    return starts_with(data, size, ELFMAG) || starts_with(data, size, ARMAG) ||
           starts_with(data, size, THIN_MAGIC) || is_bitcode(data, size);
}

static GBytes *rewrite_file(const struct unit_job *job, const uint8_t *data, size_t size,
                            struct error *error)
{
    if (!is_bitcode(data, size))
        return unit_rewrite(job, data, size, error);
    error_set(error, "this is LLVM bitcode for LTO, not machine code; compile with -fno-lto, or "
                     "link with -Wl,--emit-relocs and give the executable");
    return nullptr;
}

static GBytes *rewrite_member(void *context, const char *name, const uint8_t *data, size_t size,
                              struct error *error)
{
    const struct unit_job *job = context;
    if (!starts_with(data, size, ELFMAG) && !is_bitcode(data, size))
        return g_bytes_new(data, size);
    job->report->member = name;
    GBytes *bytes = rewrite_file(job, data, size, error);
    job->report->member = nullptr;
    if (!bytes)
        error_prefix(error, "member %s: ", name);
    return bytes;
}

static bool check_result(const struct unit_job *job, unsigned keep_count, struct error *error)
{
    const struct rewrite_options *options = job->options;
    const struct report *report = job->report;
    for (unsigned i = 0; i < keep_count; i++)
        if (!job->kept[i])
            return fail(error, "--keep %s: there is no such symbol or section", options->keep[i]);
    if (options->max_size && !report->executable)
        return fail(error, "--max-size is about a flash image, so it needs a linked executable");
    if (options->max_size && report->new_image > options->max_size)
        return fail(error, "the flash image would have %lu bytes, %lu over --max-size %lu%s",
                    report->new_image, report->new_image - options->max_size, options->max_size,
                    options->shrink.level == SHRINK_OZ || options->mode & RVC_EXPAND ? ""
                                                                                     : "; try -Oz");
    return true;
}

static GBytes *run(const struct rewrite_input *input, const struct rewrite_options *options,
                   struct engine *engine, struct report *report, struct error *error)
{
    unsigned keep_count = options->keep ? g_strv_length((char **)options->keep) : 0;
    g_autofree bool *kept = g_new0(bool, keep_count);
    struct unit_job job = {options, engine, report, kept};
    g_autoptr(GBytes) bytes = nullptr;
    if (starts_with(input->data, input->size, THIN_MAGIC))
        error_set(error,
                  "this thin archive only names its members; give those, or make it without T");
    else if (starts_with(input->data, input->size, ARMAG))
        bytes = archive_rewrite(input->data, input->size, rewrite_member, &job, error);
    else
        bytes = rewrite_file(&job, input->data, input->size, error);
    if (bytes && check_result(&job, keep_count, error))
        return g_bytes_ref(bytes);
    error_prefix(error, "%s: ", input->name);
    return nullptr;
}

bool rewrite(const struct rewrite_input *input, const struct rewrite_options *options,
             struct engine *engine, struct rewrite_result *result, struct error *error)
{
    struct report report = report_new(false);
    GBytes *bytes = run(input, options, engine, &report, error);
    if (bytes) {
        *result = (struct rewrite_result){.executable = report.executable,
                                          .old_code = report.old_code,
                                          .new_code = report.new_code,
                                          .old_image = report.old_image,
                                          .new_image = report.new_image,
                                          .summary = report_summary(&report, input->name)};
        result->data = g_bytes_unref_to_data(bytes, &result->size);
    }
    report_free(&report);
    return bytes != nullptr;
}

void rewrite_result_free(struct rewrite_result *result)
{
    g_free(result->data);
    g_free(result->summary);
}

bool rewrite_explain(const struct rewrite_input *input, const struct rewrite_options *options,
                     struct engine *engine, FILE *out, struct error *error)
{
    struct report report = report_new(true);
    g_autoptr(GBytes) bytes = run(input, options, engine, &report, error);
    if (bytes)
        report_explain(&report, input->name, out);
    report_free(&report);
    return bytes != nullptr;
}
