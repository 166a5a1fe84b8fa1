#include "venus/file_calls.h"

#include <errno.h>
#include <fcntl.h>
#include <poll.h>
#include <stdio.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

void file_calls_init(struct file_calls *calls, char *const *arguments,
                     const volatile sig_atomic_t *stop)
{
    static const char *const names[] = {"standard input", "standard output", "standard error"};
    *calls = (struct file_calls){.stop = stop};
    sandbox_init(&calls->sandbox, arguments);
    for (int i = 0; i < RUN_FIRST_FILE; i++)
        calls->files[i] = (struct host_file){.path = g_strdup(names[i]), .descriptor = i};
}

// newlib and Linux number their errors alike only as far as ERANGE.
static int32_t failure(int cause)
{
    return cause <= ERANGE ? -cause : -EIO;
}

static void tell_user(const char *verb, const char *path, const char *cause)
{
    g_autofree char *shown = g_strescape(path, nullptr);
    fflush(stdout);
    fprintf(stderr, "halfword: cannot %s %s: %s\n", verb, shown, cause);
}

static void note_write_error(struct file_calls *calls, struct host_file *file)
{
    if (file->write_error)
        return;
    file->write_error = errno ? errno : EIO;
    calls->lost_data = true;
    calls->lost_output |= file->descriptor == STDOUT_FILENO;
    if (file->write_error != EPIPE)
        tell_user("write", file->path ? file->path : "standard output",
                  g_strerror(file->write_error));
}

static int32_t close_file(struct file_calls *calls, struct host_file *file)
{
    if (file - calls->files >= RUN_FIRST_FILE && close(file->descriptor) != 0)
        note_write_error(calls, file);
    g_clear_pointer(&file->path, g_free);
    return failure(file->write_error);
}

void file_calls_flush(struct file_calls *calls)
{
    if (fflush(stdout) != 0 || ferror(stdout))
        note_write_error(calls, &calls->files[STDOUT_FILENO]);
    clearerr(stdout);
}

void file_calls_clear(struct file_calls *calls)
{
    file_calls_flush(calls);
    for (int i = 0; i < RUN_DESCRIPTORS; i++)
        if (calls->files[i].path)
            close_file(calls, &calls->files[i]);
    sandbox_clear(&calls->sandbox);
}

static int open_flags(unsigned access)
{
    int direction = !(access & RUN_WRITABLE) ? O_RDONLY : access & RUN_READABLE ? O_RDWR : O_WRONLY;
    return direction | (access & RUN_CREATE ? O_CREAT : 0) | (access & RUN_TRUNCATE ? O_TRUNC : 0) |
           (access & RUN_APPEND ? O_APPEND : 0) | (access & RUN_EXCLUSIVE ? O_EXCL : 0);
}

static int32_t open_file(struct file_calls *calls, struct host_file *file, const char *path,
                         unsigned access)
{
    bool refused;
    struct stat status;
    int descriptor = sandbox_open(&calls->sandbox, path, open_flags(access), &refused);
    if (descriptor < 0) {
        int32_t answer = failure(errno);
        if (refused)
            tell_user("open", path, "it is outside the current folder, and not an argument");
        return answer;
    }
    if (fstat(descriptor, &status) != 0 || S_ISDIR(status.st_mode)) {
        close(descriptor);
        return -EISDIR;
    }
    *file = (struct host_file){.path = g_strdup(path),
                               .descriptor = descriptor,
                               .is_regular = S_ISREG(status.st_mode),
                               .appends = access & RUN_APPEND};
    return file->is_regular;
}

static bool serve_open(struct file_calls *calls, struct host_file *file, struct device *device,
                       struct error *error)
{
    uint8_t access;
    char path[RUN_PATH_LIMIT];
    if (!device_read(device, &access, 1, error))
        return false;
    for (size_t i = 0; i < sizeof path; i++) {
        if (!device_read(device, &path[i], 1, error))
            return false;
        if (!path[i]) {
            device_write_u32(device, (uint32_t)open_file(calls, file, path, access));
            return true;
        }
    }
    return fail(error, "the target sent a path with no end");
}

static ssize_t read_stream(const struct file_calls *calls, struct host_file *file)
{
    struct pollfd wait = {.fd = file->descriptor, .events = POLLIN};
    fflush(stdout); // a prompt comes before the wait
    while (!*calls->stop)
        if (poll(&wait, 1, STOP_CHECK_MILLISECONDS) > 0)
            return read(file->descriptor, file->chunk, sizeof file->chunk);
    return -1;
}

