/* One call to a job's locker, and what the job learns from it. */
#ifndef RONDO_SCHEDULE_BID_H
#define RONDO_SCHEDULE_BID_H

#include "schedule/lock.h"

struct rondo__bid {
    rondo_claim claim;
    bool is_look;
    bool is_kept; /* a custom trigger's firing, which no record would bring back */
    int code;
    int64_t sent; /* by rondo_now() */
    int64_t answered;
};

/* Acquires or looks, and raises the alert for a run that its owner never ended. */
void rondo__bid_send(struct rondo__bid *bid);
void rondo__bid_release(struct rondo__bid *bid, bool will_retry);

/* Whether it came to nothing that is worth recording: a look, or a claim that was early. */
bool rondo__bid_was_idle(const struct rondo__bid *bid);

/* Whether it got no answer, and is to be made again as it was. */
bool rondo__bid_is_owed(const struct rondo__bid *bid);

/* The rest are called under the job's lock. */

/* For a firing that the plan has given for `due`, a manual run or a retry. */
void rondo__bid_for_run(struct rondo__bid *bid, rondo_job *job, const rondo_job_run *run,
                        int64_t due);

/* False if no look is due. */
bool rondo__bid_for_look(struct rondo__bid *bid, rondo_job *job, const rondo_job_run *run);

/* The firings between the occurrence on record and the one that this bid put there. */
uint64_t rondo__bid_missed(const struct rondo__bid *bid);

/* Plans from the answer. Returns how long to leave the store alone, if there was none. */
int64_t rondo__bid_learn(const struct rondo__bid *bid);

#endif
