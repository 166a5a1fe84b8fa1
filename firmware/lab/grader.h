// Grades one problem of a loaded submission, or of the built-in functions.
#ifndef LAB_GRADER_H
#define LAB_GRADER_H

#include "lab/trial.h"

// The guest's `service` has room for a struct trial.
struct marks grader_grade(struct guest *guest, const struct lab_request *request,
                          enum problem problem);

#endif
