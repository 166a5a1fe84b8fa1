// Where Halfword's own files and the cross tools are. The caller frees each result with g_free.
#ifndef BASE_PATHS_H
#define BASE_PATHS_H

// A file under ../share/halfword from the running program, in the build tree as when installed:
// "libc/include" is newlib's headers.
char *resource_path(const char *relative);

// A board's firmware image: Halfword's own, or the one in the folder $HALFWORD_FIRMWARE.
char *firmware_path(const char *board);

// "gcc" gives "riscv64-unknown-elf-gcc": the prefix is $HALFWORD_CROSS, or the build's CROSS.
char *cross_tool(const char *name);

#endif
