// What the host and the run service say to each other, after the loader's part. Little-endian.
#ifndef RUN_WIRE_H
#define RUN_WIRE_H

#include "loader/wire.h"

#define RUN_DESCRIPTORS 128
#define RUN_FIRST_FILE 3
#define RUN_CHUNK_SIZE 128
#define RUN_CHUNK_FAILED 0xff
#define RUN_PATH_LIMIT 4096

enum ecall_number {
    ECALL_PRINT_INT = 1,
    ECALL_PRINT_STRING = 4,
    ECALL_ATOI = 5,
    ECALL_SBRK = 9,
    ECALL_EXIT = 10,
    ECALL_PRINT_CHAR = 11,
    ECALL_FOPEN = 13,
    ECALL_FREAD = 14,
    ECALL_FWRITE = 15,
    ECALL_FCLOSE = 16,
    ECALL_EXIT_WITH_CODE = 17,
    ECALL_FFLUSH = 18,
    ECALL_FEOF = 19,
    ECALL_FERROR = 20,
    ECALL_PRINT_HEX = 34,
    ECALL_HEAP = 0x3cc,

    ECALL_LEAVE_MAIN = 0x7ff, // with the status in a1: the program has run off its end

    // newlib's system calls. Each returns minus an errno on failure.
    ECALL_LIBC_EXIT = 0x4800,
    ECALL_LIBC_SBRK, // 0 on failure
    ECALL_LIBC_OPEN,
    ECALL_LIBC_READ,
    ECALL_LIBC_WRITE,
    ECALL_LIBC_SEEK,
    ECALL_LIBC_CLOSE,
    ECALL_LIBC_TIME // seconds since 1970 if a1 is 0, else microseconds since the start
};

// The host sends this, and then the arguments, each ending in a zero byte.
struct run_start {
    uint32_t entry;
    uint32_t uses_libc; // so returning from main calls newlib's exit
    uint32_t argument_count;
    uint32_t argument_bytes;
};

// From then on the target speaks first. A byte below RUN_OPEN is a character for standard output.
// A descriptor, an access, a count and a size are a byte each. An answer is a word, which is minus
// an errno on failure.
enum run_message {
    RUN_OPEN = 0x80, // descriptor, access, path and a zero -> 1 if it may be read ahead, or 0
    RUN_READ,        // descriptor, count -> that many chunks, each a size and its bytes
    RUN_UNREAD,      // descriptor, a word: the bytes that were sent and not used
    RUN_WRITE,       // descriptor, size, bytes; a failure shows at the next flush or close
    RUN_SEEK,        // descriptor, a word for the offset, SEEK_SET, _CUR or _END -> the position
    RUN_FLUSH,       // descriptor -> 0
    RUN_CLOSE,       // descriptor -> 0
    RUN_TIME,        // -> two words: seconds since 1970, and microseconds since the start
    RUN_WARNING,     // struct run_warning
    RUN_FINDING,     // struct finding
    RUN_EXIT,        // the status, a word; the service ends
    RUN_CRASH        // struct run_crash; likewise
};

enum run_access {
    RUN_READABLE = 1,
    RUN_WRITABLE = 2,
    RUN_CREATE = 4,
    RUN_TRUNCATE = 8,
    RUN_APPEND = 16, // writing leaves the place of reading alone
    RUN_EXCLUSIVE = 32
};

enum run_warning_kind {
    RUN_NO_HEAP,     // `detail` bytes were asked for, and `room` were left
    RUN_NOT_A_BLOCK, // `detail` was freed
    RUN_FREED_TWICE,
    RUN_TOO_MANY_FILES,
    RUN_WARNING_KINDS
};

struct run_warning {
    uint32_t kind;
    uint32_t pc, ra;
    uint32_t detail, room;
};

#define RUN_MOST_SUSPECTS 3

// Where the program may have been, if its pc does not say. There may be more than are listed.
struct run_suspects {
    uint32_t count;
    uint32_t addresses[RUN_MOST_SUSPECTS];
};

struct run_crash {
    struct finding cause;
    struct run_suspects suspects;
    uint32_t x[32];
    uint32_t pc;
};

#endif
