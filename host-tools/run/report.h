// What `halfword run` tells the user about a program, on standard error.
#ifndef RUN_REPORT_H
#define RUN_REPORT_H

#include "run/wire.h"
#include "toolchain/firmware.h"

struct run_report {
    const struct binary *binary;
    const struct firmware *firmware;
    bool has_small_memory;
    GArray *said; // of struct finding
    unsigned faults;
};

void run_report_init(struct run_report *report, const struct binary *binary,
                     const struct firmware *firmware, const struct device_info *board);
void run_report_clear(struct run_report *report);

void run_report_finding(struct run_report *report, const struct finding *finding);
void run_report_warning(const struct run_report *report, const struct run_warning *warning);
void run_report_crash(const struct run_report *report, const struct run_crash *crash);

#endif
