#include "bsp/board.h"

const struct board board = {.name = "sifive_e", .timer_hz = 10000000, .may_sleep = true};
