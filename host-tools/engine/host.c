#include "engine/engine.h"

static bool translate_here(struct engine *engine, struct rvc_job *job, enum rvc_status *status,
                           struct error *error)
{
    if (job->count > engine->word_limit)
        return fail(error, "%u instructions are more than the limit of %u", job->count,
                    engine->word_limit);
    *status = rvc_translate(job);
    return true;
}

struct engine *host_engine(void)
{
    static struct engine engine = {.translate = translate_here, .word_limit = RVC_MAX_COUNT};
    return &engine;
}
