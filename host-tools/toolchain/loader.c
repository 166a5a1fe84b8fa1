#include "toolchain/loader.h"

bool loader_send(struct device *device, const struct binary *binary,
                 const struct load_options *options, bool *fits, struct error *error)
{
    struct load_request request = {.flags = options->flags,
                                   .code_start = binary->code_start,
                                   .code_end = binary->code_end,
                                   .data_start = binary->data_start,
                                   .data_end = binary->data_end,
                                   .image_end = binary->end,
                                   .least_spare = options->least_spare,
                                   .most_spare = options->most_spare};
    struct load_reply reply;
    device_write(device, &request, sizeof request);
    if (!device_read(device, &reply, sizeof reply, error))
        return false;

    *fits = reply.fits != 0;
    if (*fits)
        loader_send_bytes(device, binary);
    else
        loader_explain_size(device, (uint64_t)binary->end - binary->start + options->least_spare,
                            reply.room, error);
    return true;
}

void loader_explain_size(const struct device *device, uint64_t needed, uint32_t room,
                         struct error *error)
{
    const char *board = device_info(device)->board;
    error_set(error, "the program needs %" G_GUINT64_FORMAT " bytes of RAM, but %s has %u for it%s",
              needed, board, room, strcmp(board, "virt") == 0 ? "" : "; try --on qemu:virt");
}

void loader_send_bytes(struct device *device, const struct binary *binary)
{
    device_write(device, binary->bytes, binary->code_end - binary->start);
    device_write(device, binary->bytes + (binary->data_start - binary->start),
                 binary->data_end - binary->data_start);
}
