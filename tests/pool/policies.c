/* What a submit does when the pool is full. */
#include "support/test.h"

static void assert_runs_on_caller(rondo_pool *pool)
{
    struct probe *probe = submit_probes(pool, 1);
    assert_ran(probe, 1);
    assert_int_equal(probe->thread, gettid());
}

TEST(the_caller_runs_the_task_by_default)
{
    struct full_pool full = new_full_pool(.queue_capacity = 2);
    assert_runs_on_caller(full.pool);
    rondo_pool_stats stats = stats_of(full.pool);
    assert_int_equal(stats.caller_ran, 1);
    assert_int_equal(stats.completed, 1);
    assert_int_equal(stats.queued, 2);
}

TEST(a_failure_on_the_caller_goes_to_the_handler_and_not_to_the_submitter)
{
    struct full_pool full = new_full_pool(.when_full = RONDO_CALLER_RUNS);
    struct probe *probe = new_probes(1);
    probe->result = -EIO;
    assert_ok(submit_probe(full.pool, probe));
    assert_int_equal(failure_report(0).code, -EIO);
    assert_int_equal(stats_of(full.pool).failed, 1);
}

struct recursion {
    rondo_pool *pool;
    int depth;
    int error;
};

static int submit_itself(void *arg)
{
    struct recursion *recursion = arg;
    recursion->depth++;
    int error = rondo_submit(recursion->pool, submit_itself, recursion);
    if (error)
        recursion->error = error;
    return 0;
}

TEST(caller_runs_rejects_past_its_nesting_limit_and_recovers)
{
    struct full_pool full = new_full_pool(.when_full = RONDO_CALLER_RUNS);
    for (int round = 0; round < 2; round++) {
        struct recursion recursion = {.pool = full.pool};
        assert_ok(rondo_submit(full.pool, submit_itself, &recursion));
        assert_int_equal(recursion.depth, RONDO_MAX_NESTING);
        assert_fails(recursion.error, -EAGAIN, "64 tasks deep");
    }
}

TEST(reject_leaves_the_task_with_the_caller)
{
    struct full_pool full = new_full_pool(.name = "mail", .when_full = RONDO_REJECT);
    struct probe *probe = new_probes(1);
    assert_fails(submit_probe(full.pool, probe), -EAGAIN, "pool \"mail\" is full");
    assert_fails(rondo_submit(full.pool, probe_run, probe), -EAGAIN, "is full");
    drain(full);
    assert_untouched(probe);
    assert_int_equal(stats_of(full.pool).rejected, 2);
    assert_int_equal(stats_of(full.pool).accepted, 2);
}

TEST(block_waits_for_room)
{
    struct full_pool full = new_full_pool(.when_full = RONDO_BLOCK);
    struct probe *probe = new_probes(1);
    struct background *submitter = block_a_submitter(full.pool, probe);
    give_it_a_moment();
    assert_false(submitter->returned);
    gate_open(full.gate);
    assert_ok(result_of(submitter));
    wait_idle(full.pool);
    assert_ran(probe, 1);
    assert_int_equal(probe->thread, full.queued->thread);
    assert_int_equal(stats_of(full.pool).blocked, 0);
}

TEST(one_free_slot_admits_one_blocked_submitter_even_if_the_worker_then_blocks)
{
    rondo_pool *pool = new_pool(.core_size = 1, .queue_capacity = 3, .when_full = RONDO_BLOCK);
    struct gate *gate = occupy(pool, 1);
    for (int i = 0; i < 3; i++)
        assert_ok(rondo_submit(pool, gate_wait, gate));
    struct probe *probes = new_probes(4);
    for (int i = 0; i < 4; i++)
        block_a_submitter(pool, &probes[i]);
    for (int blocked = 3; blocked > 0; blocked--) {
        gate_let_one_through(gate);
        eventually(stats_of(pool).blocked == blocked);
        assert_int_equal(stats_of(pool).queued, 3);
    }
}

TEST(block_gives_up_at_its_time_limit)
{
    struct full_pool full = new_full_pool(.when_full = RONDO_BLOCK, .block_timeout = RONDO_MS(5));
    struct probe *probe = new_probes(1);
    int64_t start = rondo_now();
    assert_fails(submit_probe(full.pool, probe), -ETIMEDOUT, "block_timeout");
    assert_true(rondo_now() - start >= RONDO_MS(5));
    drain(full);
    assert_untouched(probe);
    assert_int_equal(stats_of(full.pool).rejected, 1);
}

static int submit_ten(void *pool)
{
    int error = 0;
    for (int i = 0; i < 10 && !error; i++)
        error = rondo_submit(pool, do_nothing, NULL);
    return error;
}

TEST(a_worker_never_blocks_on_its_own_full_pool)
{
    rondo_pool *pool = new_pool(.core_size = 1, .queue_capacity = 2, .when_full = RONDO_BLOCK);
    assert_ok(call_on(pool, submit_ten, pool));
    assert_int_equal(stats_of(pool).caller_ran, 8);
}

