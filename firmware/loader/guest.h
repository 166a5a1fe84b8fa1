// A guest is a loaded program. It runs in user mode behind PMP where the chip has them, and
// otherwise in machine mode. The arena holds, upward:
//
//   veneers, code, constants | a gap | data, zeroed data | heap and stack | struct guest, checker
//   arena_start         code_end   data_start       image_end        memory_end
//
// The heap and stack may lie in the gap instead.
// The guest may read, write and run all below memory_end, read and run flash, and change newlib's
// own variables.
#ifndef LOADER_GUEST_H
#define LOADER_GUEST_H

#include "loader/wire.h"

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

// The guest's first function returns here. Nothing is mapped at this address on any board.
#define GUEST_RETURN_ADDRESS 0x00000ff0U
#define GUEST_NO_BUDGET UINT32_MAX
#define GUEST_STACK_ALIGNMENT 16U

// So many bytes from stack_top upward are taken for the frame of the first function's caller.
#define GUEST_CALLERS_FRAME 64U

enum guest_stop {
    GUEST_RETURNED,
    GUEST_ECALL,  // pc is at the instruction: call guest_skip before resuming
    GUEST_EBREAK, // likewise
    GUEST_CRASHED // `crash` says how, and x and pc are as they were then
};

struct guest {
    uint32_t x[32];
    uint32_t pc;
    uint32_t trap_value;  // mtval
    uint32_t monitor[16]; // the monitor's registers while the guest runs

    struct load_request image;
    uint32_t program_start, program_end; // the code that is not libc's
    uint32_t memory_end;
    uint32_t stack_limit; // starts as image_end; move it when the heap takes memory
    uint32_t stack_top;   // sp at guest_enter
    uint32_t heap_start, heap_end;

    uint32_t budget; // instructions left
    struct finding crash;
    struct check *check; // NULL unless LOAD_CHECKED
    void *service;       // the bytes that guest_receive was asked for, out of the guest's reach

    // The loader's own.
    uint32_t full_budget;
    uint32_t grace;           // instructions that go uncharged where minstret is not exact
    uint32_t slice;           // of the timer, in ticks of mtime
    uint32_t counts_per_step; // of minstret for an instruction, or 0 where it is exact
    bool has_user_mode;
    bool libc_open;
    bool ran_natively; // since guest_enter
};

// Lays out the arena for an image. Returns NULL if it does not fit. All of the guest's memory is
// zero, and *room is its size, or the most that it could be.
struct guest *guest_create(const struct load_request *image, size_t service_size, uint32_t *room);

// Serves the host's loader_send. Returns NULL if the program does not fit, which the host has
// been told. All of the guest's memory past the bytes sent is zero.
struct guest *guest_receive(size_t service_size);

// Reads the bytes of the image from the host again, and clears its zeroed data.
void guest_receive_bytes(struct guest *guest);

// Gives newlib's malloc this part of the guest's memory, and forgets what it held before.
void guest_place_heap(struct guest *guest, uint32_t start, uint32_t end);

// Prepares a call: ra is GUEST_RETURN_ADDRESS, and the other registers are 0. The caller
// then sets the arguments in x, and calls check_begin if the call is to be checked.
void guest_enter(struct guest *guest, uint32_t entry, uint32_t sp, uint32_t budget);

// Runs the guest until it needs its caller, keeping session_poll alive meanwhile.
enum guest_stop guest_resume(struct guest *guest);

// Fills in guest->crash, for a reason of the caller's own.
void guest_crash(struct guest *guest, enum finding_kind kind, uint32_t detail);

// Takes the fence down, which would slow the next job on QEMU.
void guest_release(struct guest *guest);

// Moves pc past the ecall or ebreak that it stopped at.
void guest_skip(struct guest *guest);

// Whether an ecall may read or write these bytes for the guest.
bool guest_may_read(const struct guest *guest, uint32_t address, uint32_t size);
bool guest_may_write(const struct guest *guest, uint32_t address, uint32_t size);

// Makes a function or variable of the firmware available to loaded programs, and keeps it in the
// image. Use it at file scope in any firmware file.
#define GUEST_EXPORT(name)                                 \
    __asm__(".pushsection .rodata.guest_exports, \"aR\"\n" \
            ".balign 4\n"                                  \
            "guest_export." #name ": .word " #name "\n"    \
            ".popsection")

#endif
