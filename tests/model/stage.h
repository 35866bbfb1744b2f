/* What the scenarios share: a runtime with one pool, and threads that follow scripts. A script has
 * a letter for each action. These mean the same in all, and a scenario adds its own:
 *
 *   t  let 2 ms pass        .  wait for the others to rest (in `before`)
 *   w  sleep for 2 ms       >  step the wall clock an hour forward, and < an hour back */
#ifndef MODEL_STAGE_H
#define MODEL_STAGE_H

#include <rondo/rondo.h>

#define MOST_SCRIPTS 4
#define LONGER_THAN_A_STALL RONDO_MS(2)

#define MUST_SUCCEED(call) MODEL_REQUIRE((call) == 0, "%s", rondo_error())

extern struct stage {
    rondo_runtime *runtime;
    rondo_pool *pool;
    void (*act)(char letter);
    int threads[MOST_SCRIPTS];
    int thread_count;
    int64_t wall_lead; /* the sum of the steps */
    int steps_forward;
    int reports; /* to the error handler */
} stage;

/* The pool is named "model". By default it has one worker, does not spin, and rejects. */
void stage_open(rondo_pool_options options, void (*act)(char letter));

/* Follows `before` on this thread, and then starts a thread for each script. */
void stage_start(char *before, char *const scripts[MOST_SCRIPTS]);
void stage_join(void);

/* Cuts a slab's first block into records, which takes more steps than the rest of a race. */
struct rondo__slab;
void stage_warm(struct rondo__slab *slab);

/* Races until the scripts have ended and all that they made due has had time to run. */
void stage_race_past_deadlines(void);

/* For a function that a timer runs: others get a turn, and no shutdown may claim to have drained.
 */
void stage_work(void);

#endif
