#include "bsp/board.h"

// A sleeping FE310-G000 can be hard to reflash.
const struct board board = {.name = "hifive1", .timer_hz = 32768, .may_sleep = false};
