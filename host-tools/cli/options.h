// What the subcommands share: getopt_long with our messages, --on and --baud, and exit statuses.
#ifndef CLI_OPTIONS_H
#define CLI_OPTIONS_H

#include "base/error.h"

#include <getopt.h>
#include <stdint.h>

enum exit_status {
    EXIT_DONE,
    EXIT_FAILED, // bad input, or a failed check
    EXIT_USAGE
};

// A command numbers its own long options from OPTION_OWN.
enum {
    OPTION_ON = 256,
    OPTION_BAUD,
    OPTION_OWN
};

// For a command's table of options. Every table starts with HELP_OPTION.
// clang-format off
#define HELP_OPTION {"help", no_argument, nullptr, 'h'}
#define TARGET_OPTIONS {"on", required_argument, nullptr, OPTION_ON}, \
                       {"baud", required_argument, nullptr, OPTION_BAUD}
// clang-format on

// For a command's help, after its own line for --on.
#define TARGET_HELP                                                                  \
    "                      qemu, qemu:virt, tcp:HOST:PORT, a serial port, or auto\n" \
    "  --baud RATE         a faster rate for a serial port; falls back to 115200\n"

struct command_line {
    int argc;
    char **argv;
    const char *help;
    const char *short_options; // getopt's, without h; or null
    const struct option *options;
    const char *on; // holds the default until --on replaces it
    uint32_t baud;
};

// The next of the command's own options, with its value in optarg; or -1, with the operands from
// argv[optind] on. It deals with --help, --on, --baud and wrong options, and may exit.
int next_option(struct command_line *line);

// Says what is wrong and where the help is, and exits with EXIT_USAGE.
[[noreturn, gnu::format(printf, 2, 3)]] void usage_error(const struct command_line *line,
                                                         const char *format, ...);

// The index of optarg in a null-ended list, or a usage error that lists them.
int option_choice(const struct command_line *line, const char *option, const char *const *choices);

// optarg as a positive number, decimal or hex, with an optional K or M; or a usage error.
// `thousand` is what K stands for.
uint32_t option_number(const struct command_line *line, const char *option, uint64_t thousand);

// Prints an error, and returns EXIT_FAILED.
int report_error(const struct error *error);

// Returns `status`, or says that standard output could not be written and returns EXIT_FAILED.
int finish_output(int status);

#endif
