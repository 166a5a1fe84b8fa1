#include "device/wire.h"

#include <errno.h>
#include <fcntl.h>
#include <glib.h>
#include <netdb.h>
#include <netinet/tcp.h>
#include <unistd.h>

static int connect_to(const struct addrinfo *address)
{
    int descriptor = socket(address->ai_family, SOCK_STREAM | SOCK_CLOEXEC, 0);
    if (descriptor < 0)
        return -1;
    struct timeval patience = {.tv_sec = 4};
    setsockopt(descriptor, SOL_SOCKET, SO_SNDTIMEO, &patience, sizeof patience);
    setsockopt(descriptor, IPPROTO_TCP, TCP_NODELAY, &(int){1}, sizeof(int));
    if (connect(descriptor, address->ai_addr, address->ai_addrlen) == 0)
        return descriptor;
    int cause = errno == EINPROGRESS ? ETIMEDOUT : errno;
    close(descriptor);
    errno = cause;
    return -1;
}

static bool tcp_open(struct wire *wire, const char *place, struct error *error)
{
    const char *colon = strrchr(place, ':');
    if (!colon || !g_ascii_string_to_unsigned(colon + 1, 10, 1, UINT16_MAX, nullptr, nullptr))
        return fail(error, "write it as tcp:HOST:PORT");
    size_t brackets = place[0] == '[' && colon[-1] == ']';
    g_autofree char *host = g_strndup(place + brackets, (size_t)(colon - place) - 2 * brackets);
    struct addrinfo *addresses;
    int status = getaddrinfo(*host ? host : nullptr, colon + 1,
                             &(struct addrinfo){.ai_socktype = SOCK_STREAM}, &addresses);
    if (status != 0)
        return fail(error, "%s", gai_strerror(status));
    wire->in = -1;
    for (struct addrinfo *next = addresses; next && wire->in < 0; next = next->ai_next)
        wire->in = wire->out = connect_to(next);
    int cause = errno;
    freeaddrinfo(addresses);
    return wire->in >= 0 || fail(error, "cannot connect: %s", strerror(cause));
}

static bool open_named(struct wire *wire, enum counting counting, struct error *error)
{
    if (strcmp(wire->name, "qemu") == 0)
        return qemu_start(wire, "sifive_e", counting, error);
    if (g_str_has_prefix(wire->name, "qemu:"))
        return qemu_start(wire, wire->name + strlen("qemu:"), counting, error);
    if (g_str_has_prefix(wire->name, "tcp:"))
        return tcp_open(wire, wire->name + strlen("tcp:"), error);
    return serial_port_open(wire, wire->name, error);
}

bool wire_open(struct wire *wire, const char *target, enum counting counting, struct error *error)
{
    *wire = (struct wire){.name = strcmp(target, "auto") == 0 ? serial_port_find(error)
                                                              : g_strdup(target)};
    if (!wire->name)
        return false;
    if (!open_named(wire, counting, error)) {
        error_prefix(error, "%s: ", wire->name);
        g_free(wire->name);
        return false;
    }
    fcntl(wire->in, F_SETFL, O_NONBLOCK);
    fcntl(wire->out, F_SETFL, O_NONBLOCK);
    return true;
}

void wire_close(struct wire *wire)
{
    if (wire->qemu)
        qemu_stop(wire);
    if (wire->out != wire->in)
        close(wire->out);
    close(wire->in);
    g_free(wire->name);
}

static ssize_t outcome(struct wire *wire, ssize_t moved, struct error *error)
{
    if (moved > 0)
        return moved;
    if (moved < 0 && (errno == EAGAIN || errno == EINTR))
        return 0;
    if (wire->qemu)
        qemu_explain_exit(wire, error);
    else
        error_set(error, wire->is_serial ? "the port is gone; was the board unplugged?"
                                         : "the other end closed the connection");
    error_prefix(error, "%s: ", wire->name);
    return -1;
}

ssize_t wire_read(struct wire *wire, void *data, size_t size, struct error *error)
{
    return outcome(wire, read(wire->in, data, size), error);
}

ssize_t wire_write(struct wire *wire, const void *data, size_t size, struct error *error)
{
    return outcome(wire,
                   wire->is_serial ? write(wire->out, data, size)
                                   : send(wire->out, data, size, MSG_NOSIGNAL),
                   error);
}
