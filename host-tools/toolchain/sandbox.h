// Keeps a stranger's source from the host's files. It may use those in its own folder or below, and
// the toolchain's headers. Nothing here needs privileges or a particular kernel:
//
//  - The preprocessor lists the files that it read. If any lies elsewhere, or there is no list, all
//    that it made and said is thrown away.
//  - The assembler gets one file descriptor beyond the standard three, which its output takes. So
//  it
//    can open nothing, however a macro spells the directive, and we put in the files that it may
//    have.
#ifndef TOOLCHAIN_SANDBOX_H
#define TOOLCHAIN_SANDBOX_H

#include <glib.h>

// `rules` is what gcc -MD -MP -include /dev/null wrote, running in `folder`. Returns the first
// file in it that is not allowed, to be freed with g_free; or NULL.
char *sandbox_forbidden_include(const char *rules, const char *folder);

// The assembly text with its .include and .incbin directives carried out. One that is not allowed
// becomes an .error, which counts only if the assembler reaches it.
GString *sandbox_inline_files(const char *text, size_t size, const char *folder);

// A line that tells the assembler the place of the next one.
void append_line_marker(GString *text, unsigned line, const char *path);

#endif
