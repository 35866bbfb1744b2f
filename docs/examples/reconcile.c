/* Reconciles 10,000 records in chunks of 50, at most 16 at a time, and lists the failures. */
#include <rondo/rondo.h>

#include <inttypes.h>
#include <stdio.h>

static int reconcile(int64_t begin, int64_t end, void *arg)
{
    (void)arg;
    rondo_sleep(RONDO_MS(2)); /* the query */
    for (int64_t record = begin; record < end; record++)
        if (record % 3331 == 3330)
            return rondo_fail(-EBADMSG, "record %" PRId64 " does not balance", record);
    return 0;
}

int main(void)
{
    rondo_runtime *rt = NULL;
    rondo_pool *pool;
    rondo_future *loop;
    rondo_for_options records = {
        .end = 10000, .chunk_size = 50, .concurrency = 16, .fn = reconcile};
    if (rondo_open(&rt, NULL) < 0 ||
        rondo_pool_create(rt, &pool, &(rondo_pool_options){.name = "books", .core_size = 32}) < 0 ||
        rondo_parallel_for(pool, &loop, &records) < 0) {
        fprintf(stderr, "%s\n", rondo_error());
        rondo_close(rt);
        return 1;
    }

    int code;
    rondo_future_wait(loop, RONDO_FOREVER, &code);
    const rondo_for_result *result = rondo_future_value(loop);
    printf("%zu chunks failed\n", result->failure_count);
    for (size_t i = 0; i < result->failure_count; i++) {
        const rondo_chunk_failure *failure = &result->failures[i];
        printf("  %" PRId64 " to %" PRId64 ": %s\n", failure->begin, failure->end,
               failure->message);
    }
    rondo_future_release(loop);
    rondo_close(rt);
    return 0;
}
