#include "run/files.h"

#include "monitor/session.h"

#include <errno.h>
#include <string.h>
#include <unistd.h>

// 2 KiB in flight covers a USB bridge's latency at 1 Mbaud.
#define MOST_CHUNKS_AHEAD 16

// With RUN_READABLE and RUN_WRITABLE, these make up a descriptor's state. It is 0 when closed.
enum {
    FILE_READS_AHEAD = 4,
    FILE_AT_END = 8,
    FILE_FAILED = 16
};

void files_init(struct files *files)
{
    files->states[STDIN_FILENO] = RUN_READABLE;
    files->states[STDOUT_FILENO] = RUN_WRITABLE;
    files->states[STDERR_FILENO] = RUN_WRITABLE;
    files->last_opened = STDERR_FILENO;
}

static unsigned state_of(const struct files *files, uint32_t descriptor)
{
    return descriptor < RUN_DESCRIPTORS ? files->states[descriptor] : 0;
}

static int32_t refuse(struct files *files, uint32_t descriptor, int cause)
{
    if (state_of(files, descriptor))
        files->states[descriptor] |= FILE_FAILED;
    return -cause;
}

static void send_header(enum run_message message, uint32_t descriptor)
{
    session_write((uint8_t[]){(uint8_t)message, (uint8_t)descriptor}, 2);
}

static void send_gathered(struct files *files)
{
    struct file_buffer *writer = &files->writer;
    if (!writer->size)
        return;
    send_header(RUN_WRITE, writer->descriptor);
    session_write_u8(writer->size);
    session_write(writer->bytes, writer->size);
    writer->size = 0;
}

static void give_back(uint32_t descriptor, uint32_t size)
{
    if (!size)
        return;
    send_header(RUN_UNREAD, descriptor);
    session_write_u32(size);
}

static void stop_reading_ahead(struct files *files)
{
    uint32_t unused = 0;
    for (; files->coming; files->coming--) {
        uint8_t size = session_read_u8();
        for (; size && size != RUN_CHUNK_FAILED; size--, unused++)
            session_read_u8();
    }
    give_back(files->ahead, unused);
    files->streak = 0;
}

static void empty_reader(struct file_buffer *reader)
{
    give_back(reader->descriptor, (uint32_t)(reader->size - reader->next));
    reader->next = reader->size = 0;
}

static void stop_reading(struct files *files, uint32_t descriptor)
{
    if (files->ahead == descriptor)
        stop_reading_ahead(files);
    for (unsigned i = 0; i < 2; i++)
        if (files->readers[i].descriptor == descriptor)
            empty_reader(&files->readers[i]);
}

void files_settle(struct files *files)
{
    stop_reading_ahead(files);
    send_gathered(files);
}

// The longer a file is read with no other in between, the further ahead it is asked for, so that
// no more is thrown away than was used.
static void ask_for_chunks(struct files *files)
{
    unsigned wanted = files->streak + 1U;
    if (files->coming > wanted / 2)
        return;
    send_header(RUN_READ, files->ahead);
    session_write_u8((uint8_t)(wanted - files->coming));
    files->coming = (uint8_t)wanted;
}

static bool refill(struct files *files, struct file_buffer *reader)
{
    if (files->ahead != reader->descriptor)
        stop_reading_ahead(files);
    files->ahead = reader->descriptor;
    if (!files->coming)
        send_gathered(files);
    ask_for_chunks(files);
    files->coming--;
    uint8_t size = session_read_u8();
    reader->next = 0;
    reader->size = size == RUN_CHUNK_FAILED ? 0 : size;
    session_read(reader->bytes, reader->size);
    if (size != RUN_CHUNK_SIZE || !(files->states[files->ahead] & FILE_READS_AHEAD))
        stop_reading_ahead(files);
    else if (files->streak + 1 < MOST_CHUNKS_AHEAD)
        files->streak++;
    return size != RUN_CHUNK_FAILED;
}

static struct file_buffer *reader_for(struct files *files, uint32_t descriptor)
{
    if (files->readers[files->recent].descriptor != descriptor)
        files->recent ^= 1;
    struct file_buffer *reader = &files->readers[files->recent];
    if (reader->descriptor != descriptor) {
        empty_reader(reader);
        reader->descriptor = (uint8_t)descriptor;
    }
    return reader;
}

