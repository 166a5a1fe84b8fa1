#include "cli/commands.h"
#include "cli/options.h"
#include "run/execute.h"

#include <stdio.h>

static const char help[] =
    "usage: halfword run [options] FILE... [-- ARG...]\n"
    "Builds a program, runs it on the chip, and exits with its status. A FILE is .s in the\n"
    "Venus dialect, .S for GNU as, or .c. The program may open files under the current\n"
    "folder, and those that an ARG names.\n\n"
    "  --check             report breaches of the calling convention and uses of unwritten memory\n"
    "  --compress          have the target compress the program first\n"
    "  -D, --define NAME=TEXT\n"
    "                      as if each file began with #define NAME TEXT\n"
    "  --on TARGET         where to run (default qemu, which has 16 KiB of RAM):\n" TARGET_HELP
    "\nexample: halfword run --on qemu:virt main.s -- m0.bin m1.bin input.bin output.bin\n";

struct job {
    struct run_sources sources;
    struct run_options options;
    bool compress;
};

static volatile sig_atomic_t caught_signal;

static void catch_signal(int number)
{
    caught_signal = number;
}

// The first signal stops the program in good order. A second one ends this process at once.
static void catch_signals(void)
{
    struct sigaction action = {.sa_handler = catch_signal, .sa_flags = SA_RESETHAND};
    sigaction(SIGINT, &action, nullptr);
    sigaction(SIGTERM, &action, nullptr);
}

static bool build_and_run(struct device *device, const struct firmware *firmware, struct job *job,
                          int *status, struct error *error)
{
    struct runnable runnable;
    job->sources.compress_with = job->compress ? device_engine(device) : nullptr;
    if (!run_build(&runnable, &job->sources, firmware, error))
        return false;
    fputs(runnable.binary->warnings, stderr);
    if (job->compress)
        fprintf(stderr, "halfword: compressed the code from %u to %u bytes\n", runnable.size_before,
                runnable.size_after);
    bool ran = run_execute(device, firmware, &runnable, &job->options, status, error);
    binary_free(runnable.binary);
    return ran;
}

static int run_job(const struct command_line *line, struct job *job)
{
    struct error error;
    struct firmware firmware;
    int status = EXIT_FAILED;
    struct device *device = device_open(line->on, line->baud, COUNTED, &error);
    bool ran = device && firmware_open(&firmware, device, &error);
    if (ran) {
        catch_signals();
        ran = build_and_run(device, &firmware, job, &status, &error);
        firmware_close(&firmware);
    }
    device_close(device);
    if (caught_signal)
        raise(caught_signal); // so that a shell's loop stops too
    return ran ? status : report_error(&error);
}

int run_command(int argc, char **argv)
{
    enum {
        OPTION_CHECK = OPTION_OWN,
        OPTION_COMPRESS
    };
    static const struct option options[] = {HELP_OPTION,
                                            TARGET_OPTIONS,
                                            {"check", no_argument, nullptr, OPTION_CHECK},
                                            {"compress", no_argument, nullptr, OPTION_COMPRESS},
                                            {"define", required_argument, nullptr, 'D'},
                                            {}};
    struct command_line line = {
        .argv = argv, .help = help, .short_options = "D:", .options = options, .on = "qemu"};
    while (line.argc < argc && !g_str_equal(argv[line.argc], "--"))
        line.argc++;

    struct job job = {.options.stop = &caught_signal};
    g_autoptr(GPtrArray) definitions = g_ptr_array_new_null_terminated(1, nullptr, true);
    for (int option; (option = next_option(&line)) != -1;) {
        job.options.check |= option == OPTION_CHECK;
        job.compress |= option == OPTION_COMPRESS;
        if (option == 'D')
            g_ptr_array_add(definitions, optarg);
    }
    if (optind == line.argc)
        usage_error(&line, "name the program's files");
    if (g_str_equal(line.on, "host"))
        usage_error(&line, "a program needs a RISC-V processor: use --on qemu, or a board");

    argv[line.argc] = nullptr; // in place of the --
    job.sources = (struct run_sources){argv + optind, (char **)definitions->pdata, nullptr};
    job.options.name = argv[optind];
    job.options.arguments = argv + MIN(line.argc + 1, argc);
    return run_job(&line, &job);
}
