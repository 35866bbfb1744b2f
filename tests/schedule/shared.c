/* Replicas of a job, each on a test clock of its own, over a store in memory that fails at will. */
#include "support/diary.h"

#include <rondo/locker.h>

#define NODES 3
#define STEP RONDO_MS(250)
#define PERIOD RONDO_S(2)
#define LEASE RONDO_S(3)
#define MOST_RUNS 2048

enum fault {
    NONE,
    DOWN,       /* the request is lost */
    SILENT,     /* it is carried out, and the answer is lost */
    HELD,       /* someone who keeps no record has the lock */
    NO_RELEASE, /* as if the owner had died */
    FAULT_KINDS,
};

static struct cluster {
    rondo_locker locker;
    int64_t now;
    int64_t last;
    int64_t running_until;
    uint64_t fence;

    enum fault fault;
    void (*during_run)(void);
    int failure_odds;
    struct random random;

    int calls;
    int64_t occurrences;         /* up to the last on record */
    int64_t accounted_by_faults; /* occurrences that went on record without a run or a count */
    int leases_left;             /* to run out, less those that were struck in silence */
    int run_count;
    rondo_job_run runs[MOST_RUNS];

    int node_count;
    rondo_runtime *nodes[NODES];
    rondo_job *jobs[NODES];
} cluster;

/* Returns by how many occurrences the record has moved on. */
static int64_t record(int64_t occurrence)
{
    if (occurrence <= cluster.last)
        return 0;
    int64_t count = cluster.last ? (occurrence - cluster.last) / PERIOD : 1;
    cluster.last = occurrence;
    cluster.occurrences += count;
    return count;
}

/* Returns whether the claim is due. */
static bool answer(rondo_claim *claim)
{
    claim->now = cluster.now;
    claim->last = cluster.last;
    claim->running_until = cluster.running_until;
    if (cluster.running_until && cluster.running_until <= cluster.now) {
        cluster.running_until = 0;
        cluster.leases_left -= cluster.fault == SILENT;
    }
    return cluster.last <= claim->latest && !cluster.running_until;
}

static int take(rondo_claim *claim)
{
    int64_t count = record(claim->occurrence);
    cluster.accounted_by_faults += cluster.fault == SILENT ? count : count && cluster.fault == HELD;
    if (cluster.fault == HELD)
        return -EBUSY;
    cluster.running_until = cluster.now + claim->at_most_for;
    cluster.leases_left++;
    claim->fence = ++cluster.fence;
    return 0;
}

static int acquire(rondo_locker *locker, rondo_claim *claim)
{
    (void)locker;
    cluster.calls++;
    if (cluster.fault == DOWN)
        return -ECONNREFUSED;
    rondo_claim answered = *claim;
    int code = answer(&answered) ? take(&answered) : -EBUSY;
    if (cluster.fault == SILENT)
        return -ETIMEDOUT;
    *claim = answered;
    return code;
}

static int look(rondo_locker *locker, rondo_claim *claim)
{
    claim->latest = -1;
    int code = acquire(locker, claim);
    return code == -EBUSY ? 0 : code;
}

static void release(rondo_locker *locker, const rondo_claim *claim)
{
    (void)locker;
    if (cluster.fault == NO_RELEASE)
        return;
    cluster.running_until = 0;
    cluster.leases_left--;
    record(claim->occurrence);
}

static int run(void *arg)
{
    (void)arg;
    cluster.runs[cluster.run_count++ % MOST_RUNS] = *rondo_current_run();
    if (cluster.during_run)
        cluster.during_run();
    return cluster.failure_odds && random_one_in(&cluster.random, cluster.failure_odds) ? -EIO : 0;
}

static void close_nodes(void *arg)
{
    (void)arg;
    while (cluster.node_count > 0)
        rondo_close(cluster.nodes[--cluster.node_count]);
}

static void new_cluster(int seed)
{
    if (seed == 0)
        before_closing(close_nodes, NULL);
    close_nodes(NULL);
    memset(&cluster, 0, sizeof cluster);
    cluster.locker = (rondo_locker){acquire, release, look};
    cluster.now = START;
    cluster.random = random_stream(seed);
}

static void ignore_line(rondo_log_level level, const char *line, void *user)
{
    (void)level;
    (void)line;
    (void)user;
}

/* Only one node is busy at a time, and the test goes on only when it is idle. */
static void let_pass(int node, int64_t duration)
{
    assert_ok(rondo_test_clock_advance(cluster.nodes[node], duration));
}

#define add_node(skew, ...) add_node_with(skew, (rondo_job_options){__VA_ARGS__})
static rondo_job *add_node_with(int64_t skew, rondo_job_options options)
{
    int node = cluster.node_count;
    assert_ok(
        rondo_open(&cluster.nodes[node], &(rondo_options){.test_clock = true, .log = ignore_line}));
    cluster.node_count++;
    assert_ok(rondo_test_clock_set(cluster.nodes[node], cluster.now + skew));
    options.name = "shared";
    options.fn = run;
    options.lock = &cluster.locker;
    options.at_most_for = LEASE;
    assert_ok(rondo_schedule(cluster.nodes[node], &cluster.jobs[node], &options));
    let_pass(node, 0);
    return cluster.jobs[node];
}

