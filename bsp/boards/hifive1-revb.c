#include "bsp/board.h"

const struct board board = {.name = "hifive1-revb", .timer_hz = 32768, .may_sleep = true};
