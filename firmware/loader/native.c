#include "loader/native.h"

#include "bsp/csr.h"
#include "bsp/timer.h"
#include "loader/memory.h"
#include "monitor/session.h"

#include <string.h>

_Static_assert(offsetof(struct guest, pc) == GUEST_PC, "switch.S");
_Static_assert(offsetof(struct guest, trap_value) == GUEST_TRAP_VALUE, "switch.S");
_Static_assert(offsetof(struct guest, monitor) == GUEST_MONITOR, "switch.S");

uint32_t native_switch(struct guest *guest);
void native_probe_pmp(void);
void native_probe_speed(void);

extern uint8_t bss_end[]; // from linker/sections.ld

#define MISA_USER_MODE (1U << ('U' - 'A'))

enum pmp_config {
    PMP_READ = 1,
    PMP_WRITE = 2,
    PMP_RUN = 4,
    PMP_TOP_OF_RANGE = 8
};

// The timer's slice adapts until it holds between this many instructions and four times as many,
// since the rate of mtime is not known.
#define SLICE_LENGTH (1U << 18)
#define FIRST_SLICE_TICKS 8U
#define LONGEST_SLICE_TICKS (1U << 20)

// A QEMU without -icount counts the host's clock in minstret. Counts are then scaled by a measured
// speed, with a margin, and with grace for the time that QEMU takes to translate the code.
#define PROBE_TURNS 2048U
#define INEXACT_MARGIN 3U
#define INEXACT_GRACE (1U << 22)

// Runs the guest until any trap. `counts` is how far minstret moved.
static uint32_t run_to_trap(struct guest *guest, bool as_user, uint32_t interrupts,
                            uint32_t *counts)
{
    uint32_t status = csr_read(mstatus);
    csr_write(mstatus,
              (status & ~(MSTATUS_MIE | MSTATUS_MPP)) | MSTATUS_MPIE | (as_user ? 0 : MSTATUS_MPP));
    uint32_t vector = csr_read(mtvec);
    uint32_t scratch = csr_read(mscratch);
    uint32_t enabled = csr_read(mie);
    csr_write(mie, interrupts);

    uint32_t before = csr_read(minstret);
    uint32_t cause = native_switch(guest);
    *counts = csr_read(minstret) - before;

    // The monitor's own handler now takes a UART interrupt that stopped the guest.
    csr_write(mie, enabled);
    csr_write(mscratch, scratch);
    csr_write(mtvec, vector);
    csr_write(mstatus, status);
    return cause;
}

static uint32_t run_probe(struct guest *guest, void (*probe)(void), uint32_t *counts)
{
    guest->pc = (uint32_t)probe;
    guest->x[RV_A0] = PROBE_TURNS;
    guest->x[RV_SP] = (uint32_t)&guest->grace;
    return run_to_trap(guest, false, 0, counts);
}

static void measure_speed(struct guest *guest)
{
    const uint32_t length = PROBE_TURNS * PROBE_TURN_LENGTH;
    uint32_t least = UINT32_MAX;
    uint32_t most = 0;
    for (int round = 0; round < 4; round++) {
        uint32_t counts;
        run_probe(guest, native_probe_speed, &counts);
        least = counts < least ? counts : least;
        most = counts > most ? counts : most;
    }
    bool exact = least >= length && most < length + 256;
    guest->counts_per_step = exact ? 0 : least / length * INEXACT_MARGIN + INEXACT_MARGIN;
}

static void set_libc_window(struct guest *guest, bool open)
{
    guest->libc_open = open;
    csr_write(pmpcfg1, open ? (PMP_TOP_OF_RANGE | PMP_READ | PMP_WRITE) << 8 : 0);
}

// Three pairs of entries, each a range: flash, the guest's memory, and newlib's variables.
static void fence_in(struct guest *guest)
{
    csr_write(pmpaddr0, (uint32_t)flash_start / 4);
    csr_write(pmpaddr1, (uint32_t)flash_end / 4);
    csr_write(pmpaddr2, (uint32_t)arena_start / 4);
    csr_write(pmpaddr3, guest->memory_end / 4);
    csr_write(pmpaddr4, (uint32_t)libc_state_start / 4);
    csr_write(pmpaddr5, (uint32_t)libc_state_end / 4);
    csr_write(pmpcfg0, (PMP_TOP_OF_RANGE | PMP_READ | PMP_RUN) << 8 |
                           (PMP_TOP_OF_RANGE | PMP_READ | PMP_WRITE | PMP_RUN) << 24);
    set_libc_window(guest, false);
}

// Without PMP, the unused bytes between the monitor's variables and the arena show whether a stack
// has overflowed that far.
static void set_canary(void)
{
    memset(bss_end, CANARY, (uint32_t)arena_start - (uint32_t)bss_end);
}

static void reboot_if_canary_died(void)
{
    for (const uint8_t *byte = bss_end; (uint32_t)byte < (uint32_t)arena_start; byte++)
        if (*byte != CANARY)
            __builtin_trap();
}

void native_init(struct guest *guest)
{
    uint32_t counts;
    guest->has_user_mode = (csr_read(misa) & MISA_USER_MODE) != 0 &&
                           run_probe(guest, native_probe_pmp, &counts) == CAUSE_MACHINE_ECALL &&
                           guest->x[RV_A0] != 0;
    if (guest->has_user_mode)
        fence_in(guest);
    else
        set_canary();
    measure_speed(guest);
    guest->slice = FIRST_SLICE_TICKS;
}

void guest_release(struct guest *guest)
{
    if (guest->has_user_mode) {
        csr_write(pmpcfg0, 0);
        set_libc_window(guest, false);
    }
}

