/* A pool on a stage (see stage.h). Its scripts have these letters:
 *
 *   s  submit a short task                       e  post an essential one
 *   b  submit one that waits at the first gate   o  open the next gate
 *   B  submit one that waits at both gates       R  reconfigure to `change`
 *   c  submit one with a cleanup                 X  shut down, for as long as it takes
 *   f  submit one that submits a follow-up       Z  shut down, with no time to drain
 *   v  submit one that suspends until called     u  call those
 *   V  submit one that does as v, then as b */
#ifndef MODEL_POOL_SCENARIO_H
#define MODEL_POOL_SCENARIO_H

#include "stage.h"

enum freezing {
    FREEZE_NOBODY,
    FREEZE_SUBMITTER,
    FREEZE_ANYONE,
};

struct pool_scenario {
    rondo_pool_options options;
    char *before;
    char *scripts[MOST_SCRIPTS];
    rondo_pool_limits change;
    bool timed;   /* tasks are sampled, as at low rates; otherwise they take the fast path */
    bool ordered; /* one worker runs them all, so each submitter's tasks must start in order */
    bool roomy;   /* the queue never fills, so nothing may be refused as full */
    bool races_to_the_end; /* schedules also differ after the first rest, and in rondo_close() */
    enum freezing freezing;
};

/* `arg` is a struct pool_scenario. */
void pool_scenario_run(const void *arg);

#endif
