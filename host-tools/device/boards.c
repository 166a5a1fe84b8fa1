#include "device/boards.h"

#include <string.h>

const struct board_facts boards[] = {
    {.name = "sifive_e", .qemu_machine = "sifive_e"},
    {.name = "virt", .qemu_machine = "virt"},
    {.name = "hifive1",
     .qemu_machine = "sifive_e",
     .qemu_cpu = "rv32,pmp=false,u=false,s=false,h=false",
     .openocd_script = "board/sifive-hifive1.cfg",
     .entry = 0x20400000,
     .flash_end = 0x21000000,
     .usb_vendor = 0x0403,
     .usb_products = {0x6010, 0x6010},
     .usb_port = 1},
    {.name = "hifive1-revb",
     .qemu_machine = "sifive_e,revb=true",
     .openocd_script = "board/sifive-hifive1-revb.cfg",
     .entry = 0x20010000,
     .flash_end = 0x20400000,
     .usb_vendor = 0x1366,
     .usb_products = {0x1051, 0x1061},
     .usb_port = 0},
    {},
};

const struct board_facts *board_named(const char *name)
{
    for (const struct board_facts *board = boards; board->name; board++)
        if (strcmp(board->name, name) == 0)
            return board;
    return nullptr;
}
