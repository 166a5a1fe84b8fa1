#include "toolchain/tool.h"

#include "base/paths.h"

#include <errno.h>
#include <fcntl.h>
#include <glib/gstdio.h>
#include <signal.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

constexpr unsigned CPU_SECONDS = 5;
constexpr unsigned WALL_SECONDS = 60;
constexpr rlim_t MEMORY_BYTES = 1 << 30;
constexpr rlim_t FILE_BYTES = 16 << 20;
constexpr size_t MESSAGE_BYTES = 64 << 10;
constexpr size_t ERROR_BYTES = 1600;

bool workspace_open(struct workspace *workspace, bool limited, struct error *error)
{
    g_autoptr(GError) failure = nullptr;
    g_autofree char *folder = g_dir_make_tmp("halfword-XXXXXX", &failure);
    if (folder == nullptr)
        return fail(error, "%s", failure->message);
    *workspace =
        (struct workspace){g_canonicalize_filename(folder, nullptr), limited, g_string_new("")};
    return true;
}

void workspace_close(struct workspace *workspace)
{
    g_autoptr(GDir) files = g_dir_open(workspace->folder, 0, nullptr);
    for (const char *name; files != nullptr && (name = g_dir_read_name(files)) != nullptr;) {
        g_autofree char *path = workspace_path(workspace, name);
        g_unlink(path);
    }
    g_rmdir(workspace->folder);
    g_free(workspace->folder);
    g_string_free(workspace->warnings, true);
}

char *workspace_path(const struct workspace *workspace, const char *name)
{
    return g_build_filename(workspace->folder, name, nullptr);
}

bool workspace_write(const struct workspace *workspace, const char *name, const void *data,
                     size_t size, struct error *error)
{
    g_autofree char *path = workspace_path(workspace, name);
    g_autoptr(GError) failure = nullptr;
    unlink(path); // GLib 2.74 does not truncate a file that it writes in place
    return g_file_set_contents_full(path, data, (gssize)size, G_FILE_SET_CONTENTS_NONE, 0600,
                                    &failure) ||
           fail(error, "%s", failure->message);
}

GBytes *workspace_read(const struct workspace *workspace, const char *name, struct error *error)
{
    g_autofree char *path = workspace_path(workspace, name);
    g_autoptr(GError) failure = nullptr;
    char *data;
    gsize size;
    if (g_file_get_contents(path, &data, &size, &failure))
        return g_bytes_new_take(data, size);
    error_set(error, "%s", failure->message);
    return nullptr;
}

struct tool tool_new(const char *name)
{
    struct tool tool = {.name = name, .arguments = g_strv_builder_new()};
    g_autofree char *program = cross_tool(name);
    g_autofree char *found = g_find_program_in_path(program);
    g_autofree char *path = found != nullptr ? g_canonicalize_filename(found, nullptr) : nullptr;
    tool_add(&tool, path != nullptr ? path : program);
    return tool;
}

void tool_clear(struct tool *tool)
{
    g_strv_builder_unref(tool->arguments);
    g_free(tool->messages);
}

void tool_add_all(struct tool *tool, const char *const *arguments)
{
    for (; arguments != nullptr && *arguments != nullptr; arguments++)
        tool_add(tool, *arguments);
}

static void limit(int resource, rlim_t value)
{
    struct rlimit bound;
    if (getrlimit(resource, &bound) != 0)
        _exit(EXIT_FAILURE);
    bound.rlim_cur = MIN(value, bound.rlim_max);
    if (setrlimit(resource, &bound) != 0)
        _exit(EXIT_FAILURE);
}

// Runs in the child, just before the tool.
static void confine(void *data)
{
    const struct tool *tool = data;
    setsid();
    alarm(WALL_SECONDS);
    limit(RLIMIT_CPU, CPU_SECONDS);
    limit(RLIMIT_AS, MEMORY_BYTES);
    limit(RLIMIT_FSIZE, FILE_BYTES);
    limit(RLIMIT_CORE, 0);
    if (tool->opens_one_file)
        limit(RLIMIT_NOFILE, STDERR_FILENO + 2);
}

static int wait_for(GPid child, bool has_own_group)
{
    siginfo_t end;
    while (waitid(P_PID, (id_t)child, &end, WEXITED | WNOWAIT) != 0 && errno == EINTR)
        continue;
    if (has_own_group)
        kill(-child, SIGKILL); // what gcc started and left behind
    int status = 0;
    waitpid(child, &status, 0);
    return status;
}

static char *read_messages(int descriptor)
{
    g_autofree char *bytes = g_malloc(MESSAGE_BYTES);
    ssize_t size = pread(descriptor, bytes, MESSAGE_BYTES, 0);
    g_autofree char *text = g_utf8_make_valid(bytes, MAX(size, 0));
    g_autoptr(GRegex) noise = g_regex_new("^.*: Assembler messages:\n|^compilation "
                                          "terminated\\.\n|^\\S*ld: (\\S+: in function .*\n)?|"
                                          "[\\x00-\\x08\\x0b-\\x1f\\x7f]",
                                          G_REGEX_MULTILINE, 0, nullptr);
    return g_regex_replace_literal(noise, text, -1, 0, "", 0, nullptr);
}

static bool explain_failure(const struct tool *tool, int status, struct error *error)
{
    if (WIFSIGNALED(status))
        return fail(error, "%s was stopped: %s", tool->name, g_strsignal(WTERMSIG(status)));
    g_autofree char *text = g_strndup(tool->messages, ERROR_BYTES);
    bool is_cut = strlen(tool->messages) > ERROR_BYTES;
    char *last_break = strrchr(text, '\n');
    if (last_break != nullptr)
        *last_break = '\0';
    g_autofree char *valid = g_utf8_make_valid(text, -1);
    return *text == '\0' ? fail(error, "%s failed", tool->name)
                         : fail(error, "%s%s", valid, is_cut ? "\n(and more)" : "");
}

static int open_in(const struct workspace *workspace, const char *name, int flags)
{
    g_autofree char *path = workspace_path(workspace, name);
    return open(path, flags | O_CLOEXEC, 0600);
}

bool tool_run(struct tool *tool, struct workspace *workspace, struct error *error)
{
    g_auto(GStrv) arguments = g_strv_builder_end(tool->arguments);
    g_auto(GStrv) environment = g_environ_setenv(g_get_environ(), "LC_ALL", "C", true);
    int input = tool->input != nullptr ? open_in(workspace, tool->input, O_RDONLY) : -1;
    int output = open_in(workspace, "messages", O_RDWR | O_CREAT | O_TRUNC | O_APPEND);

    g_autoptr(GError) failure = nullptr;
    GPid child;
    tool->started = g_spawn_async_with_fds(
        tool->folder, arguments, environment, G_SPAWN_DO_NOT_REAP_CHILD | G_SPAWN_SEARCH_PATH,
        workspace->limited ? confine : nullptr, tool, &child, input, output, output, &failure);
    int status = tool->started ? wait_for(child, workspace->limited) : 0;
    tool->messages = read_messages(output);
    if (input >= 0)
        close(input);
    if (output >= 0)
        close(output);

    if (!tool->started)
        return fail(error, "%s; 'make setup' installs the cross tools", failure->message);
    if (status != 0)
        return explain_failure(tool, status, error);
    g_string_append(workspace->warnings, tool->messages);
    return true;
}
