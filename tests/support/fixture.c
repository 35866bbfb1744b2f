#include "support/test.h"

#define MOST_POOLS 256

struct reports {
    int count;
    rondo_task_report kept[RECORDS_KEPT];
};

struct block {
    struct block *next;
    _Alignas(max_align_t) char bytes[];
};

struct last_call {
    struct last_call *next;
    void (*fn)(void *arg);
    void *arg;
};

static struct fixture {
    rondo_runtime *rt;
    rondo_pool *pools[MOST_POOLS];
    int pool_count;
    struct last_call *last_calls;
    struct last_call **end_of_last_calls;

    /* Guarded by the lock. */
    struct block *blocks;
    struct reports failures;
    struct reports drops;
    int alert_counts[RONDO_ABANDONED_RUN + 1][2];
    rondo_alert last_alerts[RONDO_ABANDONED_RUN + 1];
    int line_count;
    const char *lines[RECORDS_KEPT];
    rondo_log_level levels[RECORDS_KEPT];
} fixture;

static pthread_mutex_t lock = PTHREAD_RECURSIVE_MUTEX_INITIALIZER_NP;
static int baseline_threads;
static int baseline_descriptors;

void *test_memory(size_t size)
{
    struct block *block = reallocarray(NULL, 1, sizeof *block + size); /* no test makes it fail */
    if (!block)
        abort();
    memset(block, 0, sizeof *block + size);
    pthread_mutex_lock(&lock);
    block->next = fixture.blocks;
    fixture.blocks = block;
    pthread_mutex_unlock(&lock);
    return block->bytes;
}

void before_closing(void (*fn)(void *arg), void *arg)
{
    struct last_call *call = test_memory(sizeof *call);
    *call = (struct last_call){.fn = fn, .arg = arg};
    *fixture.end_of_last_calls = call;
    fixture.end_of_last_calls = &call->next;
}

static const char *keep_text(const char *text)
{
    size_t size = strlen(text) + 1;
    return memcpy(test_memory(size), text, size);
}

static void record_line(rondo_log_level level, const char *line, void *user)
{
    (void)user;
    pthread_mutex_lock(&lock);
    if (fixture.line_count < RECORDS_KEPT) {
        fixture.levels[fixture.line_count] = level;
        fixture.lines[fixture.line_count++] = keep_text(line);
    }
    pthread_mutex_unlock(&lock);
}

static void record_alert(const rondo_alert *alert, void *user)
{
    (void)user;
    pthread_mutex_lock(&lock);
    fixture.alert_counts[alert->kind][alert->begins]++;
    fixture.last_alerts[alert->kind] = (rondo_alert){
        alert->kind, alert->begins, keep_text(alert->subject), keep_text(alert->message)};
    pthread_mutex_unlock(&lock);
}

static void record_report(const rondo_task_report *report, void *user)
{
    (void)user;
    struct reports *reports = report->outcome == RONDO_FAILED ? &fixture.failures : &fixture.drops;
    probe_note_report(report);
    pthread_mutex_lock(&lock);
    if (reports->count < RECORDS_KEPT) {
        rondo_task_report *copy = &reports->kept[reports->count];
        *copy = *report;
        copy->pool = keep_text(report->pool);
        copy->name = keep_text(report->name);
        copy->message = keep_text(report->message);
    }
    reports->count++;
    pthread_mutex_unlock(&lock);
}

static int read_count(const int *count)
{
    pthread_mutex_lock(&lock);
    int value = *count;
    pthread_mutex_unlock(&lock);
    return value;
}

int log_lines_with(const char *part)
{
    int found = 0;
    for (int i = read_count(&fixture.line_count); i-- > 0;)
        found += strstr(fixture.lines[i], part) != NULL;
    return found;
}

rondo_log_level level_of_line_with(const char *part)
{
    for (int i = read_count(&fixture.line_count); i-- > 0;)
        if (strstr(fixture.lines[i], part))
            return fixture.levels[i];
    return 0;
}

int alerts_told(rondo_alert_kind kind, bool begins)
{
    return read_count(&fixture.alert_counts[kind][begins]);
}

rondo_alert last_alert(rondo_alert_kind kind)
{
    pthread_mutex_lock(&lock);
    rondo_alert alert = fixture.last_alerts[kind];
    pthread_mutex_unlock(&lock);
    return alert;
}

int failures_reported(void)
{
    return read_count(&fixture.failures.count);
}

int drops_reported(void)
{
    return read_count(&fixture.drops.count);
}

