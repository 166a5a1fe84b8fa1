// newlib's system calls. They run as part of the loaded program, so each is only an ecall.
#include "run/wire.h"

#include <errno.h>
#include <fcntl.h>
#include <reent.h>
#include <stdbool.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <sys/time.h>
#include <sys/times.h>
#include <unistd.h>

void *_sbrk(ptrdiff_t increment);

static uint32_t ecall(enum ecall_number number, uint32_t first, uint32_t second, uint32_t third)
{
    register uint32_t a0 __asm__("a0") = number;
    register uint32_t a1 __asm__("a1") = first;
    register uint32_t a2 __asm__("a2") = second;
    register uint32_t a3 __asm__("a3") = third;
    __asm__ volatile("ecall" : "+r"(a0) : "r"(a1), "r"(a2), "r"(a3) : "memory");
    return a0;
}

static int checked(struct _reent *state, uint32_t result)
{
    if ((int32_t)result >= 0)
        return (int)result;
    state->_errno = -(int)result;
    return -1;
}

// The lab gives a submission a heap of a fixed size. A program has none, and shares its memory
// between heap and stack as it goes.
void *_sbrk_r(struct _reent *state, ptrdiff_t increment)
{
    if (_sbrk(0))
        return _sbrk(increment);
    uint32_t start = ecall(ECALL_LIBC_SBRK, (uint32_t)increment, 0, 0);
    return (void *)(start ? start : (uint32_t)checked(state, (uint32_t)-ENOMEM));
}

int _open_r(struct _reent *state, const char *path, int flags, int permissions)
{
    (void)permissions;
    unsigned access = ((flags & O_ACCMODE) != O_WRONLY ? RUN_READABLE : 0) |
                      ((flags & O_ACCMODE) != O_RDONLY ? RUN_WRITABLE : 0) |
                      (flags & O_CREAT ? RUN_CREATE : 0) | (flags & O_TRUNC ? RUN_TRUNCATE : 0) |
                      (flags & O_APPEND ? RUN_APPEND : 0) | (flags & O_EXCL ? RUN_EXCLUSIVE : 0);
    return checked(state, ecall(ECALL_LIBC_OPEN, (uint32_t)path, access, 0));
}

_ssize_t _read_r(struct _reent *state, int descriptor, void *bytes, size_t size)
{
    return checked(state, ecall(ECALL_LIBC_READ, (uint32_t)descriptor, (uint32_t)bytes, size));
}

_ssize_t _write_r(struct _reent *state, int descriptor, const void *bytes, size_t size)
{
    return checked(state, ecall(ECALL_LIBC_WRITE, (uint32_t)descriptor, (uint32_t)bytes, size));
}

_off_t _lseek_r(struct _reent *state, int descriptor, _off_t offset, int whence)
{
    return checked(
        state, ecall(ECALL_LIBC_SEEK, (uint32_t)descriptor, (uint32_t)offset, (uint32_t)whence));
}

int _close_r(struct _reent *state, int descriptor)
{
    return checked(state, ecall(ECALL_LIBC_CLOSE, (uint32_t)descriptor, 0, 0));
}

int _isatty_r(struct _reent *state, int descriptor)
{
    (void)state;
    return descriptor < RUN_FIRST_FILE;
}

// stdio asks only in order to choose between buffering by lines and by blocks.
int _fstat_r(struct _reent *state, int descriptor, struct stat *status)
{
    *status = (struct stat){.st_mode = _isatty_r(state, descriptor) ? S_IFCHR : S_IFREG};
    return 0;
}

int _gettimeofday_r(struct _reent *state, struct timeval *now, void *zone)
{
    (void)state, (void)zone;
    *now = (struct timeval){.tv_sec = ecall(ECALL_LIBC_TIME, false, 0, 0)};
    return 0;
}

_CLOCK_T_ _times_r(struct _reent *state, struct tms *times)
{
    (void)state;
    _Static_assert(CLOCKS_PER_SEC == 1000000, "the host counts microseconds");
    *times = (struct tms){.tms_utime = ecall(ECALL_LIBC_TIME, true, 0, 0)};
    return times->tms_utime;
}

void _exit(int status)
{
    for (;;)
        ecall(ECALL_LIBC_EXIT, (uint32_t)status, 0, 0);
}

// There are no signals. This is the status that a shell shows for SIGABRT.
void abort(void)
{
    _exit(134);
}
