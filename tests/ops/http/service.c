/* A small shop for the tests that use real programs. It prints its port, and serves until its input
 * ends.
 *
 *     ops-http-service POOLS JOBS [TOKEN]    with that many idle pools and jobs beside its own
 *
 * With a URL in SHOP_STORE, it has durable tasks there. */
#include <rondo/cluster.h>
#include <rondo/ops.h>
#include <stdio.h>
#include <stdlib.h>

#define AWKWARD_NAME "<img src=x onerror=alert(1)> \"a\" \\ &amp; 50%+/../\n订单"

static rondo_runtime *rt;

static void must(int error)
{
    if (!error)
        return;
    fprintf(stderr, "%s\n", rondo_error());
    exit(EXIT_FAILURE);
}

#define add_pool(...) must(rondo_pool_create(rt, NULL, &(rondo_pool_options){__VA_ARGS__}))
#define add_job(...) must(rondo_schedule(rt, NULL, &(rondo_job_options){__VA_ARGS__}))

static int work(void *arg)
{
    (void)arg;
    return rondo_sleep(RONDO_MS(20));
}

static int fail(void *arg)
{
    (void)arg;
    return rondo_fail(-EIO, "the bank answered 502");
}

static int fail_awkwardly(void *arg)
{
    (void)arg;
    return rondo_fail(-EIO, "<b>no</b> caf\xe9");
}

/* A wave of 25 s, whose crest is more than the pool "mail" can take. */
static int send_orders(void *arg)
{
    (void)arg;
    long long phase = rondo_now() / RONDO_S(1) % 25;
    for (long long i = 0; i < 2 + llabs(phase - 12); i++) {
        rondo_try_submit(rondo_pool_find(rt, "mail"), work, NULL);
        if (i % 2)
            rondo_try_submit(rondo_pool_find(rt, "default"), work, NULL);
    }
    return 0;
}

static void open_shop(void)
{
    add_pool(.name = "mail", .core_size = 2, .max_size = 4, .queue_capacity = 200,
             .when_full = RONDO_REJECT, .keep_alive = RONDO_S(1));
    add_job(.name = "orders", .fn = send_orders, .fixed_rate = RONDO_MS(50));
    add_job(.name = "reconcile", .fn = work, .cron = "0 0 2 29 2 *", .zone = "Europe/Berlin");
    add_job(.name = "fetch-rates", .fn = fail, .fixed_delay = RONDO_S(300));
}

static void add_idle_ones(long pools, long jobs)
{
    char name[RONDO_MAX_NAME];
    for (long i = 0; i < pools; i++) {
        snprintf(name, sizeof name, "tenant-%ld", i);
        add_pool(.name = i ? name : AWKWARD_NAME, .core_size = RONDO_NO_CORE_THREADS,
                 .virtual_threads = i == 1);
    }
    for (long i = 0; i < jobs; i++) {
        snprintf(name, sizeof name, "report-%ld", i);
        add_job(.name = i ? name : AWKWARD_NAME, .fn = fail_awkwardly, .fixed_rate = RONDO_S(3600),
                .initial_delay = RONDO_S(3600));
    }
}

#ifdef RONDO__HAS_CLUSTER
/* Only a retry succeeds. */
static int notify(const void *payload, size_t size, void *arg)
{
    static bool was_tried[256];
    (void)size, (void)arg;
    unsigned char number = *(const unsigned char *)payload;
    if (__atomic_exchange_n(&was_tried[number], true, __ATOMIC_SEQ_CST))
        return 0;
    return number ? fail(NULL) : fail_awkwardly(NULL);
}

static void add_tasks(const char *url)
{
    rondo_store *store;
    must(rondo_store_open(rt, &store, url));
    for (unsigned char i = 0; i < 24; i++) {
        rondo_durable_task task = {i ? "notify" : AWKWARD_NAME, &i, 1,
                                   .delay = i < 21 ? 0 : RONDO_S(3600),
                                   .key = i ? NULL : "<b>k\xff"};
        must(rondo_durable_put_batch(store, &task, 1, NULL));
        if (i < 2)
            must(rondo_durable_serve(
                store,
                &(rondo_durable_options){.kind = task.kind, .fn = notify, .retry.attempts = 1}));
    }
}
#endif

int main(int argc, char **argv)
{
    if (argc < 3)
        return EXIT_FAILURE;
    int port;
    must(rondo_open(&rt, NULL));
    open_shop();
    add_idle_ones(strtol(argv[1], NULL, 10), strtol(argv[2], NULL, 10));
#ifdef RONDO__HAS_CLUSTER
    const char *url = getenv("SHOP_STORE");
    if (url)
        add_tasks(url);
#endif
    must(rondo_http_serve(rt, &(rondo_http_options){.token = argv[3]}, &port));
    printf("%d\n", port);
    fflush(stdout);
    while (getchar() != EOF)
        continue;
    rondo_close(rt);
    return EXIT_SUCCESS;
}
