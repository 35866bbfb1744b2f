/* A runtime's timers, and the thread that hands the due ones to their pools.
 *
 * A timer belongs to the shard of the CPU that created it, and that shard's lock guards all of its
 * state. So threads on different CPUs arm and cancel without meeting.
 *
 * From a deadline to the start of a function there are two wake-ups. Timers therefore leave for
 * their pool a little early, by a lead that is learned so that three in four still arrive late, and
 * the worker waits out whatever is left. */
#ifndef RONDO_TIMER_TIMERS_H
#define RONDO_TIMER_TIMERS_H

#include "base/brief_lock.h"
#include "base/futex.h"
#include "base/wheel.h"
#include "pool/pool.h"
#include "timer/clocks.h"

struct rondo__shard {
    RONDO__OWN_LINE struct rondo__brief_lock lock;
    /* No timer is earlier. Written under the lock, and read by the timer thread without it. */
    _Atomic int64_t earliest[RONDO__CLOCKS];
    _Atomic uint32_t awaited_runs; /* counts those that end, for cancellers to sleep on */
    struct rondo__slab memory;
    struct rondo__wheel wheels[RONDO__CLOCKS];
};

struct rondo__timers {
    struct rondo__host *host;
    struct rondo__clocks clocks;
    _Atomic(struct rondo__shard *) shards[RONDO__STRIPES];
    atomic_bool triggers_stopped;
    atomic_bool thread_must_end;
    /* When the thread will next look at the shards. Whoever arms an earlier timer lowers it. */
    _Atomic int64_t next_look[RONDO__CLOCKS];

    RONDO__OWN_LINE _Atomic int64_t lead;

    /* Called after the wall clock has been stepped, with no lock held. */
    void (*on_step)(void *arg);
    void *on_step_arg;

    pthread_mutex_t firing; /* keeps the order when a test's thread fires timers too */
    struct rondo__reactor reactor;
    bool has_thread; /* started by the keeper, with the first timer */
    pthread_t thread;
    struct rondo__latch started;
    struct rondo__error start_error;
};

void rondo__timers_init(struct rondo__timers *timers, struct rondo__host *host, bool test_clock);

/* Ends the thread, and frees every timer. The pools have ended, but are not yet freed. */
void rondo__timers_destroy(struct rondo__timers *timers);

/* This CPU's shard and its index. The first call starts the thread. */
int rondo__timers_local_shard(struct rondo__timers *timers, unsigned *index);

/* Under the shard's lock, after adding a timer to its wheel. True if the thread must be woken. */
bool rondo__timers_note(struct rondo__timers *timers, struct rondo__shard *shard,
                        enum rondo__clock clock, int64_t time);

/* Sends the timers that are due to their pools, in order. */
void rondo__timers_fire_due(struct rondo__timers *timers);

/* Returns once every timer that had left its wheel has reached its pool. */
void rondo__timers_await_posts(struct rondo__timers *timers);

/* At most the time until the next timer is due; RONDO_FOREVER if there is none. */
int64_t rondo__timers_until_next(struct rondo__timers *timers);

/* Tells whether a worker got to a timer before it was due. */
void rondo__timers_learn(struct rondo__timers *timers, bool early);

#endif
