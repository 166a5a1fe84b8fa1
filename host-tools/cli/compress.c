// halfword compress, and expand, which differs only in its mode.
#include "base/memory.h"
#include "cli/commands.h"
#include "cli/job.h"

#define OUTPUT_HELP                                                                          \
    "  -o OUT              the result, replaced whole or not at all; - is standard output\n" \
    "  --to FORMAT         bits, hex or bin (default: as the input)\n"                       \
    "  --max-size BYTES    fail unless the flash image fits; 64K and 0x10000 also do\n"

#define MEMORY_PER_INPUT_BYTE 24 // for a file that is nearly all code

static const char compress_help[] =
    "usage: halfword compress [options] IN -o OUT\n"
    "Compresses a listing, raw code, an ELF object, an archive, or an executable that was\n"
    "linked with -Wl,--emit-relocs.\n\n" OUTPUT_HELP COMPRESS_HELP JOB_HELP
    "\nexample: halfword compress -Oz firmware.elf -o smaller.elf\n";

static const char expand_help[] =
    "usage: halfword expand [options] IN -o OUT\n"
    "Replaces every compressed instruction with its 32-bit form, for a core without C.\n"
    "It takes the same files as compress.\n\n" OUTPUT_HELP JOB_HELP
    "\nexample: halfword expand libvendor.a -o libvendor-rv32im.a\n";

static bool write_elf(struct job *job, const struct rewrite_input *input, struct error *error)
{
    struct rewrite_result result;
    expect_allocations(MIN(MEMORY_PER_INPUT_BYTE * input->size, INPUT_SIZE_LIMIT));
    if (!rewrite(input, &job->options, job->engine, &result, error))
        return false;
    bool done = output_write(job->output_path, result.data, result.size, result.executable, error);
    if (done)
        fputs(result.summary, stderr);
    rewrite_result_free(&result);
    return done;
}

static bool write_listing(struct job *job, struct error *error)
{
    struct listing *listing = &job->listing;
    uint32_t size = listing_new_size(listing);
    if (job->options.max_size && size > job->options.max_size)
        return fail(error, "%s: the result has %u bytes, %lu over --max-size", listing->name, size,
                    size - job->options.max_size);
    if (!listing_write(listing, job->to ? job->to : listing->format, job->output_path, error))
        return false;
    listing_summarise(listing, stderr);
    return true;
}

int compress_command(int argc, char **argv)
{
    return job_run(JOB_COMPRESS, compress_help, argc, argv,
                   (struct job_actions){write_elf, write_listing});
}

int expand_command(int argc, char **argv)
{
    return job_run(JOB_EXPAND, expand_help, argc, argv,
                   (struct job_actions){write_elf, write_listing});
}
