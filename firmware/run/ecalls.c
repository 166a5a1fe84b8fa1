#include "run/ecalls.h"

#include "loader/check.h"
#include "loader/memory.h"
#include "monitor/session.h"
#include "rvc/isa.h"

#include <errno.h>

// For r, w, a, r+, w+ and a+. In Venus, every write goes to the end of the file.
static const uint8_t access_of_mode[] = {
    RUN_READABLE,
    RUN_WRITABLE | RUN_APPEND | RUN_CREATE | RUN_TRUNCATE,
    RUN_WRITABLE | RUN_APPEND | RUN_CREATE,
    RUN_READABLE | RUN_WRITABLE | RUN_APPEND,
    RUN_READABLE | RUN_WRITABLE | RUN_APPEND | RUN_CREATE | RUN_TRUNCATE,
    RUN_READABLE | RUN_WRITABLE | RUN_APPEND | RUN_CREATE,
};

static void give_or_eof(struct process *process, int32_t result)
{
    process_give(process, (uint32_t)(result < 0 ? -1 : result));
}

// The string in a1; an empty one if the program has crashed over it.
static const char *string_argument(struct process *process)
{
    uint32_t start = process_argument(process, RV_A1);
    for (uint32_t at = start;; at++) {
        if (!guest_may_read(process->guest, at, 1)) {
            process_crash(process, FINDING_BAD_LOAD, RV_A1, at);
            return "";
        }
        if (!*(const char *)at) {
            check_ecall_reads(process->guest, start, at - start);
            return (const char *)start;
        }
    }
}

// Venus has no descriptors below 3.
static uint32_t file_argument(struct process *process)
{
    uint32_t descriptor = process_argument(process, RV_A1);
    return descriptor < RUN_FIRST_FILE ? RUN_DESCRIPTORS : descriptor;
}

static int32_t open_file(struct process *process, unsigned access)
{
    int32_t descriptor = files_open(&process->files, string_argument(process), access);
    if (descriptor == -EMFILE)
        process_warn(process, RUN_TOO_MANY_FILES, 0);
    return descriptor;
}

// A program may ask for far more than its buffer holds, as long as the file is shorter.
static int32_t read_file(struct process *process, uint32_t descriptor)
{
    struct guest *guest = process->guest;
    uint32_t buffer = process_argument(process, RV_A2);
    uint32_t size = process_argument(process, RV_A3);
    uint32_t room = size;
    if ((int32_t)size < 0)
        return -EINVAL;
    if (!guest_may_write(guest, buffer, size))
        room = memory_is_data(guest, buffer) ? guest->memory_end - buffer : 0;
    int32_t count = files_read(&process->files, descriptor, (uint8_t *)buffer, room);
    if (count > 0)
        check_ecall_writes(guest, buffer, (uint32_t)count);
    if (room < size && count == (int32_t)room &&
        files_read(&process->files, descriptor, (uint8_t[1]){0}, 1) > 0)
        return process_crash(process, FINDING_BAD_STORE, RV_A2, buffer + room);
    return count;
}

static int32_t write_file(struct process *process, uint32_t descriptor, uint64_t size)
{
    uint32_t buffer = process_argument(process, RV_A2);
    if (size > INT32_MAX)
        return -EINVAL;
    if (size && !guest_may_read(process->guest, buffer, (uint32_t)size))
        return process_crash(process, FINDING_BAD_LOAD, RV_A2, buffer);
    check_ecall_reads(process->guest, buffer, (uint32_t)size);
    return files_write(&process->files, descriptor, (const uint8_t *)buffer, (uint32_t)size);
}

static int32_t write_items(struct process *process)
{
    uint32_t count = process_argument(process, RV_A3);
    int32_t size = write_file(process, file_argument(process),
                              (uint64_t)count * process_argument(process, RV_A4));
    return size > 0 ? (int32_t)count : size;
}

static uint32_t ask_time(struct process *process, bool since_start)
{
    uint32_t times[2];
    files_settle(&process->files);
    session_write_u8(RUN_TIME);
    session_read(times, sizeof times);
    return times[since_start];
}

static int32_t serve_libc(struct process *process, uint32_t number)
{
    const uint32_t *x = process->guest->x;
    switch (number) {
    case ECALL_LIBC_EXIT:
        process_exit(process, process_argument(process, RV_A1));
        return 0;
    case ECALL_LIBC_SBRK:
        return (int32_t)serve_libc_sbrk(process);
    case ECALL_LIBC_OPEN:
        return open_file(process, x[RV_A2]);
    case ECALL_LIBC_READ:
        return read_file(process, x[RV_A1]);
    case ECALL_LIBC_WRITE:
        return write_file(process, x[RV_A1], x[RV_A3]);
    case ECALL_LIBC_SEEK:
        return files_seek(&process->files, x[RV_A1], x[RV_A2], (uint8_t)x[RV_A3]);
    case ECALL_LIBC_CLOSE:
        return files_close(&process->files, x[RV_A1]);
    case ECALL_LIBC_TIME:
        return (int32_t)ask_time(process, x[RV_A1]);
    default:
        return process_crash(process, FINDING_ECALL, RV_A0, number);
    }
}

void ecall_serve(struct process *process)
{
    uint32_t number = process_argument(process, RV_A0);
    // A read, the most frequent call, shows the user nothing.
    if (number != ECALL_FREAD && !process_check_stack(process))
        return;
    switch (number) {
    case ECALL_PRINT_INT:
        print_int(process, process_argument(process, RV_A1));
        break;
    case ECALL_PRINT_STRING:
        print_string(process, string_argument(process));
        break;
    case ECALL_PRINT_CHAR:
        print_char(process, (char)process_argument(process, RV_A1));
        break;
    case ECALL_PRINT_HEX:
        print_hex(process, process_argument(process, RV_A1));
        break;
    case ECALL_ATOI:
        process_give(process, parse_int(string_argument(process)));
        break;
    case ECALL_SBRK:
        process_give(process, serve_sbrk(process));
        break;
    case ECALL_HEAP:
        serve_heap(process);
        break;
    case ECALL_EXIT:
        process_exit(process, 0);
        break;
    case ECALL_EXIT_WITH_CODE:
        process_exit(process, process_argument(process, RV_A1));
        print_string(process, "\nExited with error code ");
        print_int(process, process->status);
        print_char(process, '\n');
        break;
    case ECALL_FOPEN: {
        uint32_t mode = process_argument(process, RV_A2);
        give_or_eof(process,
                    mode < sizeof access_of_mode ? open_file(process, access_of_mode[mode]) : -1);
        break;
    }
    case ECALL_FREAD: {
        int32_t count = read_file(process, file_argument(process));
        give_or_eof(process, count ? count : -1);
        break;
    }
    case ECALL_FWRITE:
        give_or_eof(process, write_items(process));
        break;
    case ECALL_FCLOSE:
        give_or_eof(process, files_close(&process->files, file_argument(process)));
        break;
    case ECALL_FFLUSH:
        give_or_eof(process, files_flush(&process->files, file_argument(process)));
        break;
    case ECALL_FEOF:
        give_or_eof(process, files_at_end(&process->files, file_argument(process)));
        break;
    case ECALL_FERROR:
        give_or_eof(process, files_failed(&process->files, file_argument(process)));
        break;
    default:
        process_give(process, (uint32_t)serve_libc(process, number));
    }
}
