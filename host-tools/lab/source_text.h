// What can be told of a student's file without assembling it.
#ifndef LAB_SOURCE_TEXT_H
#define LAB_SOURCE_TEXT_H

#include <glib.h>

bool source_has_suffix(const char *path);

// Whether it is a .S or .s file with the label of a problem's function.
bool source_is_submission(const char *path);

// The file's text with // for the # of each comment that the preprocessor would take for a
// directive, and a warning for each. NULL if it has no such comment.
char *source_with_plain_comments(const char *path, GString *warnings);

#endif
