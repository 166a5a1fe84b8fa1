/* The layout that all boards share. RAM holds, upward: the stack, so that an overflow traps
 * instead of overwriting variables; the variables; and from the next page on, the arena. */
ENTRY(_start)

stack_size = 1408;
least_arena_size = 12K;

SECTIONS
{
    .text : {
        KEEP(*(.text.entry))
        *(.text .text.*)
    } >flash

    .rodata (READONLY) : ALIGN(4) {
        KEEP(*(.rodata.guest_exports))
        *(.rodata .rodata.* .srodata .srodata.*)
        *(.data.__global_locale) /* only setlocale would write it, and that is not in the image */
    } >flash

    .note.gnu.build-id : ALIGN(4) {
        build_id = . + 16; /* past the note's header and name */
        KEEP(*(.note.gnu.build-id))
    } >flash

    .stack (NOLOAD) : {
        . += stack_size;
        stack_end = .;
    } >ram

    .libc_bss (NOLOAD) : ALIGN(8) {
        libc_state_start = .;
        *(.bss.libc_heap)
        *lib[cm].a:*(.sbss .sbss.* .bss .bss.* COMMON)
        . = ALIGN(8);
    } >ram

    .data : ALIGN(8) {
        data_start = .;
        *lib[cm].a:*(.sdata .sdata.* .data .data.*)
        . = ALIGN(4);
        libc_state_end = .;
        *(.sdata .sdata.* .data .data.*)
        data_end = .;
    } >ram AT>flash
    data_image = LOADADDR(.data);

    .bss (NOLOAD) : ALIGN(8) {
        bss_start = .;
        *(.sbss .sbss.* .bss .bss.* COMMON)
        bss_end = .;
    } >ram AT>ram

    /DISCARD/ : { *(.eh_frame) }
}

flash_start = ORIGIN(flash);
flash_end = ORIGIN(flash) + 1M;
arena_start = ALIGN(bss_end, 4K);
arena_end = ORIGIN(ram) + LENGTH(ram);

ASSERT(data_image + SIZEOF(.data) <= flash_end, "the image is over 1 MiB")
ASSERT(arena_start + least_arena_size <= arena_end,
       "RAM budget exceeded: the stack and variables leave the arena less than 12 KiB")
