// A plain terminal on the board's UART.
#include "cli/commands.h"
#include "cli/options.h"
#include "device/wire.h"

#include <glib.h>
#include <poll.h>
#include <stdio.h>
#include <termios.h>
#include <unistd.h>

static const char help[] =
    "usage: halfword console [--on TARGET]\n"
    "Connects this terminal to the board's text console. Ctrl-] leaves it.\n"
    "From a pipe, it sends each listing in turn, and ends when the board has answered.\n\n"
    "  --on TARGET         qemu (the default), qemu:virt, tcp:HOST:PORT, a serial port, or auto\n"
    "\nexample: printf '00150513\\nend\\n' | halfword console\n";

constexpr char LEAVE_KEY = 0x1d;
constexpr char END_OF_LISTING = 0x04;

// In milliseconds, while piped input waits or has ended: at a prompt, and when there is none.
constexpr int SETTLED = 300;
constexpr int PATIENCE = 10'000;

struct console {
    struct wire wire;
    bool is_interactive;
    bool input_ended, awaits_prompt, heard, was_prompted;
    char typed[256];
    size_t typed_size;
    char last_shown[3];
};

static struct termios saved_terminal;

static void restore_terminal(void)
{
    tcsetattr(STDIN_FILENO, TCSANOW, &saved_terminal);
}

static void restore_and_end(int number)
{
    restore_terminal();
    signal(number, SIG_DFL);
    raise(number);
}

static void take_terminal(void)
{
    struct termios raw = saved_terminal;
    cfmakeraw(&raw);
    signal(SIGTERM, restore_and_end);
    signal(SIGINT, restore_and_end);
    signal(SIGPIPE, restore_and_end);
    tcsetattr(STDIN_FILENO, TCSANOW, &raw);
}

static bool is_at_prompt(const struct console *console)
{
    return memcmp(console->last_shown, "\n> ", sizeof console->last_shown) == 0;
}

static bool show(struct console *console, struct error *error)
{
    char bytes[4096];
    ssize_t size = wire_read(&console->wire, bytes, sizeof bytes, error);
    for (ssize_t i = 0; i < size; i++) {
        console->heard = true;
        memmove(console->last_shown, console->last_shown + 1, 2);
        console->last_shown[2] = bytes[i];
        console->was_prompted |= is_at_prompt(console);
        if (bytes[i] != '\r' || isatty(STDOUT_FILENO))
            putchar(bytes[i]);
    }
    fflush(stdout);
    return size >= 0;
}

static bool forward(struct console *console, struct error *error)
{
    ssize_t sent = wire_write(&console->wire, console->typed, console->typed_size, error);
    if (sent < 0)
        return false;
    console->typed_size -= (size_t)sent;
    memmove(console->typed, console->typed + sent, console->typed_size);
    return true;
}

// Returns false when the user leaves.
static bool take_keys(struct console *console)
{
    ssize_t size = read(STDIN_FILENO, console->typed, sizeof console->typed);
    console->typed_size = size > 0 ? (size_t)size : 0;
    return size > 0 && !memchr(console->typed, LEAVE_KEY, (size_t)size);
}

// The UART has no flow control, so nothing is sent while the board works and answers.
static void take_piped_line(struct console *console)
{
    char key = '\0';
    while (key != '\n' && key != '\r' && key != END_OF_LISTING &&
           console->typed_size < sizeof console->typed - 1) {
        console->input_ended = read(STDIN_FILENO, &key, 1) != 1;
        if (console->input_ended)
            key = END_OF_LISTING;
        console->typed[console->typed_size++] = key;
    }
    console->typed[console->typed_size] = '\0';
    console->awaits_prompt = key == END_OF_LISTING ||
                             g_regex_match_simple("^\\s*(end|\\.|lab( .*)?)\\s*$", console->typed,
                                                  G_REGEX_CASELESS | G_REGEX_RAW, 0);
}

static bool give_up(const struct console *console, struct error *error)
{
    return fail(error, "%s: %s", console->wire.name,
                console->heard ? "the board gave no prompt; is Halfword on it?" : "no answer");
}

static bool converse(struct console *console, struct error *error)
{
    int64_t prompt_due = g_get_monotonic_time() / 1000 + PATIENCE;
    for (;;) {
        bool is_sending = console->typed_size > 0;
        bool is_reading = !is_sending && !console->awaits_prompt;
        // Until a QEMU has booted, its UART may drop what it is sent.
        bool may_send = console->heard || !console->wire.qemu;
        struct pollfd waits[] = {
            {.fd = console->wire.in, .events = POLLIN},
            {.fd = is_sending && may_send ? console->wire.out : -1, .events = POLLOUT},
            {.fd = is_reading ? STDIN_FILENO : -1, .events = POLLIN}};
        int timeout = console->is_interactive || is_reading ? -1
                      : is_at_prompt(console)               ? SETTLED
                                                            : PATIENCE;
        if (poll(waits, G_N_ELEMENTS(waits), timeout) == 0) {
            if (console->input_ended || !console->was_prompted)
                return is_at_prompt(console) || give_up(console, error);
            console->awaits_prompt = false;
        }
        if ((waits[0].revents && !show(console, error)) ||
            (waits[1].revents && !forward(console, error)))
            return false;
        if (console->is_interactive) {
            if (waits[2].revents && !take_keys(console))
                return true;
        } else if (!console->was_prompted && !console->wire.qemu &&
                   g_get_monotonic_time() / 1000 > prompt_due) {
            return give_up(console, error);
        } else if (waits[2].revents) {
            take_piped_line(console);
        }
    }
}

int console_command(int argc, char **argv)
{
    static const struct option options[] = {
        HELP_OPTION, {"on", required_argument, nullptr, OPTION_ON}, {}};
    struct command_line line = {
        .argc = argc, .argv = argv, .help = help, .options = options, .on = "qemu"};
    if (next_option(&line) != -1 || optind < argc || strcmp(line.on, "host") == 0)
        usage_error(&line, "it takes only --on, with a board or an emulator");
    struct console console = {.is_interactive = tcgetattr(STDIN_FILENO, &saved_terminal) == 0};
    struct error error;
    if (!wire_open(&console.wire, line.on, COUNTED, &error))
        return report_error(&error);
    // A board that is already running has no banner to show. Enter twice also ends a dead session.
    if (!console.wire.qemu)
        console.typed_size = g_strlcpy(console.typed, "\r\r\r\003", sizeof console.typed);
    if (console.is_interactive) {
        fprintf(stderr, "Connected to %s. Ctrl-] leaves.\n", console.wire.name);
        take_terminal();
    }
    bool done = converse(&console, &error);
    if (console.is_interactive)
        restore_terminal();
    putchar('\n');
    wire_close(&console.wire);
    return done ? EXIT_DONE : report_error(&error);
}