static void pass(int64_t duration)
{
    for (; duration > 0; duration -= STEP) {
        cluster.now += STEP;
        int first = random_between(&cluster.random, 0, NODES);
        for (int i = 0; i < cluster.node_count; i++)
            let_pass((first + i) % cluster.node_count, STEP);
    }
}

static void run_now(int node)
{
    assert_ok(rondo_job_run_now(cluster.jobs[node]));
    let_pass(node, 0);
}

static rondo_job_status totals(void)
{
    rondo_job_status sum = {0};
    for (int i = 0; i < cluster.node_count; i++) {
        rondo_job_status status;
        assert_ok(rondo_job_get_status(cluster.jobs[i], &status));
        sum.missed += status.missed;
        sum.abandoned_runs += status.abandoned_runs;
    }
    return sum;
}

static int64_t on_the_period(const rondo_job_run *last, void *arg)
{
    (void)arg;
    return last ? last->due + PERIOD : START + PERIOD;
}

static rondo_job_options random_options(int seed)
{
    struct random *random = &cluster.random;
    return (rondo_job_options){
        .cron = seed % 4 == 0 ? "*/2 * * * * *" : NULL,
        .fixed_rate = seed % 4 == 1 ? PERIOD : 0,
        .fixed_delay = seed % 4 == 2 ? PERIOD : 0,
        .trigger = seed % 4 == 3 ? on_the_period : NULL,
        .when_missed = (rondo_when_missed)(RONDO_RUN_ONCE + seed / 4 % 3),
        .jitter = random_one_in(random, 2) ? PERIOD / 2 : 0,
        .initial_delay = random_one_in(random, 3) ? RONDO_S(5) : 0,
        .retry = {.attempts = random_between(random, 1, 3), .first_delay = STEP},
    };
}

/* After these, what the node passes over is not counted. */
static void interfere(int node, const rondo_job_options *options)
{
    int choice = random_between(&cluster.random, 0, 3);
    assert_ok(choice == 0   ? rondo_job_pause(cluster.jobs[node])
              : choice == 1 ? rondo_job_reschedule(cluster.jobs[node], options)
                            : rondo_job_resume(cluster.jobs[node]));
    let_pass(node, 0);
}

static void go_through_trouble(const rondo_job_options *options, bool interferes)
{
    struct random *random = &cluster.random;
    for (int i = 0; i < 30; i++) {
        int node = random_between(random, 0, NODES - 1);
        cluster.fault = random_one_in(random, 2)
                            ? NONE
                            : (enum fault)random_between(random, 1, FAULT_KINDS - 1);
        if (random_one_in(random, 8))
            run_now(node);
        if (interferes && random_one_in(random, 2))
            interfere(node, options);
        pass(STEP * random_between(random, 1, random_one_in(random, 5) ? 30 : 6));
    }
}

static void recover(void)
{
    cluster.fault = NONE;
    cluster.failure_odds = 0;
    for (int node = 0; node < NODES; node++) {
        assert_ok(rondo_job_resume(cluster.jobs[node]));
        let_pass(node, 0);
    }
    pass(RONDO_S(15));
}

/* Returns how many occurrences were started. */
static int check_none_started_twice(const rondo_job_options *options)
{
    int count = 0;
    int64_t last = 0;
    assert_in_range(cluster.run_count, 1, MOST_RUNS);
    for (const rondo_job_run *each = cluster.runs; each < cluster.runs + cluster.run_count;
         each++) {
        assert_true(each == cluster.runs || each->fence > each[-1].fence);
        if (each->manual || each->attempt > 1)
            continue;
        int64_t time = options->fixed_delay ? each->start : each->due;
        assert_in_range(time, last + PERIOD, RONDO_FOREVER);
        last = time;
        count++;
    }
    assert_true(last >= cluster.now - 2 * PERIOD);
    return count;
}

TEST(each_occurrence_runs_once_or_is_accounted_for)
{
    for (int seed = 0; seed < quick_or_slow(48, 2400); seed++) {
        new_cluster(seed);
        rondo_job_options options = random_options(seed);
        bool interferes = seed / 12 % 2;
        cluster.failure_odds = 4;
        for (int node = 0; node < NODES; node++)
            add_node_with(STEP * random_between(&cluster.random, 0, 20), options);
        go_through_trouble(&options, interferes);
        recover();
        int64_t started = check_none_started_twice(&options);
        assert_int_equal(totals().abandoned_runs, cluster.leases_left);
        assert_in_range(cluster.calls, 1, NODES * (cluster.now - START) / STEP);
        if (!interferes && (options.cron || options.fixed_rate))
            assert_int_equal(started + (int64_t)totals().missed + cluster.accounted_by_faults,
                             cluster.occurrences);
    }
}

