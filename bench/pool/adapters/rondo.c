/* Rondo with its default settings, or with the one change that the variant names. */
#include "common/must_rondo.h"
#include "common/request_context.h"
#include "common/units.h"
#include "pool/adapter.h"

enum {
    TASKS_BETWEEN_CHECKS = 1024
};

struct trace_id {
    char text[sizeof FIRST_TRACE_ID];
};

static rondo_runtime *runtime;
static task_fn task;
static int (*special_submit)(void *arg); /* NULL for the plain one, which is called directly */
static bool renews_trace_id;

static void clean_up(void *arg)
{
    (void)arg;
}

static int submit_fuller_form(void *arg)
{
    rondo_task fuller = {.fn = task,
                         .arg = arg,
                         .name = "race",
                         .cleanup = clean_up,
                         .deadline = rondo_now() + RONDO_S(60)};
    return rondo_submit_task(current_pool, &fuller);
}

/* A fresh one starts with the task's number. snprintf() would cost more than a submit. */
static struct trace_id trace_id_of(const void *arg)
{
    struct trace_id id = {FIRST_TRACE_ID};
    for (size_t i = 0; renews_trace_id && i < 2 * sizeof arg; i++)
        id.text[i] = "0123456789abcdef"[(uintptr_t)arg >> (4 * i) & 15];
    return id;
}

static int run_in_context(void *arg)
{
    if ((uintptr_t)arg % TASKS_BETWEEN_CHECKS == 0) {
        const char *seen = rondo_context_get(TRACE_KEY);
        if (!seen || strcmp(seen, trace_id_of(arg).text) != 0)
            errx(EXIT_FAILURE, "a task did not see the context of its submit");
    }
    return task(arg);
}

static int submit_with_context(void *arg)
{
    static _Thread_local bool has_context;
    if (!has_context) {
        set_request_context();
        has_context = true;
    }
    if (renews_trace_id)
        must_rondo(rondo_context_set(TRACE_KEY, trace_id_of(arg).text));
    return rondo_submit(current_pool, run_in_context, arg);
}

bool pool_start(const struct pool_setup *setup)
{
    static int pools;
    struct label name = label_of("race%d", pools++);
    rondo_options runtime_options = {0};
    rondo_pool_options options = {
        .name = name.text, .core_size = setup->workers, .queue_capacity = setup->capacity};
    if (variant_is(setup, "block"))
        options.when_full = RONDO_BLOCK;
    else if (variant_is(setup, "spin"))
        options.spin = RONDO_FOREVER;
    else if (variant_is(setup, "epoll"))
        runtime_options.backend = RONDO_EPOLL;
    else if (variant_is(setup, "fuller"))
        special_submit = submit_fuller_form;
    else if (variant_is(setup, "context") || variant_is(setup, "trace-id"))
        special_submit = submit_with_context;
    else if (!variant_is(setup, "default"))
        return false;

    rondo_pool *pool;
    if (!runtime)
        must_rondo(rondo_open(&runtime, &runtime_options));
    must_rondo(rondo_pool_create(runtime, &pool, &options));
    current_pool = pool;
    task = setup->task;
    renews_trace_id = variant_is(setup, "trace-id");
    return true;
}

void pool_submit(void *arg)
{
    must_rondo(special_submit ? special_submit(arg) : rondo_submit(current_pool, task, arg));
}

uint64_t pool_caller_ran(void)
{
    rondo_pool_stats stats;
    must_rondo(rondo_pool_get_stats(current_pool, &stats));
    return stats.caller_ran;
}
