// Where Halfword's own files and the cross tools are. The caller frees each result with g_free.
#ifndef BASE_PATHS_H
#define BASE_PATHS_H

// A file under ../share/halfword from the running program, in the build tree as when installed:
// "firmware/virt.elf", or "libc/include" for newlib's headers.
char *resource_path(const char *relative);

// "gcc" gives "riscv64-unknown-elf-gcc": the prefix is $HALFWORD_CROSS, or the build's CROSS.
char *cross_tool(const char *name);

#endif
