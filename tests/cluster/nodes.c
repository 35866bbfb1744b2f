#include "cluster/nodes.h"

#include <time.h>

void close_node(struct diary *node)
{
    rondo_close(node->rt);
    node->rt = NULL;
}

static void close_now(void *node)
{
    close_node(node);
}

/* By then, the gates are open. */
static void close_last(void *node)
{
    before_closing(close_now, node);
}

struct diary *new_node_with(rondo_options options, const struct diary *model)
{
    assert_ok(open_runtime(options));
    open_store(runtime());
    struct diary *node = new_diary_with(model);
    take_runtime();
    before_closing(close_last, node);
    return node;
}

struct diary *node_at_with(int64_t time, const struct diary *model)
{
    struct diary *node = new_node_with((rondo_options){.test_clock = true}, model);
    assert_ok(rondo_test_clock_set(node->rt, time));
    return node;
}

struct diary *share_with(struct diary *node, rondo_job_options options)
{
    options.name = options.name ? options.name : JOB;
    options.lock = rondo_store_locker(rondo_store_find(node->rt));
    with_job_of(node, options);
    rondo_test_clock_advance(node->rt, 0); /* a real clock refuses */
    return node;
}

rondo_lock *hold_with(rondo_store *store, rondo_lock_options options)
{
    rondo_lock *lock;
    assert_ok(rondo_lock_acquire(store, &lock, &options));
    return lock;
}

int try_lock(rondo_store *store, const char *name)
{
    rondo_lock *lock;
    int error = acquire(store, &lock, .name = name);
    return error ? error : rondo_lock_release(lock);
}

int64_t expiry_of(const char *name)
{
    const char *time =
        store_kind() == REDIS ? redis("PEXPIRETIME job-lock:default:%s", name)
        : store_kind() == SQLITE
            ? sql("SELECT held_until / 1000 FROM rondo_lock WHERE name = '%s'", name)
            : sql("SELECT extract(epoch FROM lock_until) * 1000 FROM shedlock WHERE name = '%s'",
                  name);
    return strtoll(time, NULL, 10);
}

void expire(const char *name)
{
    if (store_kind() == REDIS) {
        redis("DEL job-lock:default:%s", name);
        if (strtoll(redis("HGET rondo:job-lock:default:%s running_until", name), NULL, 10))
            redis("HSET rondo:job-lock:default:%s running_until 1", name);
        return;
    }
    if (store_kind() == SQLITE)
        sql("UPDATE rondo_lock SET held_until = 1 WHERE name = '%s'", name);
    else
        sql("UPDATE shedlock SET lock_until = 'epoch' WHERE name = '%s'", name);
    sql("UPDATE rondo_lock SET running_until = 1 WHERE name = '%s' AND running_until > 0", name);
}

int64_t real_time(void)
{
    struct timespec now;
    clock_gettime(CLOCK_REALTIME, &now);
    return RONDO_S(now.tv_sec) + now.tv_nsec;
}
