// Chooses the passes and runs them in order.
#include "shrink/shrink.h"

bool shrink_select(struct shrink_options *, const char *names, struct error *error)
{
    return fail(error, "no pass is called '%s'", names);
}

void shrink_program(struct program *, const struct shrink_options *, struct shrink_report *)
{
}
