// The checker's state, shared by its parts:
//   check.c   starting, reporting, and what ecalls say
//   step.c    one instruction at a time
//   jumps.c   where jumps lead, into libc and out of it
//   shadow.c  what is known of each byte, and where undefined values came from
//   calls.c   the calls in progress
//   returns.c what a return must do, and what it leaves undefined
//   library.c what libc's functions are known to do
#ifndef LOADER_CHECKER_H
#define LOADER_CHECKER_H

#include "loader/check.h"
#include "loader/memory.h"

#define BIT(number) (1U << (number))
#define BITS(first, last) ((2U << (last)) - BIT(first))

// Follow it with a block.
#define FOR_EACH_REGISTER(reg, set)                                         \
    for (uint32_t rest_ = (set), reg = 0; rest_ != 0; rest_ >>= 1, (reg)++) \
        if (rest_ & 1)

#define KEPT_REGISTERS (BIT(RV_GP) | BIT(RV_TP) | BITS(RV_S0, RV_S1) | BITS(RV_S2, RV_S11))
#define SCRATCH_REGISTERS (BITS(RV_T0, RV_T2) | BITS(RV_A2, RV_A7) | BITS(RV_T3, RV_T6))

// Copying an undefined value is harmless, so it is followed until something depends on it. This is
// the finding to make then. pc is 0 until an instruction first picks the value up.
struct origin {
    uint32_t pc;
    uint32_t detail;
    uint8_t kind;
    uint8_t reg;
};

struct spill {
    uint32_t address;
    struct origin origin;
};

// Kept in struct call's `changed`, in the bits of registers that are not kept.
enum call_flag {
    CALL_BOUND = BIT(RV_T0), // by the convention
    CALL_PLAIN = BIT(RV_T1), // to the first function, and the plan says is_plain
    CALL_FROM_LIBRARY = BIT(RV_T2),
    CALL_MAY_HAVE_STACK_ARGUMENTS = BIT(RV_A0)
};

// A call, or a `jal ra` used as a goto: only a return tells them apart, so only a return reports.
struct call {
    uint32_t callee;
    uint32_t return_address;
    uint32_t sp;
    // The kept registers that the caller had changed, with enum call_flag in the other bits.
    // A struct displaced for each lies just below this structure.
    uint32_t changed;
};

struct displaced {
    uint32_t value_at_entry;
    uint32_t written_at;
};

// A call into libc.
struct excursion {
    uint32_t function;
    uint32_t site;
};

enum check_mode {
    CHECK_OFF,
    CHECK_STEPPING,
    CHECK_AT_SPEED
};

#define SPILL_COUNT 8
#define SEEN_COUNT 16

struct check {
    uint32_t undefined[32]; // the bits of each register that are
    uint32_t written_at[32];
    uint32_t at_entry[32]; // the kept registers when the innermost call began
    struct origin origins[32];

    struct check_plan plan;
    enum check_mode mode;
    uint32_t steps;
    struct check_sightings sightings;
    uint32_t deepest_call; // the lowest sp at any call so far
    uint32_t sp_lost_at;   // where sp left the guest's memory; 0 while it is inside
    bool has_empty_block;  // malloc has been asked for 0 bytes
    bool has_own_stack;    // sp was given a new place, so its limit is not known
    bool in_library;
    struct excursion library, interrupted_library;

    uint8_t *shadow; // an enum memory_state in two bits for each byte from shadow_start
    uint32_t shadow_start;
    uint32_t lowest_store; // on the stack
    struct spill spills[SPILL_COUNT];
    uint32_t next_spill;

    struct call *call; // the innermost; they grow upward from first_call
    struct call *first_call;
    uint32_t calls_end;
    struct {
        uint32_t callee, sp, return_address;
    } unfollowed; // the outermost call for which there was no room, if sp is not 0
    struct {
        struct call *call;
        uint32_t pc, address;
    } trespass; // a store above the sp that `call` began with, if it is not NULL

    struct {
        uint32_t function, return_address, block, size;
    } allocator; // the call of it in progress, if function is not 0

    uint32_t seen[SEEN_COUNT]; // the latest findings, hashed
    uint32_t seen_count;
};

