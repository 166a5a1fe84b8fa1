// A running program: the guest, its heap and its files.
#ifndef RUN_PROCESS_H
#define RUN_PROCESS_H

#include "run/files.h"
#include "run/heap.h"

enum process_state {
    PROCESS_RUNNING,
    PROCESS_EXITED,
    PROCESS_CRASHED // the guest's `crash` says how
};

struct process {
    struct guest *guest;
    enum process_state state;
    uint32_t status;
    uint32_t warned; // a bit for each enum run_warning_kind
    struct heap heap;
    struct files files;
};

// An ecall takes its arguments and gives its result through these, so that the checker knows.
uint32_t process_argument(struct process *process, unsigned reg);
void process_give(struct process *process, uint32_t result);

void process_exit(struct process *process, uint32_t status);

// Returns -EFAULT.
int32_t process_crash(struct process *process, enum finding_kind kind, unsigned reg,
                      uint32_t detail);

// Crashes and returns false if the stack has run into the heap, so that no result rests on that.
bool process_check_stack(struct process *process);

// Tells the user, once for each kind.
void process_warn(struct process *process, enum run_warning_kind kind, uint32_t detail);

#endif
