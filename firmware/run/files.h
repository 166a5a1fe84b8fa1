// A program's files, which the host holds. Reads come through two buffers and run ahead of the
// program, and writes gather in a third, so that small calls cost no round trip each.
// A result below zero is minus an errno. Every call may block.
#ifndef RUN_FILES_H
#define RUN_FILES_H

#include "run/wire.h"

#include <stdbool.h>

struct file_buffer {
    uint8_t descriptor;
    uint8_t next, size;
    uint8_t bytes[RUN_CHUNK_SIZE];
};

struct files {
    uint8_t states[RUN_DESCRIPTORS];
    uint8_t last_opened;
    uint8_t recent; // the reader that was used last
    uint8_t ahead;  // the descriptor whose chunks are on their way
    uint8_t coming; // how many they are
    uint8_t streak; // full chunks of it in a row
    struct file_buffer readers[2], writer;
};

// `files` must be zeroed.
void files_init(struct files *files);

// Sends what is gathered and takes in what is coming, which leaves the link idle.
void files_settle(struct files *files);

int32_t files_open(struct files *files, const char *path, unsigned access);
int32_t files_read(struct files *files, uint32_t descriptor, uint8_t *bytes, uint32_t size);
int32_t files_write(struct files *files, uint32_t descriptor, const uint8_t *bytes, uint32_t size);
int32_t files_seek(struct files *files, uint32_t descriptor, uint32_t offset, uint8_t whence);
int32_t files_flush(struct files *files, uint32_t descriptor);
int32_t files_close(struct files *files, uint32_t descriptor);

// 1 once a read has met the end, or a call has failed; else 0.
int32_t files_at_end(const struct files *files, uint32_t descriptor);
int32_t files_failed(struct files *files, uint32_t descriptor);

#endif