TEST(a_worker_does_block_on_another_pool)
{
    struct full_pool full = new_full_pool(.when_full = RONDO_BLOCK, .block_timeout = RONDO_MS(1));
    assert_int_equal(call_on(new_pool(.core_size = 1), submit_ten, full.pool), -ETIMEDOUT);
}

TEST(discard_accepts_the_task_and_reports_the_drop)
{
    struct full_pool full = new_full_pool(.name = "mail", .when_full = RONDO_DISCARD);
    assert_dropped(submit_probes(full.pool, 1), 1);
    assert_ok(rondo_submit(full.pool, do_nothing, &full));
    rondo_task_report report = drop_report(1);
    assert_string_equal(report.pool, "mail");
    assert_string_equal(report.name, "");
    assert_true(report.fn == do_nothing && report.arg == &full);
    assert_int_equal(report.outcome, RONDO_DISCARDED);
    assert_int_equal(report.code, -ENOBUFS);
    drain(full);
    assert_ran(full.queued, 1);
    assert_int_equal(stats_of(full.pool).discarded, 2);
}

TEST(discard_oldest_keeps_the_newest_in_order)
{
    struct full_pool full = new_full_pool(.queue_capacity = 5, .when_full = RONDO_DISCARD_OLDEST);
    struct probe *later = submit_probes(full.pool, 3);
    assert_dropped(full.queued, 3);
    assert_int_equal(stats_of(full.pool).queued, 5);
    drain(full);
    assert_ran_in_order(full.queued + 3, 2);
    assert_ran_in_order(later, 3);
    assert_int_equal(stats_of(full.pool).discarded, 3);
}

static void submit_again(const rondo_task_report *task, void *pool)
{
    rondo_submit(*(rondo_pool **)pool, task->fn, task->arg);
}

TEST(a_drop_callback_that_submits_again_cannot_recurse_without_bound)
{
    static const rondo_when_full policies[] = {RONDO_DISCARD, RONDO_DISCARD_OLDEST};
    static rondo_pool *pool;
    for (int i = 0; i < COUNT(policies); i++) {
        pool = new_full_pool(.when_full = policies[i], .on_drop = submit_again, .user = &pool).pool;
        assert_ok(rondo_submit(pool, do_nothing, NULL));
        assert_int_equal(stats_of(pool).discarded, RONDO_MAX_NESTING);
    }
}

struct question {
    rondo_when_full answer;
    int times_asked;
    rondo_task task;
};

static rondo_when_full answer(const rondo_task *task, void *user)
{
    struct question *question = user;
    question->times_asked++;
    question->task = *task;
    return question->answer;
}

TEST(the_callback_chooses_a_policy_for_each_task)
{
    struct question *question = test_memory(sizeof *question);
    struct full_pool full =
        new_full_pool(.on_full = answer, .user = question, .block_timeout = RONDO_ZERO);
    assert_int_equal(question->times_asked, 0);

    question->answer = RONDO_REJECT;
    assert_fails(rondo_submit(full.pool, do_nothing, &full), -EAGAIN, "is full");
    assert_true(question->task.fn == do_nothing && question->task.arg == &full);
    question->answer = RONDO_CALLER_RUNS;
    assert_runs_on_caller(full.pool);
    question->answer = RONDO_BLOCK;
    assert_fails(rondo_submit(full.pool, do_nothing, NULL), -ETIMEDOUT, "stayed full");
    question->answer = RONDO_DISCARD;
    assert_dropped(submit_probes(full.pool, 1), 1);
    question->answer = RONDO_DISCARD_OLDEST;
    assert_untouched(submit_probes(full.pool, 1));
    assert_dropped(full.queued, 1);
    assert_int_equal(question->times_asked, 5);
}

TEST(an_answer_that_makes_no_sense_rejects)
{
    static const rondo_when_full answers[] = {0, RONDO_ASK, 99, RONDO_DISCARD_OLDEST};
    struct question *question = test_memory(sizeof *question);
    struct full_pool full =
        new_full_pool(.queue_capacity = RONDO_HAND_OFF, .on_full = answer, .user = question);
    for (int i = 0; i < COUNT(answers); i++) {
        question->answer = answers[i];
        assert_fails(rondo_submit(full.pool, do_nothing, NULL), -EAGAIN, "is full");
    }
}

TEST(try_submit_and_never_wait_reject_under_every_policy)
{
    struct question *question = test_memory(sizeof *question);
    struct probe *probe = new_probes(1);
    rondo_task task = probe_task(probe);
    task.never_wait = true;
    for (rondo_when_full policy = RONDO_CALLER_RUNS; policy <= RONDO_ASK; policy++) {
        struct full_pool full =
            new_full_pool(.when_full = policy, .on_full = answer, .user = question);
        assert_fails(rondo_try_submit(full.pool, probe_run, probe), -EAGAIN, "is full");
        assert_fails(rondo_submit_task(full.pool, &task), -EAGAIN, "is full");
        drain(full);
    }
    assert_untouched(probe);
    assert_int_equal(drops_reported(), 0);
    assert_int_equal(question->times_asked, 0);
}
