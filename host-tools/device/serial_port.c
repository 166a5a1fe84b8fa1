// Serial ports. They are opened through termios, since libserialport refuses pseudo-terminals.
#include "device/boards.h"
#include "device/wire.h"

#include <errno.h>
#include <fcntl.h>
#include <glib.h>
#include <libserialport.h>
#include <sys/file.h>
#include <termios.h>
#include <unistd.h>

bool wire_set_baud(struct wire *wire, uint32_t baud)
{
    struct termios settings;
    // Below 4,800, cfsetspeed would take some rates for its own codes.
    return baud >= 4800 && tcgetattr(wire->out, &settings) == 0 &&
           cfsetspeed(&settings, baud) == 0 && tcsetattr(wire->out, TCSADRAIN, &settings) == 0;
}

static bool configure(struct wire *wire, struct error *error)
{
    struct termios settings;
    if (tcgetattr(wire->in, &settings) != 0)
        return fail(error, "not a serial port");
    if (flock(wire->in, LOCK_EX | LOCK_NB) != 0)
        return fail(error, "another program is using this port");
    cfmakeraw(&settings);
    settings.c_cflag = (settings.c_cflag | CLOCAL | CREAD) & ~(tcflag_t)(CRTSCTS | CSTOPB);
    settings.c_iflag &= ~(tcflag_t)IXOFF;
    if (tcsetattr(wire->in, TCSANOW, &settings) != 0 || !wire_set_baud(wire, USUAL_BAUD))
        return fail(error, "cannot set up the port: %s", strerror(errno));
    return true;
}

bool serial_port_open(struct wire *wire, const char *path, struct error *error)
{
    wire->is_serial = true;
    wire->in = wire->out = open(path, O_RDWR | O_NOCTTY | O_NONBLOCK | O_CLOEXEC);
    if (wire->in < 0 && errno == EACCES)
        return fail(error, "no permission to use this port: join the group dialout, or install "
                           "the udev rules (docs/boards.md)");
    if (wire->in < 0 && errno == ENOENT)
        return fail(error, "no such serial port; --on also takes qemu, qemu:virt, tcp:HOST:PORT "
                           "and auto");
    if (wire->in < 0)
        return fail(error, "%s", strerror(errno));
    if (configure(wire, error))
        return true;
    close(wire->in);
    return false;
}

static const struct board_facts *board_behind(const struct sp_port *port)
{
    int vendor, product;
    if (sp_get_port_transport(port) != SP_TRANSPORT_USB ||
        sp_get_port_usb_vid_pid(port, &vendor, &product) != SP_OK)
        return nullptr;
    for (const struct board_facts *board = boards; board->name; board++)
        if (board->usb_vendor == vendor &&
            (board->usb_products[0] == product || board->usb_products[1] == product))
            return board;
    return nullptr;
}

static int by_name(const void *left, const void *right)
{
    return strverscmp(sp_get_port_name(*(struct sp_port *const *)left),
                      sp_get_port_name(*(struct sp_port *const *)right));
}

char *serial_port_find(struct error *error)
{
    struct sp_port **ports = nullptr;
    g_autoptr(GPtrArray) found = g_ptr_array_new();
    for (size_t i = 0; (i > 0 || sp_list_ports(&ports) == SP_OK) && ports[i]; i++)
        if (board_behind(ports[i]))
            g_ptr_array_add(found, ports[i]);
    g_ptr_array_sort(found, by_name);

    // Each bridge has two ports. OpenOCD removes the first of rev A's when it takes it for JTAG.
    char *path = nullptr;
    if (found->len == 0) {
        error_set(error, "no HiFive1 is on USB; plug one in, or name its port with --on");
    } else if (found->len > 2) {
        error_set(error, "several boards are on USB; name one's port with --on");
    } else {
        unsigned wanted = MIN(board_behind(found->pdata[0])->usb_port, found->len - 1);
        path = g_strdup(sp_get_port_name(found->pdata[wanted]));
    }
    if (ports)
        sp_free_port_list(ports);
    return path;
}
