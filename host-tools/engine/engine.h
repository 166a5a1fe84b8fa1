// Runs the translator core somewhere: in this process, or on a target. Both give the same bytes.
#ifndef ENGINE_ENGINE_H
#define ENGINE_ENGINE_H

#include "base/error.h"
#include "rvc/rvc.h"

struct engine {
    // Does what rvc_translate does. False means that the job could not run: it has more words than
    // the limit, or the link failed. What the core says of the code is in *status.
    bool (*translate)(struct engine *engine, struct rvc_job *job, enum rvc_status *status,
                      struct error *error);
    uint32_t word_limit; // for one job
};

struct engine *host_engine(void);

#endif
