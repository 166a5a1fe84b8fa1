#include "device/flash.h"

#include <glib.h>
#include <glib/gstdio.h>
#include <libelf.h>

// OpenOCD's own protection of the bootloader is only a flag on the host.
static bool check_segments(const struct board_facts *board, Elf *elf, struct error *error)
{
    const Elf32_Ehdr *header = elf32_getehdr(elf);
    const Elf32_Phdr *segments = elf32_getphdr(elf);
    size_t size, count;
    if (!header || !segments || header->e_machine != EM_RISCV || elf_getphdrnum(elf, &count) != 0 ||
        !elf_rawfile(elf, &size))
        return fail(error, "not an RV32 ELF executable");
    uint32_t lowest = UINT32_MAX;
    for (const Elf32_Phdr *segment = segments; segment < segments + count; segment++) {
        uint32_t start = segment->p_paddr;
        if (segment->p_type != PT_LOAD || segment->p_filesz == 0)
            continue;
        if ((uint64_t)segment->p_offset + segment->p_filesz > size)
            return fail(error, "the file is cut short");
        if (start < board->entry)
            return fail(error,
                        "it loads at 0x%08x, below %s's entry at 0x%08x, where the bootloader is",
                        start, board->name, board->entry);
        if ((uint64_t)start + segment->p_filesz > board->flash_end)
            return fail(error, "it loads at 0x%08x, and does not lie within %s's flash", start,
                        board->name);
        lowest = MIN(lowest, start);
    }
    return lowest == board->entry ||
           fail(error,
                "it has no code at 0x%08x, where %s starts; was it linked for another board?",
                board->entry, board->name);
}

static bool check_image(const struct board_facts *board, const struct input *image,
                        struct error *error)
{
    elf_version(EV_CURRENT);
    Elf *elf = elf_memory((char *)image->data, image->size);
    bool fits = check_segments(board, elf, error);
    elf_end(elf);
    if (!fits)
        error_prefix(error, "%s: ", image->name);
    return fits;
}

static bool explain_failure(const struct board_facts *board, const char *log, struct error *error)
{
    if (strstr(log, "LIBUSB_ERROR_ACCESS"))
        return fail(error, "no permission to use the board's USB device: install the udev rules "
                           "(docs/boards.md), then plug the board in again");
    if (strstr(log, "unable to open ftdi device") || strstr(log, "No J-Link device found"))
        return fail(error, "no %s board is on USB: check the cable, and --board", board->name);
    size_t size = strlen(log), shown = MIN(size, sizeof error->message - 100);
    return fail(error, "OpenOCD could not flash the board. It said:\n%s", log + size - shown);
}

// It runs in `folder`, so that no path of the user's has to be quoted for Tcl.
static bool run_openocd(const struct board_facts *board, const char *folder, struct error *error)
{
    g_autofree char *commands =
        g_strdup_printf("program image.elf verify; resume 0x%08x; shutdown", board->entry);
    // clang-format off
    const char *command[] = {
        "openocd", "-c", "gdb_port disabled; telnet_port disabled; tcl_port disabled",
        "-f", board->openocd_script, "-c", commands, nullptr};
    // clang-format on
    g_autofree char *log = nullptr;
    g_autoptr(GError) cause = nullptr;
    int status;
    if (!g_spawn_sync(folder, (char **)command, nullptr,
                      G_SPAWN_SEARCH_PATH | G_SPAWN_STDOUT_TO_DEV_NULL, nullptr, nullptr, nullptr,
                      &log, &status, &cause))
        return fail(error, "%s; install the package openocd", cause->message);
    return (status == 0 && strstr(log, "Verified OK")) ||
           explain_failure(board, g_strchomp(log), error);
}

bool flash_image(const struct board_facts *board, const struct input *image, struct error *error)
{
    if (!check_image(board, image, error))
        return false;
    g_autoptr(GError) cause = nullptr;
    g_autofree char *folder = g_dir_make_tmp("halfword-XXXXXX", &cause);
    if (!folder)
        return fail(error, "%s", cause->message);
    g_autofree char *copy = g_build_filename(folder, "image.elf", nullptr);
    bool done = output_write(copy, image->data, image->size, false, error) &&
                run_openocd(board, folder, error);
    g_unlink(copy);
    g_rmdir(folder);
    return done;
}
