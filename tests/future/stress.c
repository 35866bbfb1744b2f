/* Threads build one random graph of futures and cancel parts of it, while a shutdown races them. */
#include "support/futures.h"

#define BUILDERS 3
#define NODES 300
#define POOLS 3

enum kind {
    TASK = STEP_KINDS,
    RETRY,
    PROMISE,
    ALL,
    ANY,
    TIME_OUT,
    KINDS
};

struct node {
    enum kind kind;
    _Atomic(rondo_future *) future;
    struct probe probe;
    struct probe observer;
    bool is_observed;
};

struct graph {
    rondo_runtime *rt;
    rondo_pool *pools[POOLS];
    atomic_int streams;
    atomic_int count;
    struct node nodes[NODES];
};

/* One of the last few, which may well be pending. NULL if that has no future, or none yet. */
static rondo_future *pick(struct graph *graph, int before, struct random *random)
{
    int index = before - random_between(random, 1, 12);
    return index < 0 ? NULL : graph->nodes[index].future;
}

static rondo_future *add_node(struct graph *graph, int index, struct random *random,
                              rondo_promise **promise)
{
    struct node *node = &graph->nodes[index];
    rondo_pool *pool = graph->pools[random_between(random, 0, POOLS - 1)];
    rondo_future *inputs[] = {pick(graph, index, random), pick(graph, index, random)};
    rondo_async_options options = {.fn = probe_run, .arg = &node->probe, .cleanup = probe_clean_up};
    rondo_future *future = NULL;
    node->probe.result = random_one_in(random, 4) ? -EIO : 0;
    node->kind = (enum kind)random_between(random, 0, KINDS - 1);
    switch (node->kind) {
    case RETRY:
        options.retry = (rondo_retry){.attempts = 3, .first_delay = RONDO_US(20)};
        options.delay = random_between(random, 0, 1);
        /* fall through */
    case TASK:
        rondo_async_with(pool, &future, &options);
        break;
    case PROMISE:
        rondo_promise_complete(*promise, node->probe.result, NULL, NULL);
        rondo_promise_release(*promise);
        rondo_promise_create(graph->rt, promise, &future);
        break;
    case ALL:
    case ANY:
        (node->kind == ALL ? rondo_future_all : rondo_future_any)(graph->rt, &future, inputs, 2);
        break;
    case TIME_OUT:
        rondo_future_time_out(inputs[0], &future, RONDO_US(random_between(random, 0, 200)));
        break;
    default:
        add_step((enum step)node->kind, inputs[0], &future,
                 random_one_in(random, 3) ? RONDO_INLINE : pool, &node->probe);
    }
    node->is_observed = add_step(WHEN_COMPLETE, future, NULL, pool, &node->observer) == 0;
    return future;
}

static int build(void *arg)
{
    struct graph *graph = arg;
    struct random random = random_stream(graph->streams++);
    rondo_promise *promise = NULL;
    for (int index; (index = graph->count++) < NODES;) {
        rondo_context_set("builder", index % 2 ? "busy" : NULL);
        graph->nodes[index].future = add_node(graph, index, &random, &promise);
        if (random_one_in(&random, 4))
            rondo_future_cancel(pick(graph, index + 1, &random));
        if (random_one_in(&random, 16))
            rondo_future_wait(pick(graph, index, &random), RONDO_US(30), NULL);
    }
    rondo_promise_release(promise);
    return 0;
}

static void check_node(struct node *node)
{
    bool is_task = node->kind == TASK || node->kind == RETRY;
    assert_int_equal(node->probe.cleanups, is_task && node->future);
    assert_in_range(node->probe.runs, 0, node->kind == RETRY ? 3 : 1);
    assert_int_equal(node->observer.runs, node->is_observed);
    if (!node->future)
        return;
    assert_true(node->is_observed && has_ended(node->future));
    if (node->kind == TASK) {
        assert_int_equal(node->probe.runs + node->probe.drops, 1);
        assert_int_equal(code_of(node->future) == node->probe.result, node->probe.runs);
    }
    rondo_future_release(node->future);
}

static void run_round(int round)
{
    struct random random = random_stream(round * (BUILDERS + 1));
    struct graph *graph = test_memory(sizeof *graph);
    graph->rt = runtime();
    graph->streams = round * (BUILDERS + 1) + 1;
    for (int i = 0; i < POOLS; i++)
        graph->pools[i] =
            new_pool(.core_size = 1 + i % 2, .queue_capacity = random_between(&random, 1, 20),
                     .when_full = (rondo_when_full)random_between(&random, 1, RONDO_ASK - 1));
    struct background *builders[BUILDERS];
    for (int i = 0; i < BUILDERS; i++)
        builders[i] = in_background(build, graph);
    int moment = random_between(&random, 0, NODES);
    eventually(graph->count >= moment);
    assert_ok(rondo_shutdown_begin(runtime(), round % 2 ? 0 : PATIENCE));
    for (int i = 0; i < BUILDERS; i++)
        result_of(builders[i]);
    rondo_shutdown(runtime(), PATIENCE);
    close_runtime();
    for (int i = 0; i < NODES; i++)
        check_node(&graph->nodes[i]);
    assert_nothing_is_left();
}

TEST(every_future_of_a_random_graph_ends_exactly_once)
{
    for (int round = quick_or_slow(40, SANITIZED ? 400 : 1500); round > 0; round--)
        run_round(round);
}
