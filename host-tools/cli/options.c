#include "cli/options.h"

#include <errno.h>
#include <glib.h>
#include <stdio.h>

void usage_error(const struct command_line *line, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    fprintf(stderr, "halfword %s: ", line->argv[0]);
    vfprintf(stderr, format, arguments);
    fprintf(stderr, "\nTry `halfword %s --help`.\n", line->argv[0]);
    va_end(arguments);
    exit(EXIT_USAGE);
}

int next_option(struct command_line *line)
{
    char short_options[32];
    snprintf(short_options, sizeof short_options, ":h%s",
             line->short_options ? line->short_options : "");
    for (;;) {
        int option = getopt_long(line->argc, line->argv, short_options, line->options, nullptr);
        const char *typed = line->argv[optind - 1];
        switch (option) {
        case 'h':
            fputs(line->help, stdout);
            exit(finish_output(EXIT_DONE));
        case ':':
            usage_error(line, "%s needs a value", typed);
        case '?':
            if (optopt > 0 && optopt < OPTION_ON && !g_str_has_prefix(typed, "--"))
                usage_error(line, "there is no option -%c", optopt);
            usage_error(line, "there is no option %s", typed);
        case OPTION_ON:
            line->on = optarg;
            break;
        case OPTION_BAUD:
            line->baud = option_number(line, "--baud", 1000);
            break;
        default:
            return option;
        }
    }
}

int option_choice(const struct command_line *line, const char *option, const char *const *choices)
{
    for (int i = 0; choices[i]; i++)
        if (strcmp(optarg, choices[i]) == 0)
            return i;
    usage_error(line, "%s takes %s, not '%s'", option, g_strjoinv(" or ", (char **)choices),
                optarg);
}

uint32_t option_number(const struct command_line *line, const char *option, uint64_t thousand)
{
    char *unit;
    bool is_hex = g_ascii_strncasecmp(optarg, "0x", 2) == 0;
    uint64_t value = g_ascii_strtoull(optarg, &unit, is_hex ? 16 : 10);
    uint64_t scale = *unit == '\0'                        ? 1
                     : g_ascii_strcasecmp(unit, "k") == 0 ? thousand
                     : g_ascii_strcasecmp(unit, "m") == 0 ? thousand * thousand
                                                          : 0;
    if (!g_ascii_isdigit(*optarg) || value == 0 || scale == 0 || value > UINT32_MAX / scale)
        usage_error(line, "%s takes a positive number such as 921600, 0x4000 or 64K, not '%s'",
                    option, optarg);
    return (uint32_t)(value * scale);
}

int report_error(const struct error *error)
{
    fprintf(stderr, "halfword: %s\n", error->message);
    return EXIT_FAILED;
}

int finish_output(int status)
{
    if (fflush(stdout) == 0 && !ferror(stdout))
        return status;
    fprintf(stderr, "halfword: standard output: %s\n", strerror(errno));
    return EXIT_FAILED;
}