static rondo_task_report report_at(const struct reports *reports, int index)
{
    assert_true(index < read_count(&reports->count) && index < RECORDS_KEPT);
    return reports->kept[index];
}

rondo_task_report failure_report(int index)
{
    return report_at(&fixture.failures, index);
}

rondo_task_report drop_report(int index)
{
    return report_at(&fixture.drops, index);
}

int open_runtime(rondo_options options)
{
    return open_runtime_by(rondo_open, options);
}

int open_runtime_by(int (*opener)(rondo_runtime **, const rondo_options *), rondo_options options)
{
    assert_null(fixture.rt);
    if (!options.on_alert && !options.log)
        options.on_alert = record_alert;
    options.log = options.log ? options.log : record_line;
    options.on_error = options.on_error ? options.on_error : record_report;
    int error = opener(&fixture.rt, &options);
    if (!error)
        fixture.pools[fixture.pool_count++] = rondo_pool_find(fixture.rt, "default");
    return error;
}

rondo_runtime *runtime(void)
{
    if (!fixture.rt)
        assert_ok(open_runtime((rondo_options){0}));
    return fixture.rt;
}

rondo_runtime *take_runtime(void)
{
    rondo_runtime *rt = runtime();
    fixture.rt = NULL;
    fixture.pool_count = 0;
    return rt;
}

int try_new_pool(rondo_pool **pool, rondo_pool_options options)
{
    rondo_runtime *rt = runtime();
    char name[32];
    snprintf(name, sizeof name, "pool%d", fixture.pool_count);
    options.name = options.name ? options.name : name;
    options.on_drop = options.on_drop ? options.on_drop : record_report;
    assert_true(fixture.pool_count < MOST_POOLS);
    int error = rondo_pool_create(rt, pool, &options);
    if (!error)
        fixture.pools[fixture.pool_count++] = *pool;
    return error;
}

rondo_pool *new_pool_with(rondo_pool_options options)
{
    rondo_pool *pool;
    assert_ok(try_new_pool(&pool, options));
    return pool;
}

rondo_pool_stats stats_of(rondo_pool *pool)
{
    rondo_pool_stats stats = {0};
    rondo_pool_get_stats(pool, &stats);
    return stats;
}

uint64_t ended_in(const rondo_pool_stats *stats)
{
    return stats->completed + stats->failed + stats->discarded + stats->expired + stats->cancelled;
}

void wait_idle(rondo_pool *pool)
{
    assert_ok(rondo_pool_wait_idle(pool, PATIENCE));
}

void close_runtime(void)
{
    int pool_count = fixture.pool_count;
    rondo_runtime *rt = take_runtime();
    assert_ok(rondo_shutdown(rt, PATIENCE));
    for (int i = 0; i < pool_count; i++) {
        rondo_pool_stats stats = stats_of(fixture.pools[i]);
        assert_int_equal(stats.accepted, ended_in(&stats));
        assert_int_equal(stats.queued, 0);
        assert_int_equal(stats.deferred, 0);
        assert_int_equal(stats.active, 0);
    }
    rondo_close(rt);
}

void assert_nothing_is_left(void)
{
    eventually(rondo_memory_used() == 0);
    eventually(count_threads() == baseline_threads);
    assert_int_equal(count_descriptors(""), baseline_descriptors);
}

static void *note_own_id(void *thread)
{
    *(pid_t *)thread = gettid();
    return NULL;
}

/* ThreadSanitizer starts a thread of its own along with the program's first. */
void fixture_take_baseline(void)
{
    pthread_t thread;
    pid_t id = 0;
    pthread_create(&thread, NULL, note_own_id, &id);
    pthread_join(thread, NULL);
    eventually(!*thread_status(id, "Name"));
    baseline_threads = count_threads();
    baseline_descriptors = count_descriptors("");
}

void fixture_set_up(void)
{
    /* After a teardown that failed, threads of that test would fail every later one. */
    if (fixture.end_of_last_calls)
        exit(EXIT_FAILURE);
    fixture.end_of_last_calls = &fixture.last_calls;
}

void fixture_tear_down(void)
{
    for (const struct last_call *call = fixture.last_calls; call; call = call->next)
        call->fn(call->arg);
    if (fixture.rt)
        close_runtime();
    assert_nothing_is_left();
    pthread_mutex_lock(&lock);
    for (struct block *block = fixture.blocks, *next; block; block = next) {
        next = block->next;
        free(block);
    }
    fixture = (struct fixture){0};
    pthread_mutex_unlock(&lock);
}
