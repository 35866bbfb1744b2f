/* The soak: rounds of random calls, from threads and from inside tasks, on a runtime of random
 * shape that is shut down under them. */
#ifndef TESTS_SOAK_SOAK_H
#define TESTS_SOAK_SOAK_H

#include "support/test.h"

#define RANDOM_POOLS 4
#define MOST_THREADS 5
#define MOST_DRIVERS 4
#define SHARED 3 /* timers, jobs and socket pairs that everybody uses at once */

/* Whoever makes calls: a driver thread, or one run of a task, a timer or a job. */
struct actor {
    struct random random;
    int depth;  /* 0 for a driver */
    int driver; /* its index, if it is one */
    char name[20];
};

/* What became of one piece of work. All are audited when nothing is left of the runtime. */
struct ticket {
    struct ticket *next;
    const char *kind;
    struct actor author;
    int least_ends; /* runs and drops together */
    int most_runs;
    bool has_cleanup;
    int64_t not_before;
    int64_t number; /* for its own kind's use */
    void *object;   /* likewise */
    atomic_int accepted, running, runs, drops, cleanups;
};

extern struct world {
    rondo_runtime *rt;
    bool is_ready; /* until then, nothing may act */
    /* The random ones come first, and only they are reconfigured. */
    rondo_pool *pools[RANDOM_POOLS + 2];
} world;

/* From any thread. Ends the process, and says how to run the round again. */
#define require(condition) ((condition) ? (void)0 : broken(#condition, __FILE__, __LINE__))
_Noreturn void broken(const char *what, const char *file, int line);

/* Requires 0 or one of the errors listed, and says whether it was 0. */
#define succeeds(call, ...) is_zero(call, (const int[]){__VA_ARGS__, 0}, __FILE__, __LINE__)
#define is_accepted(call) succeeds(call, -EAGAIN, -ETIMEDOUT, -ESHUTDOWN, -ECANCELED)
bool is_zero(int result, const int *allowed, const char *file, int line);

/* Orders nothing between actors, which would hide the library's races from ThreadSanitizer. */
#define add(counter, amount) atomic_fetch_add_explicit(counter, amount, memory_order_release)

#define between(actor, low, high) random_between(&(actor)->random, low, high)
#define one_in(actor, chances) random_one_in(&(actor)->random, chances)
#define one_of(actor, array) (array)[between(actor, 0, COUNT(array) - 1)]

static inline int64_t short_time(struct actor *actor)
{
    return one_in(actor, 3) ? 0 : RONDO_US(1) << between(actor, 0, 10);
}

/* rounds.c */
void act(struct actor *actor);

/* tickets.c */
struct ticket *new_ticket(struct actor *author, const char *kind, int least_ends, int most_runs);
bool note_accepted(struct ticket *ticket, bool accepted);
void take_name(struct actor *actor);
bool has_context_of(const struct actor *actor);
int run_ticket(void *ticket);
int run_ticket_without_context(void *ticket);
void clean_ticket(void *arg);
void note_drop(const rondo_task_report *report, void *user);
void audit_tickets(void);

/* tasks.c */
void open_pools(struct actor *actor);
void gather_all_workers(void);
void release_wedged_pool(void);
void audit_counters(void);
void audit_wedged_pool(void);
rondo_pool *pool_of_this_worker(void);
void submit_plainly(struct actor *actor);
void submit_batch(struct actor *actor);
void submit_in_order(struct actor *actor);
void submit_to_wedged_pool(struct actor *actor);
void reconfigure_pool(struct actor *actor);
void wait_for_pool(struct actor *actor);
void take_snapshot(struct actor *actor);

/* futures.c */
rondo_retry random_retry(struct actor *actor);
void start_future(struct actor *actor);
void start_promise(struct actor *actor);
void start_loop(struct actor *actor);
void continue_future(struct actor *actor);
void combine_futures(struct actor *actor);
void cancel_future(struct actor *actor);
void wait_for_future(struct actor *actor);
void wait_for_child(struct actor *actor);
void deliver_future(struct actor *actor);
void audit_futures(void);

/* time.c */
void open_timers_and_jobs(struct actor *actor);
void control_timer(struct actor *actor);
void use_own_timer(struct actor *actor);
void control_job(struct actor *actor);
void use_own_job(struct actor *actor);

/* waits.c */
void open_waits(struct actor *actor);
void pause_briefly(struct actor *actor);
void hold_permit(struct actor *actor);
void send_bytes(struct actor *actor);
void receive_bytes(struct actor *actor);
void audit_waits(void);

#endif
