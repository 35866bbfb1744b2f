/* A replica with a wrong clock, for proof.c. It runs until its input ends.
 * usage: node URL JOURNAL NUMBER SKEW-IN-MILLISECONDS [stuck] */
#include "cluster/journal.h"

#include <fcntl.h>
#include <rondo/cluster.h>
#include <rondo/locker.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/prctl.h>
#include <sys/syscall.h>
#include <sys/time.h>
#include <time.h>
#include <unistd.h>

static int64_t skew;
static int64_t node;
static int journal;
static bool is_stuck;
static rondo_locker *real_locker;
static int64_t occurrences[JOBS];

/* Takes the place of libc's, for librondo too. SQLite's driver calls gettimeofday(), which stays
 * right, and so stands for the store's clock. */
int clock_gettime(clockid_t clock, struct timespec *time) /* NOLINT(readability-inconsistent-*) */
{
    int result = (int)syscall(SYS_clock_gettime, clock, time);
    if (result == 0 && clock == CLOCK_REALTIME) {
        int64_t skewed = RONDO_S(time->tv_sec) + time->tv_nsec + skew;
        *time = (struct timespec){skewed / RONDO_S(1), skewed % RONDO_S(1)};
    }
    return result;
}

static int64_t real_time(void)
{
    struct timeval now;
    gettimeofday(&now, NULL);
    return RONDO_S(now.tv_sec) + RONDO_US(now.tv_usec);
}

static void require(bool holds)
{
    if (holds)
        return;
    fprintf(stderr, "the node gives up; the last error was \"%s\"\n", rondo_error());
    abort();
}

static int number_of(const rondo_job *job)
{
    return (int)strtol(rondo_job_name(job), NULL, 10);
}

static void note(const struct entry *entry)
{
    require(write(journal, entry, sizeof *entry) == sizeof *entry);
}

/* The time is read before the lock is checked, so it is one at which the lock was held. */
static int run(void *unused)
{
    (void)unused;
    int job = number_of(rondo_current_job());
    struct entry entry = {STARTED,          job,        node, rondo_current_run()->fence,
                          occurrences[job], real_time()};
    note(&entry);
    int64_t end = is_stuck ? RONDO_FOREVER : entry.time + (job == LONG_RATE ? 3 * PERIOD : 0);
    for (entry.event = SURE_OF_THE_LOCK; !rondo_cancel_requested(); entry.time = real_time()) {
        note(&entry);
        if (entry.time >= end)
            break;
        rondo_sleep(PERIOD / 4);
    }
    return 0;
}

/* An interval's due time is by the node's clock. Its claim has the cluster's name for it. */
static int acquire(rondo_locker *locker, rondo_claim *claim)
{
    (void)locker;
    int job = number_of(claim->job);
    occurrences[job] = claim->occurrence;
    return real_locker->acquire(real_locker, claim);
}

static void release(rondo_locker *locker, const rondo_claim *claim)
{
    (void)locker;
    real_locker->release(real_locker, claim);
}

static int look(rondo_locker *locker, rondo_claim *claim)
{
    (void)locker;
    return real_locker->look(real_locker, claim);
}

static void schedule(rondo_runtime *rt, int job)
{
    static rondo_locker witness = {.acquire = acquire, .release = release, .look = look};
    char name[16];
    snprintf(name, sizeof name, "%d", job);
    rondo_job_options options = {.name = name, .fn = run, .lock = &witness, .at_most_for = LEASE};
    if (job >= FIRST_CRON) {
        options.cron = "* * * * * *";
        options.zone = "UTC";
        options.when_missed = (rondo_when_missed)(RONDO_RUN_ONCE + job % 3);
    } else if (job == BRIEF_DELAY) {
        options.fixed_delay = PERIOD;
    } else {
        options.fixed_rate = is_stuck ? RONDO_S(3600) : PERIOD;
    }
    require(rondo_schedule(rt, NULL, &options) == 0);
}

static void keep_quiet(rondo_log_level level, const char *line, void *user)
{
    (void)level;
    (void)line;
    (void)user;
}

static rondo_runtime *open_skewed_runtime(void)
{
    rondo_runtime *rt;
    require(rondo_open(&rt, &(rondo_options){.log = keep_quiet}) == 0);
    int64_t before = real_time();
    int64_t unskewed = rondo_wall_time(rt) - skew;
    require(before <= unskewed && unskewed <= real_time() + RONDO_US(1));
    return rt;
}

int main(int argc, char **argv)
{
    require(argc >= 5);
    prctl(PR_SET_PDEATHSIG, SIGKILL); /* a frozen one would not see its input end */
    journal = open(argv[2], O_WRONLY | O_APPEND | O_CLOEXEC);
    node = strtol(argv[3], NULL, 10);
    skew = RONDO_MS(strtol(argv[4], NULL, 10));
    is_stuck = argc > 5;
    rondo_runtime *rt = open_skewed_runtime();
    rondo_store *store;
    require(rondo_store_open(rt, &store, argv[1]) == 0);
    real_locker = rondo_store_locker(store);
    for (int job = 0; job < (is_stuck ? 1 : JOBS); job++)
        schedule(rt, job);
    getchar();
    rondo_close(rt);
    return 0;
}
