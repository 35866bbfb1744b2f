#include "pool/run.h"

#include <inttypes.h>
#include <stdio.h>

#define DROP_LINE_INTERVAL RONDO_S(1)

bool rondo__inside_pool(const rondo_pool *pool)
{
    const struct rondo__runner *runner = rondo__this_thread()->runner;
    while (runner && runner->pool != pool)
        runner = runner->outer;
    return runner != NULL;
}

bool rondo__inside_host(const struct rondo__host *host)
{
    const struct rondo__runner *runner = rondo__this_thread()->runner;
    while (runner && !(runner->pool && runner->pool->host == host))
        runner = runner->outer;
    return runner != NULL;
}

rondo_pool *rondo__home_pool(const struct rondo__local *thread)
{
    const struct rondo__runner *runner = thread->runner;
    while (runner && runner->outer)
        runner = runner->outer;
    return runner && runner->returns ? runner->pool : NULL;
}

void rondo__describe_task(char *text, size_t size, const char *name, rondo_fn fn, void *arg)
{
    bool named = name && *name;
    snprintf(text, size, "task %s%.*s%s(function %#" PRIxPTR ", argument %#" PRIxPTR ")",
             named ? "\"" : "", RONDO_MAX_NAME, named ? name : "", named ? "\" " : "",
             (uintptr_t)fn, (uintptr_t)arg);
}

static rondo_task_report report_of(const rondo_pool *pool, const struct rondo__task *task,
                                   rondo_outcome outcome, int code, const char *message)
{
    return (rondo_task_report){
        .pool = pool->name,
        .name = task->name ? task->name : "",
        .fn = task->fn,
        .arg = task->arg,
        .outcome = outcome,
        .code = code,
        .message = message,
    };
}

void rondo__report_to(rondo_task_handler handler, struct rondo__log *log,
                      const rondo_task_report *report)
{
    if (handler) {
        handler(report, log->user);
        return;
    }
    char which[RONDO__ERROR_SIZE];
    rondo__describe_task(which, sizeof which, report->name, report->fn, report->arg);
    if (*report->pool)
        rondo__log(log, RONDO_LOG_ERROR, "pool \"%s\": %s failed with %d: %s", report->pool, which,
                   report->code, report->message);
    else
        rondo__log(log, RONDO_LOG_ERROR, "%s failed with %d: %s", report->fn ? which : "a future",
                   report->code, report->message);
}

void rondo__report_failure(struct rondo__runner *runner, const struct rondo__task *task, int code)
{
    struct rondo__host *host = runner->pool->host;
    char message[RONDO__ERROR_SIZE]; /* a copy, as the handler may make calls that fail */
    snprintf(message, sizeof message, "%s", rondo__failure_text(runner->thread, code));
    rondo_task_report report = report_of(runner->pool, task, RONDO_FAILED, code, message);
    rondo__report_to(host->on_error, &host->log, &report);
}

static void log_drop(rondo_pool *pool, const rondo_task_report *report)
{
    if (!rondo__throttle_admit(&pool->drop_lines, rondo_now(), DROP_LINE_INTERVAL, 1))
        return;
    uint64_t drops = 1;
    for (size_t i = 0; i < RONDO__STRIPES; i++)
        for (size_t outcome = RONDO_DISCARDED; outcome <= RONDO_CANCELLED; outcome++)
            drops += atomic_load(&pool->tallies[i].ended[outcome]);
    char which[RONDO__ERROR_SIZE];
    rondo__describe_task(which, sizeof which, report->name, report->fn, report->arg);
    rondo__log(&pool->host->log, RONDO_LOG_WARNING,
               "pool \"%s\": %s was %s (drops so far: %" PRIu64 ")", pool->name, which,
               report->message, drops);
}

void rondo__drop_claimed(struct rondo__runner *runner, struct rondo__task *task,
                         rondo_outcome outcome)
{
    static const struct {
        int code;
        const char *message;
    } reasons[] = {
        [RONDO_DISCARDED] = {-ENOBUFS, "discarded, as the pool was full"},
        [RONDO_EXPIRED] = {-ETIME, "still waiting at its deadline"},
        [RONDO_CANCELLED] = {-ECANCELED, "cancelled before it started"},
    };
    rondo_pool *pool = runner->pool;
    rondo_task_report report =
        report_of(pool, task, outcome, reasons[outcome].code, reasons[outcome].message);
    bool quietly = task->kind && task->kind->drops_quietly;
    if (!quietly && pool->on_drop)
        pool->on_drop(&report, pool->user);
    else if (!quietly)
        log_drop(pool, &report);
    if (task->kind)
        task->kind->end(task, runner, outcome, report.code);
}

