// Static archives. Members keep their order, names and dates, and the index follows them.
#ifndef ELF_ARCHIVE_H
#define ELF_ARCHIVE_H

#include "base/error.h"

#include <glib.h>
#include <stdint.h>

// The member's new contents, or NULL. It must define the same global symbols as before.
typedef GBytes *member_rewriter(void *context, const char *name, const uint8_t *data, size_t size,
                                struct error *error);

// The new archive, or NULL.
GBytes *archive_rewrite(const uint8_t *data, size_t size, member_rewriter *rewriter, void *context,
                        struct error *error);

#endif
