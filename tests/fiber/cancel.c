/* Each way to stop a task wakes it from each kind of wait. */
#include "support/virtual.h"

enum wait {
    SLEEP,
    YIELD,
    SUBMIT,
    SEMAPHORE,
    IDLE,
    READINESS,
    READ,
    RECV,
    WRITE,
    SEND,
    ACCEPT,
    CONNECT,
    FUTURE,
    WAITS
};

/* Nothing here ever comes. What shutdown would end belongs to another runtime. */
struct scene {
    rondo_runtime *elsewhere;
    rondo_pool *full;
    rondo_future *pending;
    struct latch *latch;
    struct channel silent;
    struct channel clogged;
    struct listener *lonely;
    struct listener *crowded;
    int *client;
    atomic_int arrivals;
    struct waiter {
        struct scene *scene;
        enum wait wait;
        atomic_int result;
        atomic_int next_result;
    } waiters[WAITS];
};

static int yield_for_ever(void)
{
    int error;
    while (!(error = rondo_yield()))
        continue;
    return error;
}

static ssize_t wait_for(struct scene *scene, enum wait wait)
{
    char byte = 0;
    switch (wait) {
    case SLEEP:
        return rondo_sleep(RONDO_S(3600));
    case YIELD:
        return yield_for_ever();
    case SUBMIT:
        return submit_nothing(scene->full);
    case SEMAPHORE:
        return latch_wait(scene->latch);
    case IDLE:
        return rondo_pool_wait_idle(scene->full, RONDO_FOREVER);
    case READINESS:
        return rondo_wait_fd(*scene->silent.in, POLLIN, RONDO_FOREVER);
    case READ:
        return rondo_read(*scene->silent.in, &byte, 1, RONDO_FOREVER);
    case RECV:
        return rondo_recv(*scene->silent.in, &byte, 1, 0, RONDO_S(3600));
    case WRITE:
        return rondo_write(*scene->clogged.out, &byte, 1, RONDO_FOREVER);
    case SEND:
        return rondo_send(*scene->clogged.out, &byte, 1, 0, RONDO_FOREVER);
    case ACCEPT:
        return rondo_accept(*scene->lonely->fd, NULL, NULL, RONDO_FOREVER);
    case CONNECT:
        return connect_to(scene->crowded, *scene->client, RONDO_FOREVER);
    default:
        return rondo_future_wait(scene->pending, RONDO_FOREVER, NULL);
    }
}

static int wait_twice(void *arg)
{
    struct waiter *waiter = arg;
    waiter->scene->arrivals++;
    waiter->result = (int)wait_for(waiter->scene, waiter->wait);
    waiter->next_result =
        (int)wait_for(waiter->scene, waiter->wait == FUTURE ? SLEEP : waiter->wait);
    return 0;
}

static void close_elsewhere(void *scene)
{
    rondo_close(((struct scene *)scene)->elsewhere);
}

static void fill_a_pool_elsewhere(struct scene *scene)
{
    rondo_pool_options options = {.name = "full",
                                  .core_size = 1,
                                  .queue_capacity = 1,
                                  .when_full = RONDO_BLOCK,
                                  .slow_after = RONDO_FOREVER};
    assert_ok(rondo_open(&scene->elsewhere, NULL));
    assert_ok(rondo_pool_create(scene->elsewhere, &scene->full, &options));
    occupy(scene->full, 1);
    scene->pending = start(scene->full, .fn = do_nothing);
    before_closing(close_elsewhere, scene);
}

static struct scene *new_scene(void)
{
    struct scene *scene = test_memory(sizeof *scene);
    fill_a_pool_elsewhere(scene);
    scene->latch = new_latch();
    scene->silent = new_channel(LOCAL_SOCKET, true);
    stuff_full(scene->clogged = new_channel(LOCAL_SOCKET, true));
    scene->lonely = new_listener(AF_INET, 1);
    scene->crowded = new_listener(AF_UNIX, 0);
    assert_ok(connect_to(scene->crowded, *new_socket_for(scene->crowded), PATIENCE));
    scene->client = new_socket_for(scene->crowded);
    for (enum wait wait = 0; wait < WAITS; wait++)
        scene->waiters[wait] = (struct waiter){.scene = scene, .wait = wait};
    return scene;
}

/* They share one worker, so all can arrive only if each wait suspends. */
static void assert_all_wait(struct scene *scene, rondo_pool *pool)
{
    eventually(scene->arrivals == WAITS);
    let_settle(pool);
    for (int wait = 0; wait < WAITS; wait++)
        assert_int_equal(scene->waiters[wait].result, 0);
}

static void assert_all_were_woken(const struct scene *scene)
{
    for (int wait = 0; wait < WAITS; wait++) {
        eventually(scene->waiters[wait].next_result != 0);
        assert_int_equal(scene->waiters[wait].result, -ECANCELED);
        assert_int_equal(scene->waiters[wait].next_result, -ECANCELED);
    }
}