int32_t files_read(struct files *files, uint32_t descriptor, uint8_t *bytes, uint32_t size)
{
    if (!(state_of(files, descriptor) & RUN_READABLE))
        return refuse(files, descriptor, EBADF);
    struct file_buffer *reader = reader_for(files, descriptor);
    uint32_t done = 0;
    while (done < size) {
        if (reader->next == reader->size) {
            if (done && descriptor == STDIN_FILENO)
                break; // the next line may wait for this one's answer
            if (!refill(files, reader))
                return refuse(files, descriptor, EIO);
        }
        if (!reader->size) {
            files->states[descriptor] |= FILE_AT_END;
            break;
        }
        bytes[done++] = reader->bytes[reader->next++];
    }
    return (int32_t)done;
}

int32_t files_write(struct files *files, uint32_t descriptor, const uint8_t *bytes, uint32_t size)
{
    struct file_buffer *writer = &files->writer;
    if (!(state_of(files, descriptor) & RUN_WRITABLE))
        return refuse(files, descriptor, EBADF);
    stop_reading(files, descriptor);
    for (uint32_t i = 0; i < size; i++) {
        if (descriptor == STDOUT_FILENO && bytes[i] < RUN_OPEN) {
            if (writer->descriptor == STDOUT_FILENO)
                send_gathered(files);
            session_write_u8(bytes[i]);
            continue;
        }
        if (writer->descriptor != descriptor || writer->size == RUN_CHUNK_SIZE)
            send_gathered(files);
        writer->descriptor = (uint8_t)descriptor;
        writer->bytes[writer->size++] = bytes[i];
    }
    if (descriptor < RUN_FIRST_FILE)
        send_gathered(files);
    return (int32_t)size;
}

// As in Venus, numbers count up, so that a stale one does not name the next file.
static int32_t free_descriptor(struct files *files)
{
    unsigned descriptor = files->last_opened;
    for (unsigned tries = 0; tries < RUN_DESCRIPTORS; tries++) {
        descriptor = descriptor + 1 < RUN_DESCRIPTORS ? descriptor + 1 : RUN_FIRST_FILE;
        if (!files->states[descriptor])
            return (int32_t)descriptor;
    }
    return -EMFILE;
}

int32_t files_open(struct files *files, const char *path, unsigned access)
{
    int32_t descriptor = free_descriptor(files);
    unsigned state = access & (RUN_READABLE | RUN_WRITABLE);
    size_t size = strlen(path) + 1;
    if (!state || size > RUN_PATH_LIMIT)
        return -EINVAL;
    if (descriptor < 0)
        return descriptor;
    files_settle(files);
    send_header(RUN_OPEN, (uint32_t)descriptor);
    session_write_u8((uint8_t)access);
    session_write(path, size);
    int32_t answer = (int32_t)session_read_u32();
    if (answer < 0)
        return answer;
    files->states[descriptor] = (uint8_t)(state | (answer ? FILE_READS_AHEAD : 0));
    files->last_opened = (uint8_t)descriptor;
    return descriptor;
}

static int32_t ask(struct files *files, enum run_message message, uint32_t descriptor,
                   const uint8_t *details, size_t size)
{
    if (!state_of(files, descriptor))
        return -EBADF;
    files_settle(files);
    stop_reading(files, descriptor);
    send_header(message, descriptor);
    session_write(details, size);
    return (int32_t)session_read_u32();
}

int32_t files_seek(struct files *files, uint32_t descriptor, uint32_t offset, uint8_t whence)
{
    uint8_t details[] = {0, 0, 0, 0, whence};
    memcpy(details, &offset, sizeof offset);
    return ask(files, RUN_SEEK, descriptor, details, sizeof details);
}

int32_t files_flush(struct files *files, uint32_t descriptor)
{
    return ask(files, RUN_FLUSH, descriptor, NULL, 0);
}

int32_t files_close(struct files *files, uint32_t descriptor)
{
    int32_t answer = ask(files, RUN_CLOSE, descriptor, NULL, 0);
    if (descriptor < RUN_DESCRIPTORS)
        files->states[descriptor] = 0;
    return answer;
}

int32_t files_at_end(const struct files *files, uint32_t descriptor)
{
    unsigned state = state_of(files, descriptor);
    return state ? !!(state & FILE_AT_END) : -EBADF;
}

int32_t files_failed(struct files *files, uint32_t descriptor)
{
    unsigned state = state_of(files, descriptor);
    if (!state)
        return -EBADF;
    return (state & FILE_FAILED) || ((state & RUN_WRITABLE) && files_flush(files, descriptor) < 0);
}
