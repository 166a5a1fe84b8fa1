#include "base/file.h"

#include <errno.h>
#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

// These return 0 or an errno value.

static int read_stream(struct input *input, int descriptor)
{
    size_t room = 0;
    for (;;) {
        if (input->size > INPUT_SIZE_LIMIT)
            return EFBIG;
        if (input->size == room) {
            room = room < INPUT_SIZE_LIMIT ? (room ? 2 * room : 65536) : room + 1;
            uint8_t *larger = realloc(input->data, room);
            if (!larger)
                return ENOMEM;
            input->data = larger;
        }
        ssize_t count = read(descriptor, input->data + input->size, room - input->size);
        if (count <= 0)
            return count < 0 ? errno : 0;
        input->size += (size_t)count;
    }
}

static int load(struct input *input, int descriptor)
{
    struct stat status;
    if (fstat(descriptor, &status) != 0)
        return errno;
    if (!S_ISREG(status.st_mode) || status.st_size == 0 || lseek(descriptor, 0, SEEK_CUR) != 0)
        return read_stream(input, descriptor);
    if ((size_t)status.st_size > INPUT_SIZE_LIMIT)
        return EFBIG;
    size_t size = (size_t)status.st_size;
    void *data = mmap(NULL, size, PROT_READ | PROT_WRITE, MAP_PRIVATE, descriptor, 0);
    if (data == MAP_FAILED)
        return errno;
    *input = (struct input){.name = input->name, .data = data, .size = size, .mapped = true};
    return 0;
}

bool input_open(struct input *input, const char *path, struct error *error)
{
    bool is_stdin = strcmp(path, "-") == 0;
    *input = (struct input){.name = is_stdin ? "standard input" : path};
    int descriptor = is_stdin ? dup(STDIN_FILENO) : open(path, O_RDONLY | O_CLOEXEC);
    int failure = descriptor < 0 ? errno : load(input, descriptor);
    if (descriptor >= 0)
        close(descriptor);
    if (failure == 0)
        return true;
    input_close(input);
    if (failure == EFBIG)
        return fail(error, "%s: larger than the limit of 1 GiB", input->name);
    return fail(error, "%s: cannot read it: %s", input->name, strerror(failure));
}

void input_close(struct input *input)
{
    if (input->mapped)
        munmap(input->data, input->size);
    else
        free(input->data);
    *input = (struct input){.name = input->name};
}
