/* QEMU virt's RAM, split into "flash" and RAM as on a microcontroller. For GNU ld and lld. */
ENTRY(_start)

MEMORY
{
    flash (rx) : ORIGIN = 0x80000000, LENGTH = 8M
    ram (rw) : ORIGIN = 0x80800000, LENGTH = 8M
}

SECTIONS
{
    .text : {
        KEEP(*(.init))
        *(.text .text.*)
    } >flash

    .rodata : ALIGN(8) {
        *(.rodata .rodata.* .srodata .srodata.* .data.rel.ro .data.rel.ro.*)
        *(.gcc_except_table .gcc_except_table.* .got .got.*)
    } >flash

    .eh_frame : ALIGN(4) {
        __eh_frame_start = .;
        KEEP(*(.eh_frame))
        LONG(0)
    } >flash

    .init_array : ALIGN(4) {
        __init_array_start = .;
        KEEP(*(SORT_BY_INIT_PRIORITY(.init_array.*)))
        KEEP(*(.init_array))
        __init_array_end = .;
        . = ALIGN(8);
    } >flash

    .data : ALIGN(8) {
        __data_start = .;
        *(.data .data.*)
        . = ALIGN(8);
        __global_pointer$ = . + 0x800;
        *(.sdata .sdata.*)
        . = ALIGN(8);
    } >ram AT>flash
    __data_source = LOADADDR(.data);

    .tdata : ALIGN(8) {
        *(.tdata .tdata.*)
        . = ALIGN(8);
        __data_end = .;
    } >ram AT>flash
    __tls_base = ADDR(.tdata);

    .tbss (NOLOAD) : ALIGN(8) {
        *(.tbss .tbss.*)
    } >ram AT>ram

    .bss (NOLOAD) : ALIGN(8) {
        . += SIZEOF(.tbss); /* the linkers give .tbss no room of its own */
        *(.sbss .sbss.* .bss .bss.* COMMON)
        . = ALIGN(8);
        __bss_end = .;
    } >ram AT>ram

    __heap_start = __bss_end;
    __stack = ORIGIN(ram) + LENGTH(ram);
    __heap_end = __stack - 1M;
}
