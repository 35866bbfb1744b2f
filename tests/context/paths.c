/* The context, and a decorator's state, on every path that work can take. Each sighting checks that
 * the two agree, and then spoils both for whatever would inherit them. */
#include "support/futures.h"

static _Thread_local intptr_t own_state;

static struct hooks {
    bool are_used;
    atomic_int captures;
    atomic_int releases;
    atomic_int enters;
    atomic_int leaves;
} hooks;

static void *capture(void *user)
{
    ((struct hooks *)user)->captures++;
    return (void *)own_state;
}

static void *enter(void *state, void *user)
{
    ((struct hooks *)user)->enters++;
    void *replaced = (void *)own_state;
    own_state = (intptr_t)state;
    return replaced;
}

static void leave(void *replaced, void *user)
{
    ((struct hooks *)user)->leaves++;
    own_state = (intptr_t)replaced;
}

static void release(void *state, void *user)
{
    (void)state;
    ((struct hooks *)user)->releases++;
}

static void set_trace(char trace)
{
    rondo_context_set("trace", trace ? (char[]){trace, '\0'} : NULL);
    own_state = (unsigned char)trace;
}

static int context_trace(void)
{
    const char *trace = rondo_context_get("trace");
    return trace ? *trace : 0;
}

static int trace(void)
{
    return hooks.are_used && own_state != context_trace() ? '?' : context_trace();
}

static char sightings[64];
static atomic_int reserved;
static atomic_int written;

static void write_down(int seen)
{
    sightings[reserved++] = (char)(seen ? seen : '-');
    written++;
}

static void assert_seen(const char *expected)
{
    eventually(written >= (int)strlen(expected));
    sightings[written] = '\0';
    assert_string_equal(sightings, expected);
    reserved = written = 0;
}

static void look(void *unused)
{
    (void)unused;
    write_down(trace());
}

static int look_and_spoil(void *code)
{
    look(NULL);
    set_trace('!');
    return (int)(intptr_t)code;
}

static int look_in_step(rondo_future *source, void *unused)
{
    (void)source;
    return look_and_spoil(unused);
}

static void look_in_observer(rondo_future *source, void *unused)
{
    look_in_step(source, unused);
}

static void look_at_drop(const rondo_task_report *report, void *user)
{
    (void)report;
    look(user);
}

static void look_at_failure(const rondo_task_report *report, void *user)
{
    (void)report;
    (void)user;
    write_down(context_trace());
}

static void clear(void *unused)
{
    (void)unused;
    set_trace(0);
}

static void with_and_without_a_decorator(void (*scenario)(rondo_pool *pool))
{
    static const rondo_decorator decorator = {capture, enter, leave, release};
    before_closing(clear, NULL);
    for (int round = 0; round < 2; round++) {
        hooks = (struct hooks){.are_used = round};
        reserved = written = 0;
        assert_ok(open_runtime((rondo_options){
            .decorator = round ? &decorator : NULL, .on_error = look_at_failure, .user = &hooks}));
        scenario(new_pool(.core_size = 1, .queue_capacity = 4, .on_drop = look_at_drop));
        set_trace(0);
        close_runtime();
        assert_int_equal(hooks.captures > 0, hooks.are_used);
        assert_int_equal(hooks.releases, hooks.captures);
        assert_int_equal(hooks.leaves, hooks.enters);
    }
}

