// Shows a failed case: its input, the expected value and the actual one.
#ifndef LAB_FAILED_CASE_H
#define LAB_FAILED_CASE_H

#include "lab/grade.h"
#include "lab/wire.h"

// `output` is the array or string that the function left.
struct failed_case failed_case_describe(enum problem problem, const struct lab_outcome *outcome,
                                        const uint8_t *output, size_t size);

#endif
