// Runs a guest on the processor itself.
#ifndef LOADER_NATIVE_H
#define LOADER_NATIVE_H

// Offsets in struct guest, for switch.S.
#define GUEST_PC 128
#define GUEST_TRAP_VALUE 132
#define GUEST_MONITOR 136

// native_resume also stops here, with GUEST_RETURNED: the end of a call that the checker let run.
#define NATIVE_RETURN_ADDRESS 0x00000fe0

// The instructions in one turn of native_probe_speed.
#define PROBE_TURN_LENGTH 8

#ifndef __ASSEMBLER__

#include "loader/guest.h"

// Finds out what the chip has, and fences the guest in.
void native_init(struct guest *guest);

void native_begin(struct guest *guest);
enum guest_stop native_resume(struct guest *guest);

// Fills in guest->crash and returns GUEST_CRASHED.
enum guest_stop native_crash(struct guest *guest, enum finding_kind kind, uint32_t detail);

// Shuts the guest out of newlib's variables until it next asks for them.
void native_close_libc(struct guest *guest);

#endif
#endif
