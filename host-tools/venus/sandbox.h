// Which of the host's files a program may open: those under the current folder, and those that
// its arguments name. Paths are compared with every symbolic link resolved.
#ifndef VENUS_SANDBOX_H
#define VENUS_SANDBOX_H

#include <glib.h>

struct sandbox {
    char *folder; // ends in a slash
    char *const *arguments;
    GPtrArray *granted; // the arguments, resolved
};

// `arguments` ends in nullptr, and must outlive the sandbox.
void sandbox_init(struct sandbox *sandbox, char *const *arguments);
void sandbox_clear(struct sandbox *sandbox);

// As open(2). A path that is not allowed fails with EACCES and sets *refused.
int sandbox_open(const struct sandbox *sandbox, const char *path, int flags, bool *refused);

#endif
