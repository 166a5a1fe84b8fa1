// A student's file: assembles it, and reads what it says of itself.
#ifndef LAB_SUBMISSION_H
#define LAB_SUBMISSION_H

#include "lab/grade.h"
#include "toolchain/firmware.h"

// Fills in the grade's names and warnings. `compress_with` may be NULL.
struct binary *submission_build(const char *path, const struct firmware *firmware,
                                struct engine *compress_with, struct grade *grade,
                                struct error *error);

// The problems that its word `test` asks for.
uint32_t submission_tests(const struct binary *binary, struct grade *grade);

// The address of a problem's function, or 0 if the submission has none.
uint32_t submission_entry(const struct binary *binary, enum problem problem);
uint32_t submission_comparator(const struct binary *binary);

#endif
