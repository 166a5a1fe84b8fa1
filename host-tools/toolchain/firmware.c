#include "toolchain/firmware.h"

#include "base/paths.h"

#include <elfutils/libdwelf.h>

static const char export_prefix[] = "guest_export.";

static bool is_running(const struct binary *binary, const struct device_info *info)
{
    const void *id;
    return dwelf_elf_gnu_build_id(binary->elf, &id) == sizeof info->build_id &&
           memcmp(id, info->build_id, sizeof info->build_id) == 0;
}

bool firmware_open(struct firmware *firmware, const struct device *device, struct error *error)
{
    const struct device_info *info = device_info(device);
    g_autofree char *path = firmware_path(info->board);
    g_autoptr(GError) failure = nullptr;
    char *data;
    gsize size;
    if (!g_file_get_contents(path, &data, &size, &failure))
        return fail(error, "%s", failure->message);
    g_autoptr(GBytes) file = g_bytes_new_take(data, size);

    *firmware = (struct firmware){binary_open(file, error), info->arena_address, info->arena_size};
    if (firmware->binary == nullptr) {
        error_prefix(error, "%s: ", path);
        return false;
    }
    if (is_running(firmware->binary, info))
        return true;
    firmware_close(firmware);
    return fail(error, "the board runs another build of the firmware: 'halfword flash --board %s'",
                info->board);
}

void firmware_close(struct firmware *firmware)
{
    g_clear_pointer(&firmware->binary, binary_free);
}

const char *firmware_exported_name(const struct binary_symbol *symbol)
{
    return g_str_has_prefix(symbol->name, export_prefix) ? symbol->name + strlen(export_prefix)
                                                         : nullptr;
}
