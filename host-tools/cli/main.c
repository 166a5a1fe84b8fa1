#include "cli/commands.h"
#include "cli/options.h"

#include <fcntl.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

static const struct command {
    const char *name;
    int (*run)(int argc, char **argv);
    const char *summary;
} commands[] = {
    {"compress", compress_command, "make a listing, object, archive or executable smaller"},
    {"expand", expand_command, "the reverse, for cores without compressed instructions"},
    {"explain", explain_command, "show what would be compressed, what not, and why"},
    {"run", run_command, "run a Venus, assembly or C program on the chip"},
    {"lab", lab_command, "grade submissions for the assembly lab"},
    {"console", console_command, "talk to the board's text console"},
    {"flash", flash_command, "write the firmware to a HiFive1"},
    {},
};

static void print_help(FILE *out)
{
    fputs("usage: halfword COMMAND [options] ...\n"
          "Turns finished 32-bit RISC-V machine code into compressed (RVC) code.\n\n",
          out);
    for (const struct command *command = commands; command->name; command++)
        fprintf(out, "  %-10s%s\n", command->name, command->summary);
    fputs("\n`halfword COMMAND --help` tells more, and `halfword --version` the version.\n\n"
          "example: halfword compress -Oz firmware.elf -o smaller.elf\n",
          out);
}

static int dispatch(int argc, char **argv)
{
    if (argc < 2) {
        print_help(stderr);
        return EXIT_USAGE;
    }
    bool wants_help =
        !strcmp(argv[1], "--help") || !strcmp(argv[1], "-h") || !strcmp(argv[1], "help");
    const char *name = wants_help && argc > 2 ? argv[2] : argv[1];
    for (const struct command *command = commands; command->name; command++)
        if (strcmp(command->name, name) == 0)
            return wants_help ? command->run(2, (char *[]){argv[2], "--help", nullptr})
                              : command->run(argc - 1, argv + 1);
    if (wants_help) {
        print_help(stdout);
    } else if (strcmp(name, "--version") == 0) {
        puts("halfword " HALFWORD_VERSION);
    } else {
        fprintf(stderr, "halfword: there is no command '%s'\nTry `halfword --help`.\n", name);
        return EXIT_USAGE;
    }
    return EXIT_DONE;
}

// A closed standard stream must stay unusable, or a port that is opened later would stand in for
// it.
static void hold_closed_streams(void)
{
    for (int stream = STDIN_FILENO; stream <= STDERR_FILENO; stream++)
        if (fcntl(stream, F_GETFD) < 0)
            open("/dev/null", stream == STDIN_FILENO ? O_WRONLY : O_RDONLY);
}

int main(int argc, char **argv)
{
    hold_closed_streams();
    return finish_output(dispatch(argc, argv));
}
