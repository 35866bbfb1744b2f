/* The test clock, and timers and jobs that write down when they ran. */
#ifndef TESTS_SUPPORT_DIARY_H
#define TESTS_SUPPORT_DIARY_H

#include "support/test.h"

#define MINUTE RONDO_S(60)
#define HOUR (60 * MINUTE)
#define DAY (24 * HOUR)
#define YEAR (365 * DAY)
#define START RONDO_S(1798761600) /* 2027-01-01T00:00:00Z */

/* Opens the runtime with a test clock that shows START. */
void use_test_clock(void);

#define advance(duration) assert_ok(rondo_test_clock_advance(runtime(), duration))
#define jump(duration) assert_ok(rondo_test_clock_jump(runtime(), duration))
#define set_clock(time) assert_ok(rondo_test_clock_set(runtime(), time))

#define DIARY_PAGES 512

struct diary {
    /* What the runs do. */
    int64_t first_takes; /* on the test clock */
    int64_t each_takes;
    struct gate *gate;
    rondo_fn then; /* gets the diary, and gives the run's result */
    void *arg;

    rondo_runtime *rt;
    rondo_timer *timer;
    rondo_job *job;

    atomic_int count;                /* of runs that have started; the first DIARY_PAGES are kept */
    rondo_job_run runs[DIARY_PAGES]; /* a timer's have only a start */
    char thread[16];                 /* of the last run */
    atomic_bool running;
    atomic_bool asked_to_stop; /* as the last run ended */
    atomic_int cleanups;
    atomic_int trespasses; /* a run or a cleanup that began during a run, or after a cleanup */
};

/* new_diary(.gate = gate). The test fails at its end if there was a trespass. */
#define new_diary(...) new_diary_with(&(struct diary){__VA_ARGS__})
struct diary *new_diary_with(const struct diary *model);

int diary_run(void *diary);

/* These give the diary a timer or a job, and return it. NULL stands for a new one. */
struct diary *with_timer(struct diary *diary, rondo_pool *pool, unsigned flags);
#define with_job(diary, ...) with_job_of(diary, (rondo_job_options){__VA_ARGS__})
struct diary *with_job_of(struct diary *diary, rondo_job_options options);

#define try_job(diary, ...) try_job_of(diary, (rondo_job_options){__VA_ARGS__})
int try_job_of(struct diary *diary, rondo_job_options options);

#define reschedule(diary, ...) rondo_job_reschedule((diary)->job, &(rondo_job_options){__VA_ARGS__})

/* From any thread. */
rondo_job_status status_of(const struct diary *diary);

/* assert_starts(diary, RONDO_S(1), "0 1 3.5"): all of its runs, in those units since START. */
#define assert_starts(diary, unit, times) assert_string_equal(list_times(diary, unit, false), times)
#define assert_dues(diary, unit, times) assert_string_equal(list_times(diary, unit, true), times)
const char *list_times(const struct diary *diary, int64_t unit, bool due);

#endif