struct rondo__task *rondo__runner_show(struct rondo__runner *runner, struct rondo__task *task)
{
    const char *name = task && task->name ? task->name : "";
    size_t i = 0;
    for (; name[i] && i < sizeof runner->name - 1; i++)
        atomic_store_explicit(&runner->name[i], name[i], memory_order_relaxed);
    atomic_store_explicit(&runner->name[i], '\0', memory_order_relaxed);
    struct rondo__task *before = runner->task;
    runner->task = task;
    return before;
}

bool rondo_cancel_requested(void)
{
    const struct rondo__runner *runner = rondo__this_thread()->runner;
    if (!runner)
        return false;
    const struct rondo__task *task = runner->task;
    return (runner->pool && atomic_load(&runner->pool->state) & RONDO__ENDED) ||
           (task && task->kind->cancel_requested && task->kind->cancel_requested(task));
}

static bool claim(struct rondo__runner *runner, struct rondo__task *task)
{
    return !task->kind || !task->kind->claim || task->kind->claim(task, runner);
}

rondo_outcome rondo__run_claimed(struct rondo__runner *runner, struct rondo__task *task)
{
    if (task->deadline && rondo_now() > task->deadline) {
        rondo__drop_claimed(runner, task, RONDO_EXPIRED);
        return RONDO_EXPIRED;
    }
    rondo__runner_show(runner, task);
    int code = rondo__call(runner, task->fn, task->arg);
    rondo_outcome outcome = code < 0 ? RONDO_FAILED : RONDO_COMPLETED;
    if (code < 0 && !task->kind->keeps_error)
        rondo__report_failure(runner, task, code);
    runner->task = NULL; /* its end may free it, but a stuck cleanup still shows by name */
    task->kind->end(task, runner, outcome, code);
    rondo__runner_show(runner, NULL);
    return outcome;
}

static rondo_outcome run_record(struct rondo__runner *runner, struct rondo__task *task)
{
    return claim(runner, task) ? rondo__run_claimed(runner, task) : RONDO__NO_OUTCOME;
}

static rondo_outcome run_untimed(struct rondo__runner *runner, const struct rondo__item *item)
{
    return item->tag & RONDO__TAG_RECORD ? run_record(runner, item->payload)
                                         : rondo__run_plain(runner, item);
}

rondo_outcome rondo__run(struct rondo__runner *runner, const struct rondo__item *item)
{
    if (likely(!item->stamp))
        return run_untimed(runner, item);

    /* Both are recorded afterwards, so that timing a task does not delay it. */
    int64_t start = rondo_now();
    rondo_outcome outcome = run_untimed(runner, item);
    uint64_t weight = rondo__stamp_weight(item->stamp);
    if (outcome == RONDO_COMPLETED || outcome == RONDO_FAILED)
        rondo__histogram_add(&runner->pool->run_time, rondo_now() - start, weight);
    if (item->tag & RONDO__TAG_STAMPED)
        rondo__histogram_add(&runner->pool->queue_wait, start - rondo__stamp_time(item->stamp),
                             weight);
    return outcome;
}

bool rondo__drop(rondo_pool *pool, struct rondo__item item, rondo_outcome outcome)
{
    struct rondo__task plain = {.fn = rondo__function_at(&pool->functions, item.tag),
                                .arg = item.payload};
    struct rondo__runner runner;
    rondo__runner_enter(&runner, pool);
    struct rondo__task *task = item.tag & RONDO__TAG_RECORD ? item.payload : &plain;
    struct rondo__outer outer; /* the dropper's context is nothing to do with this task */
    rondo__context_enter(runner.thread, &outer, NULL, NULL, NULL);
    bool claimed = claim(&runner, task);
    if (claimed)
        rondo__drop_claimed(&runner, task, outcome);
    rondo__context_leave(runner.thread, &outer);
    rondo__runner_leave(&runner);
    if (claimed)
        rondo__pool_count(pool, outcome);
    return claimed;
}
