// Keeps a stranger's source from the host's files. It may use those in its own folder or below, and
// the toolchain's headers. Nothing here needs privileges or a particular kernel:
//
//  - The preprocessor lists the files that it read. If any lies elsewhere, or there is no list, all
//    that it made and said is thrown away.
//  - The assembler gets one file descriptor beyond the standard three, which its output takes. So
//    it can open nothing, however a macro spells the directive, and we put in the files that it may
//    have.
#ifndef TOOLCHAIN_SANDBOX_H
#define TOOLCHAIN_SANDBOX_H

#include <glib.h>

struct allowance {
    const char *folder;
    const char *(*withholds)(const char *real_path); // as in struct build; or NULL
};

// `rules` is what gcc -MD -MP -include /dev/null wrote, running in the folder. Returns the first
// file in it that is not allowed, to be freed with g_free, and sets *why; or returns NULL.
char *sandbox_forbidden_include(const char *rules, const struct allowance *allowance,
                                const char **why);

// The assembly text with its .include and .incbin directives carried out. One that is not allowed
// becomes an .error, which counts only if the assembler reaches it.
GString *sandbox_inline_files(const char *text, size_t size, const struct allowance *allowance);

// A line that tells the assembler the place of the next one.
void append_line_marker(GString *text, unsigned line, const char *path);

#endif