void native_begin(struct guest *guest)
{
    guest->grace = guest->counts_per_step != 0 ? INEXACT_GRACE : 0;
    __asm__ volatile("fence.i" ::: "memory");
}

// The window shares a page with the monitor's stack, which QEMU slows down while it is open.
void native_close_libc(struct guest *guest)
{
    if (guest->libc_open)
        set_libc_window(guest, false);
}

// Returns false when the budget is spent.
static bool charge(struct guest *guest, uint32_t counts, bool slice_ended)
{
    uint32_t steps = guest->counts_per_step != 0 ? counts / guest->counts_per_step : counts;
    if (slice_ended && steps < SLICE_LENGTH && guest->slice < LONGEST_SLICE_TICKS)
        guest->slice *= 2;
    if (steps > 4 * SLICE_LENGTH) {
        guest->slice = (guest->slice + 1) / 2;
        if (guest->counts_per_step != 0)
            steps = 4 * SLICE_LENGTH; // the host was busy with something else
    }

    uint32_t forgiven = steps < guest->grace ? steps : guest->grace;
    guest->grace -= forgiven;
    steps -= forgiven;
    guest->budget -= steps < guest->budget ? steps : guest->budget;
    return guest->budget != 0;
}

enum guest_stop native_crash(struct guest *guest, enum finding_kind kind, uint32_t detail)
{
    struct finding *finding = &guest->crash;
    *finding = (struct finding){.kind = kind, .pc = guest->pc, .detail = detail};

    // An overflowing stack runs over the program's own code, which then fails in any way at all.
    uint32_t sp = guest->x[RV_SP];
    uint32_t below = guest->stack_limit - sp;
    if (sp < guest->stack_limit && below <= guest->stack_limit - (uint32_t)arena_start + 0x10000) {
        finding->kind = FINDING_STACK_OVERFLOW;
        finding->detail = guest->stack_top - guest->stack_limit;
    }

    if (!memory_is_program(guest, guest->pc)) {
        uint32_t ra = guest->x[RV_RA];
        finding->library = memory_can_run(guest, guest->pc) ? guest->pc : 0;
        finding->pc = memory_is_program(guest, ra) ? ra - 2 : 0;
    }
    return GUEST_CRASHED;
}

static bool fix_misaligned(struct guest *guest)
{
    struct instruction instruction = memory_fetch(guest->pc);
    uint32_t word = instruction.word;
    uint32_t address = access_address(guest, word);
    bool allowed =
        rv_opcode(word) == RV_STORE
            ? guest_may_write(guest, address, access_size(word))
            : rv_opcode(word) == RV_LOAD && guest_may_read(guest, address, access_size(word));
    if (allowed) {
        memory_access(guest, word, address);
        guest->pc += instruction.size;
    }
    return allowed;
}

// Deals with a trap that the guest need not know of. Returns false for any other.
static bool absorb(struct guest *guest, uint32_t cause)
{
    switch (cause) {
    case CAUSE_LOAD_MISALIGNED:
    case CAUSE_STORE_MISALIGNED:
        return (guest->image.flags & LOAD_FIX_MISALIGNED) != 0 && fix_misaligned(guest);
    case CAUSE_LOAD_FAULT:
    case CAUSE_STORE_FAULT:
        if (!guest->has_user_mode || guest->libc_open ||
            !memory_is_libc_state(guest->trap_value, 1))
            return false;
        set_libc_window(guest, true);
        return true;
    default:
        if ((cause & CAUSE_INTERRUPT) == 0)
            return false;
        session_poll();
        return true;
    }
}

static enum guest_stop stop_for(struct guest *guest, uint32_t cause)
{
    switch (cause) {
    case CAUSE_USER_ECALL:
    case CAUSE_MACHINE_ECALL:
        return GUEST_ECALL;
    case CAUSE_BREAKPOINT:
        return GUEST_EBREAK;
    case CAUSE_LOAD_MISALIGNED:
    case CAUSE_STORE_MISALIGNED:
        return native_crash(guest, FINDING_MISALIGNED, guest->trap_value);
    case CAUSE_LOAD_FAULT:
        return native_crash(guest, FINDING_BAD_LOAD, guest->trap_value);
    case CAUSE_STORE_FAULT:
        return native_crash(guest, FINDING_BAD_STORE, guest->trap_value);
    default:
        break;
    }
    if (guest->pc == GUEST_RETURN_ADDRESS || guest->pc == NATIVE_RETURN_ADDRESS)
        return GUEST_RETURNED;
    if (memory_can_run(guest, guest->pc))
        return native_crash(guest, FINDING_ILLEGAL, guest->pc);
    bool returned = guest->pc == (guest->x[RV_RA] & ~1U);
    return native_crash(guest, returned ? FINDING_BAD_RETURN : FINDING_BAD_JUMP, guest->pc);
}

static enum guest_stop run_to_stop(struct guest *guest)
{
    bool has_budget = guest->budget != GUEST_NO_BUDGET;
    for (;;) {
        if (has_budget)
            timer_wake_at(timer_now() + guest->slice);
        uint32_t counts;
        uint32_t cause = run_to_trap(guest, guest->has_user_mode,
                                     MIE_EXTERNAL | (has_budget ? MIE_TIMER : 0), &counts);
        if (has_budget && !charge(guest, counts, cause == CAUSE_TIMER_INTERRUPT))
            return native_crash(guest, FINDING_ENDLESS, guest->full_budget);
        if (!absorb(guest, cause))
            return stop_for(guest, cause);
    }
}

enum guest_stop native_resume(struct guest *guest)
{
    guest->ran_natively = true;
    enum guest_stop stop = run_to_stop(guest);
    if (!guest->has_user_mode && stop != GUEST_ECALL)
        reboot_if_canary_died();
    return stop;
}
