#include "run/process.h"

#include "loader/check.h"
#include "monitor/session.h"
#include "rvc/isa.h"

#include <errno.h>

uint32_t process_argument(struct process *process, unsigned reg)
{
    check_ecall_uses(process->guest, reg);
    return process->guest->x[reg];
}

void process_give(struct process *process, uint32_t result)
{
    if (process->state != PROCESS_RUNNING)
        return;
    process->guest->x[RV_A0] = result;
    check_ecall_sets(process->guest, RV_A0);
}

void process_exit(struct process *process, uint32_t status)
{
    process->status = status;
    process->state = PROCESS_EXITED;
}

int32_t process_crash(struct process *process, enum finding_kind kind, unsigned reg,
                      uint32_t detail)
{
    guest_crash(process->guest, kind, detail);
    process->guest->crash.reg = reg;
    process->state = PROCESS_CRASHED;
    return -EFAULT;
}

bool process_check_stack(struct process *process)
{
    const struct guest *guest = process->guest;
    if (!heap_met_stack(&process->heap))
        return true;
    process_crash(process, FINDING_STACK_OVERFLOW, 0, guest->stack_top - guest->stack_limit);
    return false;
}

void process_warn(struct process *process, enum run_warning_kind kind, uint32_t detail)
{
    if (process->warned & 1U << kind)
        return;
    process->warned |= 1U << kind;
    struct run_warning warning = {.kind = kind,
                                  .pc = process->guest->pc,
                                  .ra = process->guest->x[RV_RA],
                                  .detail = detail,
                                  .room = heap_room(&process->heap)};
    session_write_u8(RUN_WARNING);
    session_write(&warning, sizeof warning);
}
