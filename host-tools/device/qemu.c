// A QEMU that lives as long as its wire, with the UART on its standard input and output.
#include "base/paths.h"
#include "device/boards.h"
#include "device/wire.h"

#include <errno.h>
#include <glib.h>
#include <sys/prctl.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

static void tie_to_parent(void *parent)
{
    prctl(PR_SET_PDEATHSIG, SIGKILL);
    if (getppid() != *(pid_t *)parent)
        _exit(1);
    // Ctrl-C is for us: it may mean only that the program on the target should stop.
    setpgid(0, 0);
}

bool qemu_start(struct wire *wire, const char *name, enum counting counting, struct error *error)
{
    const struct board_facts *board = board_named(name);
    if (!board)
        return fail(error, "no such board; there are sifive_e, virt, hifive1 and hifive1-revb");
    g_autofree char *image = firmware_path(name);
    if (access(image, R_OK) != 0)
        return fail(error, "%s: %s; `make` builds it", image, strerror(errno));

    g_autoptr(GStrvBuilder) words = g_strv_builder_new();
    g_strv_builder_add_many(words, "qemu-system-riscv32", "-nodefaults", "-no-user-config",
                            "-display", "none", "-machine", board->qemu_machine, "-bios", "none",
                            "-kernel", image, "-chardev", "stdio,id=uart,signal=off", "-serial",
                            "chardev:uart", nullptr);
    if (board->qemu_cpu)
        g_strv_builder_add_many(words, "-cpu", board->qemu_cpu, nullptr);
    if (counting == COUNTED)
        g_strv_builder_add_many(words, "-icount", "shift=0", nullptr);
    g_auto(GStrv) command = g_strv_builder_end(words);

    // Its input is a socket, which can be written without SIGPIPE. Its output is a pipe, since a
    // socket holds only some 300 single bytes, and QEMU drops what does not fit.
    int input[2];
    if (socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, input) != 0)
        return fail(error, "%s", strerror(errno));
    g_autoptr(GError) cause = nullptr;
    bool started = g_spawn_async_with_pipes_and_fds(
        nullptr, (const char *const *)command, nullptr,
        G_SPAWN_SEARCH_PATH | G_SPAWN_DO_NOT_REAP_CHILD | G_SPAWN_CLOEXEC_PIPES, tie_to_parent,
        &(pid_t){getpid()}, input[1], -1, -1, nullptr, nullptr, 0, &wire->qemu, nullptr, &wire->in,
        &wire->qemu_errors, &cause);
    close(input[1]);
    wire->out = input[0];
    if (started)
        return true;
    close(input[0]);
    return fail(error, "%s; Debian has it in qemu-system-misc", cause->message);
}

void qemu_stop(struct wire *wire)
{
    kill(wire->qemu, SIGKILL);
    while (waitpid(wire->qemu, nullptr, 0) < 0 && errno == EINTR) {
    }
    close(wire->qemu_errors);
}

void qemu_explain_exit(struct wire *wire, struct error *error)
{
    char said[512] = {};
    kill(wire->qemu, SIGKILL);
    bool spoke = read(wire->qemu_errors, said, sizeof said - 1) > 0;
    error_set(error, "QEMU has ended%s%s", spoke ? ": " : "", g_strchomp(said));
}
