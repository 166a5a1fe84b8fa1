// After a wild jump, or a crash deep inside libc, the chip does not say where the program was.
#ifndef RUN_SUSPECTS_H
#define RUN_SUSPECTS_H

#include "loader/guest.h"
#include "run/wire.h"

// The instructions that fit the registers and the stack of a crashed guest.
struct run_suspects find_suspects(const struct guest *guest);

#endif
