// Builds a program for the loader with the GNU tools, bound to the libc in the firmware.
#ifndef TOOLCHAIN_TOOLCHAIN_H
#define TOOLCHAIN_TOOLCHAIN_H

#include "toolchain/binary.h"
#include "toolchain/firmware.h"

enum language {
    LANGUAGE_C,
    LANGUAGE_ASSEMBLY_CPP, // through the C preprocessor
    LANGUAGE_ASSEMBLY
};

struct source {
    const char *path;
    const char *text; // if not NULL, what to build in place of the file's contents
    enum language language;
    // More options for gcc and for as. Each list ends in NULL, or is NULL.
    const char *const *flags;
    const char *const *assembler_flags;
};

struct build {
    const struct firmware *firmware;
    const struct source *sources; // linked in this order
    size_t source_count;
    bool use_rvc;                 // build for rv32imc rather than rv32im
    bool sandboxed;               // the sources are a stranger's: see sandbox.h
    bool allow_missing;           // a name that nothing defines becomes a veneer that traps
    struct engine *compress_with; // or NULL

    // The firmware's functions that are to return 0 at once. The list ends in NULL, or is NULL.
    const char *const *silenced;

    // If sandboxed: why a file in the source's folder may not be included, or NULL if it may.
    const char *(*withholds)(const char *real_path);

    // If data_end is not 0, data is put just below it, which leaves a gap after the code. If
    // accepts_gap then says no, the program is linked again without one.
    uint32_t data_end;
    bool (*accepts_gap)(const struct binary *binary);
};

// A program's own definitions win over the firmware's. One that is too large still links.
// On failure the error holds the tools' messages, which name the user's files and lines.
struct binary *toolchain_build(const struct build *build, struct error *error);

#endif