TEST(cancelling_its_future_wakes_that_task_alone)
{
    rondo_pool *pool = virtual_pool(.core_size = 1);
    struct scene *scene = new_scene();
    rondo_future *futures[WAITS];
    for (int wait = 0; wait < WAITS; wait++)
        futures[wait] = start(pool, .fn = wait_twice, .arg = &scene->waiters[wait]);
    assert_all_wait(scene, pool);
    for (int wait = 0; wait < WAITS; wait++) {
        assert_int_equal(scene->waiters[wait].result, 0);
        assert_int_equal(rondo_future_cancel(futures[wait]), -EINPROGRESS);
        assert_ends(futures[wait], 0);
    }
    assert_all_were_woken(scene);
}

static rondo_job *schedule_waiter(struct waiter *waiter, int64_t time_limit)
{
    rondo_job *job;
    assert_ok(rondo_schedule(runtime(), &job,
                             &(rondo_job_options){.fn = wait_twice,
                                                  .arg = waiter,
                                                  .pool = "jobs",
                                                  .fixed_delay = RONDO_S(3600),
                                                  .time_limit = time_limit}));
    return job;
}

TEST(cancelling_its_job_wakes_it)
{
    rondo_pool *pool = virtual_pool(.name = "jobs", .core_size = 1);
    struct scene *scene = new_scene();
    rondo_job *jobs[WAITS];
    for (int wait = 0; wait < WAITS; wait++)
        jobs[wait] = schedule_waiter(&scene->waiters[wait], 0);
    assert_all_wait(scene, pool);
    for (int wait = 0; wait < WAITS; wait++)
        assert_ok(rondo_job_cancel(jobs[wait], PATIENCE));
    assert_all_were_woken(scene);
}

TEST(its_jobs_time_limit_wakes_it)
{
    virtual_pool(.name = "jobs", .core_size = 1);
    struct scene *scene = new_scene();
    for (int wait = 0; wait < WAITS; wait++)
        schedule_waiter(&scene->waiters[wait], RONDO_MS(20));
    assert_all_were_woken(scene);
}

TEST(a_time_limit_on_the_test_clock_wakes_it_too)
{
    assert_ok(open_runtime((rondo_options){.test_clock = true}));
    rondo_pool *pool = virtual_pool(.name = "jobs", .core_size = 1);
    struct scene *scene = new_scene();
    for (int wait = 0; wait < WAITS; wait++)
        schedule_waiter(&scene->waiters[wait], RONDO_S(60));
    assert_all_wait(scene, pool);
    assert_ok(rondo_test_clock_jump(runtime(), RONDO_S(61)));
    assert_all_were_woken(scene);
}

TEST(shutdowns_deadline_wakes_it_but_its_beginning_does_not)
{
    rondo_pool *pool = virtual_pool(.core_size = 1);
    struct scene *scene = new_scene();
    for (int wait = 0; wait < WAITS; wait++)
        assert_ok(rondo_submit(pool, wait_twice, &scene->waiters[wait]));
    assert_all_wait(scene, pool);
    assert_ok(rondo_shutdown_begin(runtime(), RONDO_S(3600)));
    give_it_a_moment();
    assert_int_equal(scene->waiters[SLEEP].result, 0);
    rondo_runtime *rt = take_runtime();
    assert_int_equal(rondo_shutdown(rt, 0), -ETIMEDOUT);
    assert_all_were_woken(scene);
    rondo_close(rt);
}

TEST(the_log_says_which_pool_kept_the_shutdown_waiting)
{
    suspend_tasks(virtual_pool(.name = "connections"), 3);
    virtual_pool(.name = "unused");
    assert_int_equal(rondo_shutdown(runtime(), 0), -ETIMEDOUT);
    assert_int_equal(log_lines_with("\"connections\": shutdown's deadline came with 3 tasks"), 1);
    assert_int_equal(log_lines_with("\"unused\": shutdown"), 0);
}

struct family {
    rondo_pool *pool;
    struct latch *latch;
    atomic_int first_wait;
};

static int see_the_child_out(void *arg)
{
    struct family *family = arg;
    rondo_future *child = NULL;
    int code = 0;
    rondo_async(family->pool, &child, latch_wait, family->latch);
    family->first_wait = rondo_future_wait(child, RONDO_FOREVER, &code);
    rondo_future_cancel(child);
    int error = rondo_future_wait(child, RONDO_FOREVER, &code);
    rondo_future_release(child);
    return error ? -ECHILD : code;
}

static rondo_future *cancelled_parent(struct family *family)
{
    rondo_future *parent = start(family->pool, .fn = see_the_child_out, .arg = family);
    eventually(family->latch->arrivals == 1);
    assert_int_equal(rondo_future_cancel(parent), -EINPROGRESS);
    return parent;
}

TEST(a_futures_wait_is_interrupted_only_once)
{
    struct family family = {.pool = virtual_pool(.core_size = 1), .latch = new_latch()};
    assert_ends(cancelled_parent(&family), -ECANCELED);
    assert_int_equal(family.first_wait, -ECANCELED);
}

TEST(a_parent_that_runs_its_child_hears_of_a_cancel_after_it)
{
    struct family family = {.pool = virtual_pool(.max_size = 1), .latch = new_latch()};
    rondo_future *parent = cancelled_parent(&family);
    give_it_a_moment();
    assert_pending(parent);
    latch_open(family.latch);
    assert_ends(parent, 0);
}
