#include "pool_scenario.h"

#include "ledger.h"
#include "scheduler/model.h"

#include "pool/wake.h"

#define LONGER_THAN_A_STALL RONDO_MS(2)

/* One look starts the clock on a stall and the second acts, which may wake a worker that is itself
 * the frozen one. */
#define LOOKS_TO_RECOVER 3

static const struct pool_scenario *scenario;
static rondo_runtime *runtime;
static rondo_pool *pool;

static void shut_down(int64_t timeout)
{
    int error = rondo_shutdown(runtime, timeout);
    MODEL_REQUIRE(!error || timeout != RONDO_FOREVER, "the shutdown failed: %s", rondo_error());
    MODEL_REQUIRE(error || ledger.finished + ledger.dropped >= ledger.accepted,
                  "the shutdown succeeded with work left");
    MODEL_REQUIRE(timeout != RONDO_FOREVER || ledger.dropped == 0, "a drain dropped a task");
}

static void act(char letter)
{
    switch (letter) {
    case 'R':
        MODEL_REQUIRE(rondo_pool_reconfigure(pool, &scenario->change) == 0, "%s", rondo_error());
        break;
    case 'o':
        ledger_open_gate();
        break;
    case 't':
        model_pass_time(LONGER_THAN_A_STALL);
        break;
    case '.':
        model_settle();
        break;
    case 'w':
        rondo_sleep(LONGER_THAN_A_STALL);
        break;
    case 'X':
    case 'Z':
        shut_down(letter == 'X' ? RONDO_FOREVER : 0);
        break;
    default:
        ledger_submit(pool, letter);
    }
}

static void *follow(void *script)
{
    for (const char *letter = script; letter && *letter; letter++)
        act(*letter);
    return NULL;
}

static void ignore_line(rondo_log_level level, const char *line, void *user)
{
    (void)level;
    (void)line;
    (void)user;
}

static void open_pool(void)
{
    rondo_pool_options options = scenario->options;
    options.name = "model";
    options.on_drop = ledger_note_drop;
    options.spin = options.spin ? options.spin : RONDO_NO_SPIN;
    options.when_full = options.when_full ? options.when_full : RONDO_REJECT;
    options.queue_capacity = options.queue_capacity ? options.queue_capacity : 8;
    const rondo_options runtime_options = {
        .backend = RONDO_EPOLL,
        .log = ignore_line,
        .default_pool = &(rondo_pool_options){.queue_capacity = 1},
    };
    MODEL_REQUIRE(rondo_open(&runtime, &runtime_options) == 0 &&
                      rondo_pool_create(runtime, &pool, &options) == 0,
                  "%s", rondo_error());
    if (!scenario->timed)
        pool->sampler.next = UINT64_MAX;
}

static int waiting_tasks(void)
{
    return ledger.accepted - ledger.started - ledger.dropped;
}

/* At rest, whatever still waits would wait until a blocked task ends or some time limit comes. */
static void require_nobody_waits_in_vain(void)
{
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
    follow(scenario->before);

    int threads[MOST_SCRIPTS] = {0};
    int count = 0;
    for (; count < MOST_SCRIPTS && scenario->scripts[count]; count++)
        threads[count] = model_spawn(follow, scenario->scripts[count]);
    if (scenario->freezing)
        model_may_freeze(scenario->freezing == FREEZE_ANYONE ? MODEL_ANY_THREAD : threads[0]);
    model_begin_race();
    model_settle();
    if (!scenario->races_to_the_end)
        model_end_race();
    if (scenario->freezing)
        require_recovery();
    require_nobody_waits_in_vain();

    ledger_open_gate();
    ledger_open_gate();
    model_settle();
    require_nobody_waits_in_vain();
    require_offers_add_up();
    for (int i = 0; i < count; i++)
        model_join(threads[i]);
    require_counters_add_up();
    rondo_close(runtime);
    ledger_audit();
}