#define SCENARIO(sentence)                                                                         \
    static void play_##sentence(rondo_pool *pool);                                                 \
    TEST(sentence)                                                                                 \
    {                                                                                              \
        with_and_without_a_decorator(play_##sentence);                                             \
    }                                                                                              \
    static void play_##sentence(rondo_pool *pool)

SCENARIO(a_task_has_what_its_submitter_had_and_leaves_nothing_to_the_next)
{
    struct gate *gate = occupy(pool, 1);
    const char traces[] = {'a', 0, 'b', 0};
    for (int i = 0; i < COUNT(traces); i++) {
        set_trace(traces[i]);
        assert_ok(rondo_submit(pool, look_and_spoil, NULL));
    }
    gate_open(gate);
    assert_seen("a-b-");
    for (int i = 0; i < 2; i++)
        assert_ok(rondo_submit(pool, look_and_spoil, NULL));
    assert_seen("--");
}

SCENARIO(a_caller_that_runs_a_task_gets_its_own_back)
{
    struct gate *gate = occupy(pool, 1);
    fill(pool);
    for (int own = 0; own < 2; own++) {
        set_trace(own ? 'a' : 0);
        assert_ok(rondo_submit(pool, look_and_spoil, NULL));
        start(pool, .fn = look_and_spoil);
        look(NULL);
        assert_seen(own ? "aaa" : "---");
    }
    gate_open(gate);
}

SCENARIO(a_dropped_tasks_callbacks_have_its_own_and_a_refused_one_has_none)
{
    struct gate *gate = occupy(pool, 1);
    set_trace('a');
    assert_ok(rondo_submit_task(pool, &(rondo_task){.fn = do_nothing, .cleanup = look}));
    set_trace('b');
    rondo_future *cancelled = start(pool, .fn = do_nothing, .cleanup = look);
    set_trace('c');
    start(pool, .fn = do_nothing, .cleanup = look, .deadline = 1);
    set_trace('d');
    fill(pool);
    assert_fails(rondo_try_async(pool, NULL, do_nothing, NULL), -EAGAIN, "is full");
    assert_ok(reconfigure(pool, .when_full = RONDO_DISCARD_OLDEST));
    assert_ok(submit_nothing(pool));
    assert_ok(rondo_future_cancel(cancelled));
    look(NULL);
    gate_open(gate);
    assert_seen("aabbdcc");
}

SCENARIO(so_do_those_of_tasks_that_the_shutdown_cancels)
{
    struct gate *gate = occupy(pool, 1);
    set_trace('a');
    assert_ok(submit_nothing(pool));
    set_trace('b');
    start(pool, .fn = do_nothing, .delay = PATIENCE);
    assert_fails(rondo_shutdown(runtime(), 0), -ETIMEDOUT, "work left");
    gate_open(gate);
    assert_seen("ab");
}

SCENARIO(a_continuation_has_what_was_there_when_it_was_added)
{
    rondo_future *source = promised();
    rondo_inbox *inbox;
    assert_ok(rondo_inbox_create(&inbox));
    assert_ok(rondo_future_then(source, NULL, RONDO_INLINE, look_in_step, NULL));
    set_trace('a');
    assert_ok(rondo_future_then(source, NULL, RONDO_INLINE, look_in_step, NULL));
    set_trace('b');
    assert_ok(rondo_future_when_complete(source, NULL, pool, look_in_observer, NULL));
    set_trace('c');
    assert_ok(rondo_future_deliver(source, inbox, look_in_observer, NULL));
    follow(RECOVER, source, pool, NULL);
    assert_ok(rondo_future_cancel(follow(THEN, source, pool, NULL)));
    set_trace('d');
    settle(source, 0);
    wait_idle(pool);
    assert_ok(rondo_inbox_destroy(inbox));
    look(NULL);
    assert_seen("-abcd");
}

SCENARIO(each_attempt_starts_afresh)
{
    set_trace('a');
    assert_ends(start(pool, .fn = look_and_spoil, .arg = (void *)(intptr_t)-EIO,
                      .retry = {.attempts = 3, .first_delay = RONDO_ZERO}),
                -EIO);
    assert_seen("aaa");
}

/* For work that the decorator does not surround by itself. */
static int look_and_spoil_context(void *unused)
{
    look(unused);
    return rondo_context_set("trace", "!");
}

static int look_in_chunk(int64_t begin, int64_t end, void *unused)
{
    (void)begin;
    (void)end;
    return look_and_spoil_context(unused);
}

SCENARIO(so_does_each_chunk)
{
    set_trace('a');
    rondo_for_options options = {.end = 3, .chunk_size = 1, .fn = look_in_chunk};
    assert_ok(rondo_parallel_for(pool, NULL, &options));
    assert_seen("aaa");
}

static int help_a_child(void *pool)
{
    rondo_future *child;
    set_trace('b');
    rondo_async(pool, &child, look_and_spoil, NULL);
    set_trace('c');
    join(child);
    return look_and_spoil(NULL);
}

SCENARIO(a_waiter_that_helps_gets_its_own_back)
{
    assert_ok(call_on(pool, help_a_child, pool));
    assert_seen("bc");
}

SCENARIO(the_error_handler_has_the_tasks_whoever_reports_it)
{
    set_trace('a');
    assert_ok(rondo_submit(pool, fail_with_text, "plain"));
    set_trace('b');
    rondo_future *unread = start(pool, .fn = fail_with_text, .arg = "unread");
    wait_idle(pool);
    set_trace('c');
    let_go(unread);
    assert_seen("ab");
    assert_int_equal(trace(), 'c');
}

SCENARIO(timers_and_jobs_start_empty_and_leave_nothing)
{
    set_trace('a');
    assert_ok(submit_nothing(pool));
    rondo_timer *timer;
    assert_ok(rondo_timer_create(pool, &timer, look_and_spoil_context, NULL, 0));
    for (int i = 0; i < 2; i++) {
        assert_ok(rondo_timer_arm(timer, 0));
        assert_seen("-");
    }
    rondo_timer_release(timer);
    rondo_job_options job = {
        .fn = look_and_spoil_context, .pool = rondo_pool_name(pool), .fixed_delay = RONDO_S(1000)};
    assert_ok(rondo_schedule(runtime(), NULL, &job));
    assert_seen("-");
}

TEST(log_lines_end_in_the_context)
{
    rondo_pool *pool = rondo_pool_find(runtime(), "default");
    set_trace('a');
    assert_ok(rondo_submit_task(pool, &(rondo_task){.fn = do_nothing, .deadline = 1}));
    set_trace(0);
    eventually(log_lines_with("[trace=a]") == 1);
}
