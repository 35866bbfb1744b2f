/* Runtimes, pools and contexts. */
#include "calls/calls.h"

static struct label last_name;
static rondo_task *batch;

static void add_pools_to(rondo_runtime *owner, int64_t count, rondo_pool_options options)
{
    for (int64_t i = 0; i < count; i++) {
        last_name = name_of(i);
        options.name = last_name.text;
        must_rondo(rondo_pool_create(owner, NULL, &options));
    }
}

static void live_with(int64_t pools, rondo_pool_options options)
{
    rondo_runtime *brief;
    must_rondo(rondo_open(&brief, NULL));
    add_pools_to(brief, pools, options);
    rondo_close(brief);
}

static void open_and_close(void)
{
    live_with(0, (rondo_pool_options){0});
}

static void create_pools(void)
{
    live_with(size, (rondo_pool_options){.core_size = 2});
}

static void create_threads(void)
{
    live_with(1, (rondo_pool_options){.core_size = (int)size});
}

static void create_queue(void)
{
    live_with(1, (rondo_pool_options){.core_size = 2, .queue_capacity = size});
}

static void add_pools(void)
{
    add_pools_to(runtime, size, (rondo_pool_options){.core_size = 1});
}

static void find_pool(void)
{
    if (!rondo_pool_find(runtime, last_name.text))
        must_rondo(-ENOENT);
}

static void add_threads(void)
{
    must_rondo(rondo_pool_reconfigure(pool, &(rondo_pool_limits){.core_size = (int)size}));
}

static void reconfigure(void)
{
    static int64_t turn;
    must_rondo(
        rondo_pool_reconfigure(pool, &(rondo_pool_limits){.queue_capacity = 100 + turn++ % 2}));
}

static void get_stats(void)
{
    rondo_pool_stats stats;
    must_rondo(rondo_pool_get_stats(pool, &stats));
}

static void wait_idle(void)
{
    must_rondo(rondo_pool_wait_idle(pool, RONDO_FOREVER));
}

static void make_batch(void)
{
    batch = must_calloc((size_t)size, sizeof *batch);
    for (int64_t i = 0; i < size; i++)
        batch[i].fn = do_nothing;
}

static void submit_batch(void)
{
    must_rondo(rondo_submit_batch(pool, batch, (size_t)size, NULL));
}

static void submit_and_wait(void)
{
    submit_batch();
    wait_idle();
}

static void add_keys(void)
{
    for (int64_t i = 0; i < size; i++) {
        last_name = name_of(i);
        must_rondo(rondo_context_set(last_name.text, "value"));
    }
}

static void set_key(void)
{
    static unsigned turn;
    must_rondo(rondo_context_set(last_name.text, turn++ % 2 ? "one" : "other"));
}

static void get_key(void)
{
    if (!rondo_context_get(last_name.text))
        errx(EXIT_FAILURE, "the key is gone");
}

static void list_keys(void)
{
    const char *key;
    const char *value;
    for (size_t i = 0; rondo_context_entry(i, &key, &value);)
        i++;
}

static void save_and_swap(void)
{
    rondo_context_release(rondo_context_swap(rondo_context_save()));
}

const struct call pool_calls[] = {
    {"open, close", open_and_close, .small = 1},
    {"open, N pool_create, close: each", create_pools, 1, 100, .is_for_each = true},
    {"the same, a pool of N threads: each", create_threads, 8, 256, .is_for_each = true},
    {"the same, a queue of N", create_queue, 1, 1000000, .prepare = NULL},
    {"pool_find, the last of N", find_pool, 1, 100, .prepare = add_pools},
    {"pool_reconfigure, N threads", reconfigure, 2, 256, .prepare = add_threads},
    {"pool_get_stats, N threads", get_stats, 2, 256, .prepare = add_threads},
    {"pool_wait_idle when idle, N threads", wait_idle, 2, 256, .prepare = add_threads},
    {"submit_batch of N, pool_wait_idle", submit_and_wait, 1, 1000, .prepare = make_batch},
    {"submit_batch of N: each", submit_batch, 1, 1000, make_batch, .is_for_each = true},
    {"context_set, N keys", set_key, 3, 200, .prepare = add_keys},
    {"context_get, the last of N", get_key, 3, 200, .prepare = add_keys},
    {"context_entry, all N: each", list_keys, 3, 200, add_keys, .is_for_each = true},
    {"context_save, swap, release, N keys", save_and_swap, 3, 200, .prepare = add_keys},
    {0},
};
