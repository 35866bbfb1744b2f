#include "stage.h"

#include "scheduler/model.h"

#include "pool/pool.h"

#define CLOCK_STEP RONDO_S(3600)

struct stage stage;

static void step_wall_clock(int64_t step)
{
    model_step(NULL, true, "a step of the wall clock");
    stage.wall_lead += step;
    stage.steps_forward += step > 0;
    model_set_wall_lead(stage.wall_lead);
}

static void *follow(void *script)
{
    for (const char *letter = script; letter && *letter; letter++) {
        if (*letter == 't')
            model_pass_time(LONGER_THAN_A_STALL);
        else if (*letter == '.')
            model_settle();
        else if (*letter == 'w')
            rondo_sleep(LONGER_THAN_A_STALL);
        else if (*letter == '>' || *letter == '<')
            step_wall_clock(*letter == '>' ? CLOCK_STEP : -CLOCK_STEP);
        else
            stage.act(*letter);
    }
    return NULL;
}

static void ignore_line(rondo_log_level level, const char *line, void *user)
{
    (void)level;
    (void)line;
    (void)user;
}

static void count_report(const rondo_task_report *report, void *user)
{
    (void)report;
    (void)user;
    stage.reports++;
}

void stage_open(rondo_pool_options options, void (*act)(char letter))
{
    stage = (struct stage){.act = act};
    options.name = "model";
    options.spin = options.spin ? options.spin : RONDO_NO_SPIN;
    options.when_full = options.when_full ? options.when_full : RONDO_REJECT;
    options.queue_capacity = options.queue_capacity ? options.queue_capacity : 8;
    const rondo_pool_options unused = {.queue_capacity = 1};
    const rondo_options runtime_options = {
        .backend = RONDO_EPOLL,
        .log = ignore_line,
        .on_error = count_report,
        .default_pool = &unused,
        .scheduling_pool = &unused,
    };
    MUST_SUCCEED(rondo_open(&stage.runtime, &runtime_options));
    MUST_SUCCEED(rondo_pool_create(stage.runtime, &stage.pool, &options));
}

void stage_start(char *before, char *const scripts[MOST_SCRIPTS])
{
    follow(before);
    for (int i = 0; i < MOST_SCRIPTS && scripts[i]; i++)
        stage.threads[stage.thread_count++] = model_spawn(follow, scripts[i]);
}

void stage_join(void)
{
    for (int i = 0; i < stage.thread_count; i++)
        model_join(stage.threads[i]);
}

void stage_warm(struct rondo__slab *slab)
{
    rondo__slab_give(slab, NULL, rondo__slab_take(slab));
}

void stage_race_past_deadlines(void)
{
    stage_warm(&stage.pool->records);
    model_begin_race();
    stage_join();
    follow(".w.");
    model_end_race();
    follow("w.w.w.");
}

void stage_work(void)
{
    model_step(NULL, true, "the user's function");
    MODEL_REQUIRE(rondo_shutdown_poll(stage.runtime) != 0, "a function runs after a full drain");
}
