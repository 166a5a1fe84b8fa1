#include "device/flash.h"
#include "base/paths.h"
#include "cli/commands.h"
#include "cli/options.h"

#include <glib.h>
#include <stdio.h>

static const char help[] =
    "usage: halfword flash --board BOARD [IMAGE.elf]\n"
    "Writes Halfword's firmware, or another image, to a board through OpenOCD, verifies it\n"
    "and starts it. It never writes below the board's entry, where the bootloader is.\n\n"
    "  --board BOARD       hifive1 or hifive1-revb\n"
    "\nexample: halfword flash --board hifive1-revb\n";

int flash_command(int argc, char **argv)
{
    static const struct option options[] = {
        HELP_OPTION, {"board", required_argument, nullptr, OPTION_OWN}, {}};
    struct command_line line = {.argc = argc, .argv = argv, .help = help, .options = options};
    const struct board_facts *board = nullptr;
    while (next_option(&line) != -1)
        board = board_named(optarg);
    if (!board || !board->openocd_script)
        usage_error(&line, "name the board: --board hifive1 or --board hifive1-revb");
    if (argc - optind > 1)
        usage_error(&line, "name at most one image");
    g_autofree char *own = firmware_path(board->name);
    struct input image;
    struct error error;
    bool done = input_open(&image, optind < argc ? argv[optind] : own, &error) &&
                flash_image(board, &image, &error);
    if (done)
        fprintf(stderr, "%s: written to %s, verified and started\n", image.name, board->name);
    input_close(&image);
    return done ? EXIT_DONE : report_error(&error);
}