TEST(a_manual_run_does_not_cut_the_initial_delay_short)
{
    new_cluster(0);
    cluster.last = START - HOUR;
    add_node(0, .fixed_rate = PERIOD, .initial_delay = RONDO_S(20));
    cluster.running_until = START + LEASE;
    run_now(0);
    pass(RONDO_S(8));
    cluster.fault = DOWN;
    run_now(0);
    cluster.fault = NONE;
    pass(RONDO_S(11));
    assert_int_equal(cluster.run_count, 0);
    pass(RONDO_S(1));
    assert_int_equal(cluster.run_count, 1);
}

TEST(a_period_longer_than_the_epoch_has_its_first_run)
{
    new_cluster(0);
    add_node(0, .fixed_rate = 100 * YEAR);
    add_node(0, .fixed_rate = 100 * YEAR);
    pass(RONDO_S(1));
    assert_int_equal(cluster.run_count, 1);
}

static int64_t just_once(const rondo_job_run *last, void *arg)
{
    (void)arg;
    return last ? RONDO_FOREVER : START + PERIOD;
}

TEST(a_custom_time_that_has_run_is_not_repeated_after_a_start_or_a_pause)
{
    new_cluster(0);
    add_node(0, .trigger = just_once);
    rondo_job *paused = add_node(0, .trigger = just_once, .paused = true);
    pass(2 * PERIOD);
    add_node(0, .trigger = just_once);
    pass(PERIOD);
    assert_ok(rondo_job_resume(paused));
    let_pass(1, 0);
    pass(PERIOD);
    assert_int_equal(cluster.run_count, 1);
}

TEST(a_custom_time_waits_for_the_store)
{
    new_cluster(0);
    cluster.fault = DOWN;
    add_node(0, .trigger = just_once);
    pass(RONDO_S(10));
    assert_in_range(cluster.calls, 2, 10);
    cluster.fault = NONE;
    pass(RONDO_S(11));
    assert_int_equal(cluster.run_count, 1);
    assert_int_equal(cluster.runs[0].due, START + PERIOD);
}

static void take_a_second_and_reschedule(void)
{
    rondo_test_clock_jump(cluster.nodes[0], RONDO_S(1));
    rondo_job_reschedule(rondo_current_job(),
                         &(rondo_job_options){.fixed_delay = HOUR, .initial_delay = HOUR});
}

TEST(a_fixed_delay_records_the_end_of_a_run_that_lost_track_of_the_store)
{
    new_cluster(0);
    cluster.during_run = take_a_second_and_reschedule;
    add_node(0, .fixed_delay = MINUTE);
    assert_int_equal(cluster.last, START + RONDO_S(1));
}

/* A locker on the real clock, whose time stands just before the firing until it is first claimed.
 */
static struct {
    atomic_int claims;
    atomic_int whole_waits;
} slow;

static int look_at_the_hour(rondo_locker *locker, rondo_claim *claim)
{
    (void)locker;
    claim->now = START;
    claim->last = START - HOUR;
    return 0;
}

static int acquire_too_early(rondo_locker *locker, rondo_claim *claim)
{
    look_at_the_hour(locker, claim);
    bool is_first = slow.claims++ == 0;
    claim->now -= is_first;
    return is_first ? -EBUSY : 0;
}

static void release_nothing(rondo_locker *locker, const rondo_claim *claim)
{
    (void)locker;
    (void)claim;
}

TEST(a_job_that_skips_does_not_skip_for_having_been_early)
{
    static rondo_locker locker = {acquire_too_early, release_nothing, look_at_the_hour};
    int64_t start = rondo_now();
    struct diary *diary = with_job(NULL, .name = "early", .fixed_rate = HOUR,
                                   .when_missed = RONDO_SKIP, .lock = &locker);
    rondo_job_status status;
    do
        status = status_of(diary);
    while (status.running || status.next_due < rondo_wall_time(runtime()) + MINUTE);
    bool was_held_up = rondo_now() - start >= RONDO_S(1); /* and so was right to skip */
    assert_true(diary->count == 1 || was_held_up);
}

static int acquire_while_cancelled(rondo_locker *locker, rondo_claim *claim)
{
    (void)locker;
    rondo_job_cancel(claim->job, 0);
    slow.whole_waits += rondo_sleep(RONDO_MS(1)) == 0;
    return 0;
}

static void release_slowly(rondo_locker *locker, const rondo_claim *claim)
{
    acquire_while_cancelled(locker, &(rondo_claim){.job = claim->job});
}

TEST(a_cancel_does_not_cut_a_virtual_threads_call_to_the_store_short)
{
    static rondo_locker locker = {acquire_while_cancelled, release_slowly, NULL};
    new_pool(.name = "virtual", .virtual_threads = true);
    struct diary *diary =
        with_job(NULL, .name = "cut", .pool = "virtual", .fixed_rate = HOUR, .lock = &locker);
    eventually(diary->cleanups == 1);
    assert_int_equal(slow.whole_waits, 2);
    assert_true(diary->asked_to_stop);
}
