/* Runs threaded code as coroutines, and decides at each step which of them goes on.
 *
 * A step is an atomic operation or a call to the system. Whatever lies between two steps happens at
 * once, so a check keeps its own records in plain variables. It must reset them for each run. */
#ifndef MODEL_MODEL_H
#define MODEL_MODEL_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#define MODEL_MAX_THREADS 24
#define MODEL_ANY_THREAD (-1)

struct model_effort {
    int preemptions; /* every schedule with up to this many is run */
    int random_runs;
};

struct model_check {
    const char *name; /* NULL ends a list */
    void (*run)(const void *scenario);
    const void *scenario;
    struct model_effort quick;
    struct model_effort deep;
    /* Who follows a thread that blocks is tried in every way, without using up a preemption. Only
     * a check whose threads seldom block can afford that. It then has no need of stalls. */
    bool free_successors;
};

/* Schedules differ only between these two calls, which keeps set-up out of the search. */
void model_begin_race(void);
void model_end_race(void);

/* The check itself is thread 0. */
int model_spawn(void *(*body)(void *), void *arg);
int model_self(void);
bool model_has_exited(int thread);
void model_join(int thread);

/* Blocks until a wake on `channel`, which is any address. False if the deadline came first. */
bool model_wait(const void *channel, int64_t deadline);
void model_wake(const void *channel, int count);

/* Returns when the other threads can do no more unless time passes. */
void model_settle(void);

/* Time moves when all threads wait, when the schedule makes a time limit end early, and here. */
void model_pass_time(int64_t duration);

/* Steps the wall clock, to be this far ahead of the monotonic one. It starts level with it. */
void model_set_wall_lead(int64_t lead);

/* Adds the schedules in which the thread stops at one of its steps, until model_thaw(). Thread 0
 * never does, nor one that holds a mutex. */
void model_may_freeze(int thread);
bool model_is_frozen(int thread);
void model_thaw(void);

/* False by default. The schedules in which it is true count that as a preemption. */
bool model_goes_wrong(void);

/* Prints the message and the schedule, and exits with MODEL_FOUND_A_FAULT. */
#define MODEL_FOUND_A_FAULT 3
_Noreturn void model_fail(const char *format, ...) __attribute__((format(printf, 1, 2)));

#define MODEL_REQUIRE(condition, ...) ((condition) ? (void)0 : model_fail(__VA_ARGS__))

/* A step that reads or writes `address`, which it returns. */
void *model_step(const volatile void *address, bool writes, const char *site);

/* A step on a spare part of a block counts as a use after free. */
void model_mark_spare(const void *start, size_t size, bool is_spare);

/* The end of one pass of a polling loop. */
void model_relax(void);

/* Whether this planted bug is the one that is switched on. */
bool model_bug_is(const char *name);

#endif
