#include "cli/commands.h"
#include "cli/job.h"

static const char help[] =
    "usage: halfword explain [options] IN\n"
    "For a listing, shows each instruction, its result, and why it stays 32-bit.\n"
    "For an ELF file, shows what each function and pass saves, and what keeps its "
    "layout.\n\n" COMPRESS_HELP JOB_HELP "\nexample: halfword explain --profile course input.s\n";

static bool explain_elf(struct job *job, const struct rewrite_input *input, struct error *error)
{
    return rewrite_explain(input, &job->options, job->engine, stdout, error);
}

static bool explain_listing(struct job *job, struct error *)
{
    listing_explain(&job->listing, stdout);
    fflush(stdout);
    listing_summarise(&job->listing, stderr);
    return true;
}

int explain_command(int argc, char **argv)
{
    return job_run(JOB_EXPLAIN, help, argc, argv,
                   (struct job_actions){explain_elf, explain_listing});
}
