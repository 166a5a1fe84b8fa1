#include "bsp/board.h"

const struct board board = {.name = "virt", .timer_hz = 10000000, .may_sleep = true};
