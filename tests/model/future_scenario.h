/* Futures on a stage (see stage.h). A small letter makes one, from the newest or the newest two:
 *
 *   a  a task                          n  "then", on the pool      l  all
 *   f  a task that fails               i  "then", inline           y  any
 *   r  one that fails twice, retried   o  when complete            m  a time-out of 1 ms
 *   d  one that is delayed by 1 ms     h  a chain to a new task    p  a promise
 *                                      j  a chain to a new promise
 *
 * A capital does something:
 *
 *   W  wait for the newest     K  complete the promise, and release it     X  shut down
 *   C  cancel the newest       H  have a worker follow `inside`            Z  the same, at once
 *   F  cancel the first        B  block a worker, until U unblocks it      Q  close
 *   E  release the newest */
#ifndef MODEL_FUTURE_SCENARIO_H
#define MODEL_FUTURE_SCENARIO_H

#include "stage.h"

struct future_scenario {
    char *before;
    char *scripts[MOST_SCRIPTS];
    const char *inside;
    rondo_pool_options pool; /* one worker by default */
    bool has_timers;
    bool must_look_up; /* a helping waiter gets on only by its time limit of 10 ms */
};

/* `arg` is a struct future_scenario. */
void future_scenario_run(const void *arg);

#endif
