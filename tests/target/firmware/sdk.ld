/* A script in the style of vendors' SDKs, for QEMU virt. Start-up code finds all by its tables. */
ENTRY(_start)

MEMORY
{
    flash (rx) : ORIGIN = 0x80000000, LENGTH = DEFINED(flash_room) ? flash_room : 64K
    config (r) : ORIGIN = 0x80100000, LENGTH = 4K
    itim (rwx) : ORIGIN = 0x80700000, LENGTH = 64K
    ram (rwx) : ORIGIN = 0x80800000, LENGTH = 1M
}

SECTIONS
{
    .init : { KEEP(*(.init)) } >flash

    .text : ALIGN(4) {
        _stext = .;
        *(.text .text.*)
        . = ALIGN(16);
        _etext = .;
    } >flash

    .rodata : ALIGN(8) { *(.rodata .rodata.* .srodata .srodata.* .eh_frame) } >flash

    .tables : ALIGN(4) {
        __copy_table_start = .;
        LONG(LOADADDR(.itim)) LONG(ADDR(.itim)) LONG(SIZEOF(.itim) / 4)
        LONG(LOADADDR(.data)) LONG(ADDR(.data)) LONG(SIZEOF(.data) / 4)
        __copy_table_end = .;
        __zero_table_start = .;
        LONG(ADDR(.bss)) LONG(SIZEOF(.bss) / 4)
        __zero_table_end = .;
        __init_array_start = .;
        KEEP(*(SORT_BY_INIT_PRIORITY(.init_array.*) .init_array))
        __init_array_end = .;
    } >flash

    .itim : ALIGN(4) {
        *(.itim .itim.*)
        . = ALIGN(4);
    } >itim AT>flash

    .data : ALIGN(8) {
        _sdata = .;
        *(.data .data.*)
        . = ALIGN(4);
        __ramfunc_start = .;
        *(.ramfunc)
        . = ALIGN(8);
        __ramfunc_end = .;
        __global_pointer$ = . + 0x800;
        *(.sdata .sdata.*)
        . = ALIGN(8);
        _edata = .;
    } >ram AT>flash

    .bss (NOLOAD) : ALIGN(8) {
        *(.sbss .sbss.* .bss .bss.* COMMON)
        . = ALIGN(8);
    } >ram AT>ram

    .config : { KEEP(*(.config)) } >config

    _sidata = LOADADDR(.data);
    __image_end = LOADADDR(.data) + SIZEOF(.data);
    __image_size = __image_end - ORIGIN(flash);
    __text_size = SIZEOF(.text);
    __ramfunc_size = __ramfunc_end - __ramfunc_start;
    __data_size = SIZEOF(.data);
    __stack = ORIGIN(ram) + LENGTH(ram);
}
