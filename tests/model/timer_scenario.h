/* One timer, or one job, on a stage (see stage.h). A timer's scripts have these letters:
 *
 *   a  arm it, with no delay                 c  cancel, and wait for a run
 *   d  arm it for 1 ms from now              z  cancel without waiting
 *   W  as d, at a time on the wall clock     r  release it
 *   P  arm it at a wall time long past       X  shut down
 *   L  arm another timer, for much later
 *
 * A job's have these. Its trigger is due twice, each time 1 ms ahead:
 *
 *   s  schedule it       p  pause        n  run now         c  cancel, and wait
 *   S  the same, paused  u  resume       R  reschedule      X  shut down
 *   h  release the handle                                   Z  the same, with no time to drain */
#ifndef MODEL_TIMER_SCENARIO_H
#define MODEL_TIMER_SCENARIO_H

#include "stage.h"

#define SHORT_DELAY RONDO_MS(1)

struct timer_scenario {
    char *before;
    char *scripts[MOST_SCRIPTS];
    const char *inside; /* what the function does: a letter for each of its first runs */
    int workers;        /* default 1 */
    unsigned flags;
    bool never_moved; /* so each arming ends in a run, or in a cancel that says it prevented one */
};

/* `arg` is a struct timer_scenario. */
void timer_scenario_run(const void *arg);
void job_scenario_run(const void *arg);

static inline rondo_pool_options timer_scenario_pool(const struct timer_scenario *scenario)
{
    return (rondo_pool_options){.core_size = scenario->workers ? scenario->workers : 1};
}

static inline void timer_scenario_act_inside(const struct timer_scenario *scenario, int run)
{
    for (int i = 0; scenario->inside && scenario->inside[i]; i++)
        if (i == run)
            stage.act(scenario->inside[i]);
}

#endif
