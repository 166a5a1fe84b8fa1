// The two steps of toolchain_build.
#ifndef TOOLCHAIN_STEPS_H
#define TOOLCHAIN_STEPS_H

#include "toolchain/tool.h"
#include "toolchain/toolchain.h"

// The name in the workspace of a source's object. Free it with g_free.
char *object_name(size_t source_index);

// Makes the object of one source.
MUST_CHECK bool compile_source(const struct build *build, size_t source_index,
                               struct workspace *workspace, struct error *error);

// Links the objects of all the sources.
struct binary *link_objects(const struct build *build, struct workspace *workspace,
                            struct error *error);

#endif
