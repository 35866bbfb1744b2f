#include "pool_scenario.h"

#include "ledger.h"
#include "scheduler/model.h"

#include "pool/wake.h"

/* One look starts the clock on a stall and the second acts, which may wake a worker that is itself
 * the frozen one. */
#define LOOKS_TO_RECOVER 3

static const struct pool_scenario *scenario;
static rondo_pool *pool;

static void shut_down(int64_t timeout)
{
    int error = rondo_shutdown(stage.runtime, timeout);
    MODEL_REQUIRE(!error || timeout != RONDO_FOREVER, "the shutdown failed: %s", rondo_error());
    MODEL_REQUIRE(error || ledger.finished + ledger.dropped >= ledger.accepted,
                  "the shutdown succeeded with work left");
    MODEL_REQUIRE(timeout != RONDO_FOREVER || ledger.dropped == 0, "a drain dropped a task");
}

static void act(char letter)
{
    switch (letter) {
    case 'R':
        MUST_SUCCEED(rondo_pool_reconfigure(pool, &scenario->change));
        break;
    case 'o':
        ledger_open_gate();
        break;
    case 'u':
        ledger_call_the_suspended();
        break;
    case 'X':
    case 'Z':
        shut_down(letter == 'X' ? RONDO_FOREVER : 0);
        break;
    default:
        ledger_submit(pool, letter);
    }
}

static void open_pool(void)
{
    rondo_pool_options options = scenario->options;
    options.on_drop = ledger_note_drop;
    stage_open(options, act);
    pool = stage.pool;
    if (!scenario->timed)
        pool->sampler.next = UINT64_MAX;
}

static int waiting_tasks(void)
{
    return ledger.accepted - ledger.started - ledger.dropped;
}

static void require_no_slot_idles(void)
{
    const struct rondo__limits *limits = &pool->limits;
    int running = ledger.started - ledger.finished;
    bool can_start =
        running < limits->max_size && ledger.at_gates < rondo__max(limits->core_size, 1);
    MODEL_REQUIRE(waiting_tasks() == 0 || !can_start,
                  "a task waits while a worker and a slot idle");
    int64_t room = limits->max_size + limits->queue_capacity - running - waiting_tasks();
    MODEL_REQUIRE(ledger.submitting == 0 || room <= 0, "a submitter waits while there is room");
    MODEL_REQUIRE(limits->when_full != RONDO_DISCARD_OLDEST || ledger.finished || room == 0,
                  "more tasks were discarded than came");
    MODEL_REQUIRE(scenario->change.max_size || (room >= 0 && running <= limits->max_size),
                  "the pool is over its bounds");
    MODEL_REQUIRE(!scenario->roomy || ledger.refused_as_full == 0, "a pool with room was full");
}

/* At rest, whatever still waits would wait until a blocked task ends or some time limit comes. */
static void require_nobody_waits_in_vain(void)
{
    if (pool->is_virtual) {
        require_no_slot_idles();
        return;
    }
    const struct rondo__limits *limits = &pool->limits;
    int running = ledger.started - ledger.finished;
    int threads = pool->threads;
    int64_t owed = limits->grow_first ? limits->max_size : rondo__max(limits->core_size, 1);
    MODEL_REQUIRE(waiting_tasks() == 0 || running >= threads, "a task waits while a worker idles");
    MODEL_REQUIRE(waiting_tasks() == 0 || threads >= owed, "a task waits for a thread to start");
    MODEL_REQUIRE(ledger.submitting == 0 ||
                      (running >= limits->max_size && waiting_tasks() >= limits->queue_capacity),
                  "a submitter waits while there is room");
    MODEL_REQUIRE(threads <= rondo__max(limits->max_size, running), "a surplus thread idles");
    MODEL_REQUIRE(!scenario->roomy || ledger.refused_as_full == 0, "a pool with room was full");
}

/* A frozen worker may keep the one task that it has taken. */
static void require_recovery(void)
{
    int submits_per_look = scenario->timed ? 1 : RONDO__STALL_CHECK_STRIDE;
    for (int look = 0; look < LOOKS_TO_RECOVER; look++) {
        model_pass_time(LONGER_THAN_A_STALL);
        for (int i = 0; i < submits_per_look; i++)
            ledger_submit(pool, 's');
        model_settle();
    }
    MODEL_REQUIRE(ledger.accepted - ledger.finished <= (scenario->freezing == FREEZE_ANYONE),
                  "a frozen thread holds up the pool");
    model_thaw();
    model_settle();
}

static void require_counters_add_up(void)
{
    uint64_t accepted = rondo__pool_accepted(pool);
    MODEL_REQUIRE(accepted == (uint64_t)ledger.accepted && rondo__pool_ended(pool) == accepted,
                  "the counters do not add up");
    int rejected = 0;
    for (int i = 0; i < RONDO__STRIPES; i++)
        rejected += (int)pool->tallies[i].rejected;
    MODEL_REQUIRE(rejected == ledger.refused, "%d submits are counted as rejected", rejected);
}

/* With every worker free, there is one offer for each. */
static void require_offers_add_up(void)
{
    if (pool->state == RONDO__HAND_OFF)
        MODEL_REQUIRE(pool->offers == pool->threads, "the offers have drifted");
}

void pool_scenario_run(const void *arg)
{
    scenario = arg;
    ledger_reset(scenario->ordered);
    open_pool();
    stage_start(scenario->before, scenario->scripts);
    if (scenario->freezing)
        model_may_freeze(scenario->freezing == FREEZE_ANYONE ? MODEL_ANY_THREAD : stage.threads[0]);
    model_begin_race();
    model_settle();
    if (!scenario->races_to_the_end)
        model_end_race();
    if (scenario->freezing)
        require_recovery();
    require_nobody_waits_in_vain();

    ledger_open_gate();
    ledger_open_gate();
    if (pool->is_virtual)
        ledger_call_the_suspended();
    model_settle();
    require_nobody_waits_in_vain();
    require_offers_add_up();
    stage_join();
    require_counters_add_up();
    rondo_close(stage.runtime);
    ledger_audit();
}
