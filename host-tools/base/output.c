// The new file has no name until it is whole, so even a kill leaves nothing behind.
#include "base/file.h"

#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#define MOST_LINKS 40

static bool check(struct output *output, bool succeeded)
{
    if (!succeeded && output->failure == 0)
        output->failure = errno;
    return output->failure == 0;
}

static char *beside(const char *path, const char *name)
{
    const char *slash = strrchr(path, '/');
    int folder_length = slash && name[0] != '/' ? (int)(slash + 1 - path) : 0;
    char *joined;
    return asprintf(&joined, "%.*s%s", folder_length, path, name) < 0 ? NULL : joined;
}

// Unlike realpath, this also follows a link to a file that does not exist yet.
static char *follow_links(const char *start)
{
    char *path = strdup(start);
    char target[PATH_MAX];
    for (int links = 0; path && links < MOST_LINKS; links++) {
        ssize_t length = readlink(path, target, sizeof target - 1);
        if (length < 0)
            break;
        target[length] = '\0';
        char *next = beside(path, target);
        free(path);
        path = next;
    }
    return path;
}

static void create_replacement(struct output *output, mode_t mode)
{
    char name[48];
    snprintf(name, sizeof name, ".halfword-%ld.tmp", (long)getpid());
    output->path = follow_links(output->name);
    output->temporary = output->path ? beside(output->path, name) : NULL;
    char *folder = output->temporary ? beside(output->path, ".") : NULL;
    if (!folder) {
        output->failure = ENOMEM;
        return;
    }
    output->descriptor = open(folder, O_TMPFILE | O_WRONLY | O_CLOEXEC, mode);
    free(folder);
    // FAT and network file systems have no nameless files.
    if (output->descriptor < 0 && errno == EOPNOTSUPP) {
        output->descriptor = open(output->temporary, O_CREAT | O_EXCL | O_WRONLY | O_CLOEXEC, mode);
        output->is_named = output->descriptor >= 0;
    }
    check(output, output->descriptor >= 0);
}

// The open descriptor that a path stands for, or -1. Its file may hold more than our output.
static int descriptor_named(const char *path)
{
    if (strcmp(path, "-") == 0 || strcmp(path, "/dev/stdout") == 0)
        return STDOUT_FILENO;
    if (strcmp(path, "/dev/stderr") == 0)
        return STDERR_FILENO;
    char digits[8];
    int end = 0;
    bool is_numbered = sscanf(path, "/dev/fd/%7[0-9]%n", digits, &end) == 1 ||
                       sscanf(path, "/proc/self/fd/%7[0-9]%n", digits, &end) == 1;
    return is_numbered && path[end] == '\0' ? (int)strtol(digits, NULL, 10) : -1;
}

void output_start(struct output *output, const char *path, bool executable)
{
    *output = (struct output){.name = path, .descriptor = -1};
    signal(SIGXFSZ, SIG_IGN);
    struct stat old;
    int named = descriptor_named(path);
    if (named >= 0) {
        output->name = named == STDOUT_FILENO ? "standard output" : path;
        check(output, (output->descriptor = dup(named)) >= 0);
    } else if (stat(path, &old) != 0) {
        if (check(output, errno == ENOENT))
            create_replacement(output, executable ? 0777 : 0666);
    } else if (!S_ISREG(old.st_mode)) {
        check(output, (output->descriptor = open(path, O_WRONLY | O_CLOEXEC)) >= 0);
    } else if (check(output, access(path, W_OK) == 0)) {
        create_replacement(output, old.st_mode & 0777);
        // Only root may give a file away, and not every file system has modes.
        if (output->failure == 0 && fchown(output->descriptor, old.st_uid, old.st_gid) != 0)
            old.st_mode &= 0777;
        if (output->failure == 0)
            fchmod(output->descriptor, old.st_mode & 07777);
    }
}

void output_append(struct output *output, const void *data, size_t size)
{
    const char *next = data;
    while (size > 0 && output->failure == 0) {
        ssize_t written = write(output->descriptor, next, size);
        if (check(output, written >= 0)) {
            next += written;
            size -= (size_t)written;
        }
    }
}

static void replace(struct output *output)
{
    char nameless[48];
    snprintf(nameless, sizeof nameless, "/proc/self/fd/%d", output->descriptor);
    if (!check(output, fdatasync(output->descriptor) == 0))
        return;
    if (!output->is_named)
        output->is_named = check(output, linkat(AT_FDCWD, nameless, AT_FDCWD, output->temporary,
                                                AT_SYMLINK_FOLLOW) == 0);
    if (output->is_named)
        check(output, rename(output->temporary, output->path) == 0);
}

bool output_finish(struct output *output, struct error *error)
{
    if (output->temporary && output->failure == 0)
        replace(output);
    if (output->temporary && output->is_named && output->failure != 0)
        unlink(output->temporary);
    if (output->descriptor >= 0)
        close(output->descriptor);
    free(output->path);
    free(output->temporary);
    return output->failure == 0 ||
           fail(error, "%s: cannot write it: %s", output->name, strerror(output->failure));
}

bool output_write(const char *path, const void *data, size_t size, bool executable,
                  struct error *error)
{
    struct output output;
    output_start(&output, path, executable);
    output_append(&output, data, size);
    return output_finish(&output, error);
}
