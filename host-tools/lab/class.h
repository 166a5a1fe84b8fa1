// All the submissions of one run.
#ifndef LAB_CLASS_H
#define LAB_CLASS_H

#include "lab/marker.h"

struct class
{
    GPtrArray *paths; // NULL stands for the built-in functions
    GArray *grades;   // a struct grade for each
};

void class_init(struct class *class);
void class_clear(struct class *class);

void class_add_file(struct class *class, const char *path);

// Adds each .S or .s file in the folder or below it, in order of name. Hidden ones are left out.
void class_add_folder(struct class *class, const char *folder);

// Starts a QEMU for each processor, if the target is QEMU.
MUST_CHECK bool class_grade(struct class *class, const struct lab_options *options,
                            struct error *error);

#endif