// What a register holds that nothing has set: odd, far from any memory, and its own.
#define FIRST_JUNK 0xbad00001U
#define JUNK_STEP 0x4000U

// Where the program is: inside libc, that is the call.
RV_INLINE uint32_t checker_place(const struct guest *guest)
{
    return guest->check->in_library ? guest->check->library.site : guest->pc;
}

RV_INLINE void checker_set_register(struct guest *guest, unsigned rd, uint32_t value,
                                    uint32_t undefined)
{
    struct check *check = guest->check;
    if (rd == RV_ZERO)
        return;
    guest->x[rd] = value;
    check->undefined[rd] = undefined;
    if (rd == RV_SP && memory_is_own(guest, value, 0))
        check->sp_lost_at = 0;
    else if (rd == RV_SP && check->sp_lost_at == 0)
        check->sp_lost_at = checker_place(guest);
    if (!check->in_library)
        check->written_at[rd] = guest->pc;
}

// ---- check.c ----

// How much of `room` the guest can have if the checker takes the rest.
uint32_t checker_guest_share(uint32_t room);
struct check *checker_create(const struct guest *guest, uint32_t start, uint32_t end);
enum guest_stop checker_resume(struct guest *guest);

void checker_report(struct guest *guest, const struct finding *finding);
void checker_report_here(struct guest *guest, enum finding_kind kind, uint32_t detail);
struct finding checker_finding_for(const struct guest *guest, struct origin origin);

// Something depends on the register: reports it if it is undefined.
void checker_depends_on(struct guest *guest, unsigned reg);

// Fills in guest->crash and returns false.
bool checker_crash(struct guest *guest, enum finding_kind kind, uint32_t detail);

// Gives up what is known, before code runs unwatched. A plain call leaves the frames above it be.
void checker_let_run(struct guest *guest, bool is_plain_call);

// ---- step.c ----

// Runs up to `count` instructions. Returns false if the guest stopped, with the reason in *stop.
bool step_many(struct guest *guest, uint32_t count, enum guest_stop *stop);

// ---- jumps.c ----

// Carries out a jal or jalr. *next is the following instruction, and becomes the target.
bool jumps_jump(struct guest *guest, uint32_t word, uint32_t *next);
bool jumps_branch(struct guest *guest, uint32_t target);

// ---- shadow.c ----

// The undefined bits of what lies there, and if there are any, their origin.
uint32_t shadow_load(struct guest *guest, uint32_t address, uint32_t size, struct origin *origin);

// Call it once the bytes are in place.
void shadow_store(struct guest *guest, uint32_t address, uint32_t size, uint32_t undefined,
                  const struct origin *origin);

// The origin of an undefined register's value, as this instruction picks it up.
struct origin shadow_pick_up(const struct guest *guest, unsigned reg);
bool shadow_came_from_unwritten_stack(const struct check *check, unsigned reg);
void shadow_undefine(struct check *check, uint32_t registers, enum finding_kind kind,
                     uint32_t detail);

// ---- calls.c ----

void calls_begin(struct guest *guest);

// A jump that links in ra. pc is still at it.
void calls_enter(struct guest *guest, uint32_t callee);

// Whether a call in progress would return there.
bool calls_await(const struct guest *guest, uint32_t target);

// Any other jump through a register. Returns whether it was the return from a call in progress.
bool calls_leave(struct guest *guest, uint32_t target);

// The return from code that ran at full speed. Returns where it leads.
uint32_t calls_leave_at_speed(struct guest *guest);

// A store through sp.
void calls_note_store(struct guest *guest, uint32_t address);

// ---- returns.c ----

// The innermost call returns, with these kept registers changed.
void returns_judge(struct guest *guest, uint32_t changed);

// ---- library.c ----

// Call it at each jump inside libc.
void library_follow_jump(struct guest *guest, uint32_t target);

// libc calls the program: the registers that it is known to pass nothing in.
uint32_t library_junk_arguments(uint32_t function);

// Which of a0 and a1 are known to hold no result of this function.
uint32_t library_junk_results(uint32_t function);

#endif
