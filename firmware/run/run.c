#include "run/run.h"

#include "loader/check.h"
#include "monitor/session.h"
#include "run/ecalls.h"
#include "run/suspects.h"
#include "rvc/isa.h"

#include <stdlib.h>
#include <string.h>

// Venus has memory above the arguments too, and a prologue that adds to sp gets away with it.
#define HEADROOM_SHARE 64

static void send_finding(struct guest *guest, const struct finding *finding)
{
    (void)guest;
    session_write_u8(RUN_FINDING);
    session_write(finding, sizeof *finding);
}

// Returns argv, at which the stack starts. The host has asked the loader for this much room.
static uint32_t receive_arguments(const struct guest *guest, const struct run_start *start)
{
    uint32_t table_size = (start->argument_count + 1) * sizeof(char *);
    uint32_t top = guest->memory_end - start->argument_bytes;
    char *text = (char *)(top - (top - table_size - guest->image.image_end) / HEADROOM_SHARE);
    char **argv = (char **)(((uint32_t)text - table_size) & ~(GUEST_STACK_ALIGNMENT - 1));
    session_read(text, start->argument_bytes);
    for (uint32_t i = 0; i < start->argument_count; i++) {
        argv[i] = text;
        text += strlen(text) + 1;
    }
    return (uint32_t)argv;
}

static void begin(struct process *process, const struct run_start *start)
{
    struct guest *guest = process->guest;
    uint32_t argv = receive_arguments(guest, start);
    guest_place_heap(guest, 0, 0); // so that newlib asks by ecall: see _sbrk_r
    heap_init(&process->heap, guest);
    files_init(&process->files);
    guest_enter(guest, start->entry, argv, GUEST_NO_BUDGET);
    guest->x[RV_A0] = start->argument_count;
    guest->x[RV_A1] = argv;
    // All eight count as set: course programs take a2 to start as zero.
    if (guest->image.flags & LOAD_CHECKED)
        check_begin(guest, &(struct check_plan){
                               .report = send_finding, .arguments = 8, .steps = CHECK_EVERY_STEP});
}

static void leave_main(struct process *process, uint32_t status, bool uses_libc)
{
    struct guest *guest = process->guest;
    if (!process_check_stack(process))
        return;
    if (uses_libc) {
        guest_enter(guest, (uint32_t)exit, guest->stack_top, GUEST_NO_BUDGET);
        guest->x[RV_A0] = status;
    } else {
        process_exit(process, status);
    }
}

static void serve_next_stop(struct process *process, bool uses_libc)
{
    struct guest *guest = process->guest;
    enum guest_stop stop = guest_resume(guest);
    if (stop == GUEST_CRASHED) {
        process->state = PROCESS_CRASHED;
    } else if (stop == GUEST_RETURNED) {
        leave_main(process, guest->x[RV_A0], uses_libc);
    } else if (stop == GUEST_ECALL && guest->x[RV_A0] == ECALL_LEAVE_MAIN) {
        leave_main(process, guest->x[RV_A1], uses_libc);
    } else {
        if (stop == GUEST_ECALL)
            ecall_serve(process);
        if (process->state == PROCESS_RUNNING)
            guest_skip(guest);
    }
}

static void send_ending(struct process *process)
{
    const struct guest *guest = process->guest;
    files_settle(&process->files);
    if (process->state == PROCESS_EXITED) {
        session_write_u8(RUN_EXIT);
        session_write_u32(process->status);
        return;
    }
    session_write_u8(RUN_CRASH);
    session_write(&guest->crash, sizeof guest->crash);
    struct run_suspects suspects = find_suspects(guest);
    session_write(&suspects, sizeof suspects);
    session_write(guest->x, sizeof guest->x);
    session_write_u32(guest->pc);
}

void run_serve(void)
{
    struct guest *guest = guest_receive(sizeof(struct process));
    if (!guest)
        return;
    struct process *process = memset(guest->service, 0, sizeof *process);
    struct run_start start;
    process->guest = guest;
    session_read(&start, sizeof start);
    begin(process, &start);
    while (process->state == PROCESS_RUNNING)
        serve_next_stop(process, start.uses_libc);
    send_ending(process);
    guest_release(guest);
}