static ssize_t read_chunk(const struct file_calls *calls, struct host_file *file)
{
    if (file->is_regular)
        return pread(file->descriptor, file->chunk, sizeof file->chunk, file->offset);
    uint32_t unread = file->unread;
    file->unread = 0;
    memmove(file->chunk, file->chunk + file->chunk_size - unread, unread);
    return unread ? (ssize_t)unread : read_stream(calls, file);
}

static bool serve_read(const struct file_calls *calls, struct host_file *file,
                       struct device *device, struct error *error)
{
    uint8_t count;
    if (!device_read(device, &count, 1, error))
        return false;
    for (; count; count--) {
        ssize_t size = read_chunk(calls, file);
        file->chunk_size = size < 0 ? 0 : (uint32_t)size;
        file->offset += file->chunk_size;
        device_write_u8(device, size < 0 ? RUN_CHUNK_FAILED : (uint8_t)size);
        device_write(device, file->chunk, file->chunk_size);
    }
    return true;
}

static bool serve_unread(struct host_file *file, struct device *device, struct error *error)
{
    uint32_t size;
    if (!device_read_u32(device, &size, error))
        return false;
    file->offset -= size;
    file->unread = MIN(size, file->chunk_size);
    return true;
}

static bool write_bytes(struct host_file *file, const uint8_t *bytes, size_t size)
{
    bool positioned = file->is_regular && !file->appends;
    if (file->descriptor == STDOUT_FILENO)
        return fwrite(bytes, 1, size, stdout) == size;
    if (!file->is_regular)
        fflush(stdout); // the two may meet on one terminal
    for (ssize_t done; size; bytes += done, size -= (size_t)done) {
        done = positioned ? pwrite(file->descriptor, bytes, size, file->offset)
                          : write(file->descriptor, bytes, size);
        if (done < 0)
            return false;
        file->offset += positioned ? done : 0;
    }
    return true;
}

static bool serve_write(struct file_calls *calls, struct host_file *file, struct device *device,
                        struct error *error)
{
    uint8_t size, bytes[UINT8_MAX];
    if (!device_read(device, &size, 1, error) || !device_read(device, bytes, size, error))
        return false;
    if (!file->write_error && !write_bytes(file, bytes, size))
        note_write_error(calls, file);
    return true;
}

static int32_t seek(struct host_file *file, int64_t offset, int whence)
{
    if (!file->is_regular)
        return -ESPIPE;
    if (whence == SEEK_CUR)
        offset += file->offset;
    else if (whence == SEEK_END)
        offset += lseek(file->descriptor, 0, SEEK_END);
    if (whence > SEEK_END || offset < 0 || offset > INT32_MAX)
        return -EINVAL;
    file->offset = offset;
    return (int32_t)offset;
}

static bool serve_seek(struct host_file *file, struct device *device, struct error *error)
{
    uint32_t offset;
    uint8_t whence;
    if (!device_read_u32(device, &offset, error) || !device_read(device, &whence, 1, error))
        return false;
    device_write_u32(device, (uint32_t)seek(file, (int32_t)offset, whence));
    return true;
}

bool file_calls_serve(struct file_calls *calls, struct device *device, uint8_t message,
                      struct error *error)
{
    uint8_t number;
    if (message < RUN_OPEN) {
        putchar(message);
        return true;
    }
    if (!device_read(device, &number, 1, error))
        return false;
    struct host_file *file = number < RUN_DESCRIPTORS ? &calls->files[number] : nullptr;
    if (!file || message > RUN_CLOSE || (message == RUN_OPEN) != !file->path)
        return fail(error, "the target has lost track of its files");
    switch (message) {
    case RUN_OPEN:
        return serve_open(calls, file, device, error);
    case RUN_READ:
        return serve_read(calls, file, device, error);
    case RUN_UNREAD:
        return serve_unread(file, device, error);
    case RUN_WRITE:
        return serve_write(calls, file, device, error);
    case RUN_SEEK:
        return serve_seek(file, device, error);
    case RUN_FLUSH:
        device_write_u32(device, (uint32_t)failure(file->write_error));
        return true;
    default:
        device_write_u32(device, (uint32_t)close_file(calls, file));
        return true;
    }
}
