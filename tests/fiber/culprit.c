/* Misbehaves on a virtual thread that has been suspended, for `inspect` to look at.
 *
 *     fiber-culprit address|thread|gdb|perf */
#include <pthread.h>
#include <rondo/rondo.h>
#include <stdatomic.h>
#include <string.h>

static volatile int shared;
static atomic_bool has_written;

static __attribute__((noinline)) void overrun(size_t index)
{
    volatile char local[8] = {0};
    volatile char *volatile start = local;
    rondo_yield();
    start[index] = 1;
}

static void *write_first(void *unused)
{
    shared = 1;
    atomic_store_explicit(&has_written, true, memory_order_relaxed);
    return unused;
}

static __attribute__((noinline)) void race(void)
{
    pthread_t rival;
    pthread_create(&rival, NULL, write_first, NULL);
    while (!atomic_load_explicit(&has_written, memory_order_relaxed))
        rondo_yield();
    shared = 2;
    pthread_join(rival, NULL);
}

static __attribute__((noinline)) void burn(void)
{
    for (int i = 0; i < 100000000; i++)
        shared = i;
    rondo_yield();
}

static int culprit(void *how)
{
    rondo_sleep(RONDO_MS(1));
    if (strcmp(how, "address") == 0)
        overrun(strlen(how) + 1);
    else if (strcmp(how, "thread") == 0)
        race();
    else
        burn();
    return 0;
}

int main(int argc, char **argv)
{
    rondo_runtime *rt;
    rondo_pool *pool;
    if (argc != 2 || rondo_open(&rt, NULL))
        return 2;
    rondo_pool_options options = {.name = "virtual", .virtual_threads = true};
    int error = rondo_pool_create(rt, &pool, &options) || rondo_submit(pool, culprit, argv[1]);
    rondo_close(rt);
    return error;
}
