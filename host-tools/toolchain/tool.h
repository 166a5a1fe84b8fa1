// Runs the cross tools, in a temporary folder that holds what they make.
#ifndef TOOLCHAIN_TOOL_H
#define TOOLCHAIN_TOOL_H

#include "base/error.h"

#include <glib.h>

struct workspace {
    char *folder;
    bool limited;      // the tools get bounded time, memory and file size
    GString *warnings; // what the tools that succeeded said
};

MUST_CHECK bool workspace_open(struct workspace *workspace, bool limited, struct error *error);
void workspace_close(struct workspace *workspace);

// Free it with g_free.
char *workspace_path(const struct workspace *workspace, const char *name);
MUST_CHECK bool workspace_write(const struct workspace *workspace, const char *name,
                                const void *data, size_t size, struct error *error);
GBytes *workspace_read(const struct workspace *workspace, const char *name, struct error *error);

struct tool {
    const char *name; // "as"
    GStrvBuilder *arguments;
    const char *input;   // the workspace's file to give as standard input, or NULL
    const char *folder;  // to run in; NULL for the current one
    bool opens_one_file; // the kernel refuses it a second one
    bool started;
    char *messages; // after tool_run: what it printed
};

struct tool tool_new(const char *name);
void tool_clear(struct tool *tool);
#define AUTO_TOOL [[gnu::cleanup(tool_clear)]] struct tool

#define tool_add(tool, ...) g_strv_builder_add_many((tool)->arguments, __VA_ARGS__, nullptr)

// `arguments` ends in NULL, or is NULL.
void tool_add_all(struct tool *tool, const char *const *arguments);

// If the tool fails, its messages are the error. Otherwise they join the workspace's warnings.
MUST_CHECK bool tool_run(struct tool *tool, struct workspace *workspace, struct error *error);

#endif
