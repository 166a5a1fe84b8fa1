#include "cli/job.h"

enum {
    OPTION_PROFILE = OPTION_OWN,
    OPTION_FROM,
    OPTION_TO,
    OPTION_KEEP,
    OPTION_MAX_SIZE,
    OPTION_PASSES
};

static const struct option options[] = {
    HELP_OPTION,
    TARGET_OPTIONS,
    {"output", required_argument, nullptr, 'o'},
    {"profile", required_argument, nullptr, OPTION_PROFILE},
    {"from", required_argument, nullptr, OPTION_FROM},
    {"to", required_argument, nullptr, OPTION_TO},
    {"keep", required_argument, nullptr, OPTION_KEEP},
    {"max-size", required_argument, nullptr, OPTION_MAX_SIZE},
    {"passes", required_argument, nullptr, OPTION_PASSES},
    {},
};

static enum listing_format option_format(const struct command_line *line, const char *option)
{
    return FORMAT_BITS +
           option_choice(line, option, (const char *[]){"bits", "hex", "bin", nullptr});
}

static void take_option(struct job *job, const struct command_line *line, int option,
                        GPtrArray *keep)
{
    struct error error;
    switch (option) {
    case 'o':
        job->output_path = optarg;
        break;
    case 'O':
        job->options.shrink.level =
            SHRINK_OS + option_choice(line, "-O", (const char *[]){"s", "z", nullptr});
        break;
    case OPTION_PROFILE:
        job->options.mode = RVC_FULL + option_choice(line, "--profile",
                                                     (const char *[]){"full", "course", nullptr});
        break;
    case OPTION_FROM:
        job->from = option_format(line, "--from");
        break;
    case OPTION_TO:
        job->to = option_format(line, "--to");
        break;
    case OPTION_KEEP:
        g_ptr_array_add(keep, optarg);
        break;
    case OPTION_MAX_SIZE:
        job->options.max_size = option_number(line, "--max-size", 1024);
        break;
    default:
        if (!shrink_select(&job->options.shrink, optarg, &error))
            usage_error(line, "%s", error.message);
    }
}

static void parse(struct job *job, enum job_kind kind, struct command_line *line, GPtrArray *keep)
{
    for (int option; (option = next_option(line)) != -1;)
        take_option(job, line, option, keep);
    job->options.keep = (const char *const *)keep->pdata;
    if (line->argc - optind != 1)
        usage_error(line, "name one input file, or - for standard input");
    if (kind != JOB_EXPLAIN && !job->output_path)
        usage_error(line, "name the output with -o; - is standard output");
    if (kind == JOB_EXPLAIN && (job->output_path || job->to || job->options.max_size))
        usage_error(line, "it writes only its report: drop -o, --to and --max-size");
    if (kind == JOB_EXPAND &&
        (job->options.shrink.level != SHRINK_NONE || job->options.mode != RVC_FULL))
        usage_error(line, "--profile, -Os, -Oz and --passes are for compress");
    if (kind == JOB_EXPAND)
        job->options.mode = RVC_EXPAND;
}

static bool check_elf_options(const struct job *job, struct error *error)
{
    return (!job->from && !job->to) ||
           fail(error, "%s: this is an ELF file or archive, and --from and --to are for listings",
                job->input.name);
}

static bool read_listing(struct job *job, struct error *error)
{
    if (!listing_read(&job->listing, &job->input, job->from, error))
        return false;
    bool keeps = job->options.keep && job->options.keep[0];
    return (job->options.shrink.level == SHRINK_NONE && !keeps) ||
           fail(error, "%s: this is a listing, and %s the symbols of an ELF file", job->input.name,
                keeps ? "--keep needs" : "-Os, -Oz and --passes need");
}

static bool perform(struct job *job, const struct command_line *line, struct job_actions actions,
                    struct error *error)
{
    bool is_elf = rewrite_recognises(job->input.data, job->input.size);
    if (!(is_elf ? check_elf_options(job, error) : read_listing(job, error)))
        return false;
    struct device *device = nullptr;
    if (strcmp(line->on, "host") != 0 &&
        !(device = device_open(line->on, line->baud, UNCOUNTED, error)))
        return false;
    job->engine = device ? device_engine(device) : host_engine();
    struct rewrite_input input = {job->input.name, job->input.data, job->input.size};
    bool done = is_elf ? actions.on_elf(job, &input, error)
                       : listing_translate(&job->listing, job->options.mode, job->engine, error) &&
                             actions.on_listing(job, error);
    device_close(device);
    return done;
}

int job_run(enum job_kind kind, const char *help, int argc, char **argv, struct job_actions actions)
{
    struct command_line line = {.argc = argc,
                                .argv = argv,
                                .help = help,
                                .short_options = "o:O:",
                                .options = options,
                                .on = "host"};
    struct job job = {};
    g_autoptr(GPtrArray) keep = g_ptr_array_new_null_terminated(0, nullptr, true);
    parse(&job, kind, &line, keep);
    struct error error;
    bool done =
        input_open(&job.input, argv[optind], &error) && perform(&job, &line, actions, &error);
    listing_free(&job.listing);
    input_close(&job.input);
    return done ? EXIT_DONE : report_error(&error);
}
