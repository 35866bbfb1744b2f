/* A runtime with one pool, and threads that follow scripts with a letter for each action:
 *
 *   s  submit a short task                       o  open the next gate
 *   b  submit one that waits at the first gate   t  let 2 ms pass
 *   B  submit one that waits at both gates       .  wait for the others to rest (in `before`)
 *   c  submit one with a cleanup                 R  reconfigure to `change`
 *   f  submit one that submits a follow-up       X  shut down, for as long as it takes
 *   e  post an essential one                     Z  shut down, with no time to drain
 *                                                w  sleep for 2 ms */
#ifndef MODEL_POOL_SCENARIO_H
#define MODEL_POOL_SCENARIO_H

#include <rondo/rondo.h>

#define MOST_SCRIPTS 4

enum freezing {
    FREEZE_NOBODY,
    FREEZE_SUBMITTER,
    FREEZE_ANYONE,
};

struct pool_scenario {
    rondo_pool_options options; /* here .spin defaults to none, and .when_full to rejecting */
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
