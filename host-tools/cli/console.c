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
    "From a pipe, it sends all its input and ends when the board has answered.\n\n"
    "  --on TARGET         qemu (the default), qemu:virt, tcp:HOST:PORT, a serial port, or auto\n"
    "\nexample: printf '00150513\\nend\\n' | halfword console\n";

constexpr char LEAVE_KEY = 0x1d;
constexpr char END_OF_LISTING = 0x04;

// In milliseconds, after piped input has ended: at a prompt, and when there is none.
constexpr int SETTLED = 300;
constexpr int PATIENCE = 10'000;

struct console {
    struct wire wire;
    bool is_interactive;
    bool input_ended, heard;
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

static bool show(struct console *console, struct error *error)
{
    char bytes[4096];
    ssize_t size = wire_read(&console->wire, bytes, sizeof bytes, error);
    for (ssize_t i = 0; i < size; i++) {
        console->heard = true;
        memmove(console->last_shown, console->last_shown + 1, 2);
        console->last_shown[2] = bytes[i];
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
    console->input_ended = size <= 0;
    console->typed_size = size > 0 ? (size_t)size : 1;
    if (console->input_ended)
        console->typed[0] = END_OF_LISTING;
    return !console->is_interactive ||
           (size > 0 && !memchr(console->typed, LEAVE_KEY, (size_t)size));
}

static bool converse(struct console *console, struct error *error)
{
    for (;;) {
        bool is_sending = console->typed_size > 0;
        // Until a QEMU has booted, its UART may drop what it is sent.
        bool may_send = console->heard || !console->wire.qemu;
        struct pollfd waits[] = {
            {.fd = console->wire.in, .events = POLLIN},
            {.fd = is_sending && may_send ? console->wire.out : -1, .events = POLLOUT},
            {.fd = is_sending || console->input_ended ? -1 : STDIN_FILENO, .events = POLLIN}};
        bool at_prompt = memcmp(console->last_shown, "\n> ", 3) == 0;
        int timeout = console->is_interactive || waits[2].fd >= 0 ? -1
                      : at_prompt                                 ? SETTLED
                                                                  : PATIENCE;
        if (poll(waits, G_N_ELEMENTS(waits), timeout) == 0)
            return at_prompt || fail(error, "%s: %s", console->wire.name,
                                     console->heard ? "the board gave no prompt" : "no answer");
        if ((waits[0].revents && !show(console, error)) ||
            (waits[1].revents && !forward(console, error)))
            return false;
        if (waits[2].revents && !take_keys(console))
            return true;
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
    if (!wire_open(&console.wire, line.on, &error))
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
