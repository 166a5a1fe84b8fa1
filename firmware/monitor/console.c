#include "monitor/console.h"

#include "bsp/arena.h"
#include "bsp/board.h"
#include "lab/lab.h"
#include "link/link.h"
#include "monitor/paste.h"
#include "monitor/text.h"
#include "monitor/translate.h"
#include "rvc/line.h"

#define PROMPT "> "

static unsigned mode = RVC_FULL;

static const char *mode_text(void)
{
    return mode == RVC_FULL     ? "compress, full profile"
           : mode == RVC_COURSE ? "compress, course profile"
                                : "expand";
}

static void print_help(void)
{
    text_print("Type or paste a listing, in bits or hex, one instruction a line.\n"
               "End it with `end`, a `.` or Ctrl-D. Ctrl-C abandons it.\n"
               "  compress  compress listings with the full profile (the default)\n"
               "  course    compress them with the course profile\n"
               "  expand    expand them\n"
               "  lab       grade the built-in lab functions; `lab sort,fib` picks problems\n"
               "  info      show the board and its limits\n"
               "  help      show this\n");
}

static void print_info(void)
{
    text_print("Halfword " HALFWORD_VERSION ", protocol %u\nboard: %s\nbuild: ", LINK_VERSION,
               board.name);
    for (size_t i = 0; i < BUILD_ID_SIZE; i++)
        text_print("%02x", build_id[i]);
    text_print("\nfree memory: %u bytes\nlimit: %u words from the host, %u on this console\n"
               "mode: %s\n",
               (unsigned)arena_size(), (unsigned)translate_word_limit(), (unsigned)paste_limit(),
               mode_text());
}

static void set_mode(unsigned chosen)
{
    mode = chosen;
    text_print("mode: %s\n", mode_text());
}

// A mistyped first instruction starts a listing too, so that the lines after it are not
// translated without it. `end` alone is an empty listing.
static void serve_other(struct typed_line *line)
{
    struct rvc_line parsed = {.notation = RVC_EITHER};
    enum rvc_line_status status = rvc_read_line(line->text, line->length, &parsed);
    size_t decimal_digits = 0;
    for (size_t i = 0; i < line->length; i++)
        decimal_digits += line->text[i] >= '0' && line->text[i] <= '9';
    if (status == RVC_LINE_EMPTY)
        return;
    if (status == RVC_LINE_OK || decimal_digits >= 3 || editor_line_is(line, "end"))
        paste_serve(line, mode);
    else
        text_print("error: not a command or an instruction; try `help`\n");
}

void console_greet(void)
{
    text_print("\nHalfword " HALFWORD_VERSION " on %s. Type `help`.\n" PROMPT, board.name);
}

void console_serve(void)
{
    struct typed_line line;
    editor_read(&line);
    if (editor_line_is(&line, "help") || editor_line_is(&line, "?"))
        print_help();
    else if (editor_line_is(&line, "info"))
        print_info();
    else if (editor_line_is(&line, "compress"))
        set_mode(RVC_FULL);
    else if (editor_line_is(&line, "course"))
        set_mode(RVC_COURSE);
    else if (editor_line_is(&line, "expand"))
        set_mode(RVC_EXPAND | RVC_WITH_F | RVC_WITH_D);
    else if (lab_is_command(&line))
        lab_serve_console(&line);
    else
        serve_other(&line);
    text_print(PROMPT);
}
