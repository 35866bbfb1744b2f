#include "timer_scenario.h"

#include "scheduler/model.h"

#define FIRINGS 2

static const struct timer_scenario *scenario;

static struct {
    rondo_job *job;
    bool running;
    int runs;
    int firings; /* runs that the trigger caused */
    int64_t last_due;
    int requests;
    bool request_waits;
    bool paused;
    bool held; /* paused, with no run under way */
    bool ending;
    int cleanups;
} seen;

static void use_argument(void)
{
    MODEL_REQUIRE(seen.cleanups == 0, "the job's argument is used after its cleanup");
}

static int64_t next_time(const rondo_job_run *last, void *unused)
{
    (void)unused;
    model_step(NULL, true, "the trigger");
    use_argument();
    return last && seen.firings >= FIRINGS ? RONDO_FOREVER : rondo_now() + SHORT_DELAY;
}

static void note_start(const rondo_job_run *run)
{
    if (run->manual) {
        MODEL_REQUIRE(seen.requests-- > 0, "a run comes that nobody asked for");
        seen.request_waits = false;
        return;
    }
    MODEL_REQUIRE(!seen.held, "a paused job runs");
    MODEL_REQUIRE(run->start >= run->due, "the job runs early");
    MODEL_REQUIRE(run->due != seen.last_due, "a firing runs twice");
    seen.last_due = run->due;
    seen.firings++;
}

static int work(void *unused)
{
    (void)unused;
    MODEL_REQUIRE(!seen.running, "two runs overlap");
    seen.running = true;
    note_start(rondo_current_run());
    stage_work();
    timer_scenario_act_inside(scenario, seen.runs++);
    use_argument();
    seen.running = false;
    return 0;
}

static void clean_up(void *unused)
{
    (void)unused;
    model_step(NULL, true, "the cleanup");
    MODEL_REQUIRE(!seen.running && seen.cleanups++ == 0, "the cleanup comes in a run, or twice");
}

static void require_accepted(int error)
{
    MODEL_REQUIRE(!error || (seen.ending && (error == -ECANCELED || error == -ESHUTDOWN)), "%s",
                  rondo_error());
}

static void pause_job(void)
{
    seen.paused = true;
    require_accepted(rondo_job_pause(seen.job));
    rondo_job_status status;
    MUST_SUCCEED(rondo_job_get_status(seen.job, &status));
    seen.held = status.paused && !status.running;
}

/* Memory that the library touches after the handle has gone shows as a use after free. */
static void cancel(void)
{
    seen.ending = true;
    rondo_job *own = NULL;
    if (rondo_job_find(stage.runtime, &own, "job") != 0)
        return;
    int result = rondo_job_cancel(own, RONDO_FOREVER);
    MODEL_REQUIRE(rondo_current_job() ? result == -EDEADLK : result == 0 && seen.cleanups == 1,
                  "a cancel gives %d after %d cleanups", result, seen.cleanups);
    rondo_job_release(own);
}

static void act(char letter)
{
    rondo_job_options options = {
        .name = "job", .pool = "model", .fn = work, .trigger = next_time, .cleanup = clean_up};
    switch (letter) {
    case 's':
    case 'S':
        options.paused = seen.paused = seen.held = letter == 'S';
        require_accepted(rondo_schedule(stage.runtime, &seen.job, &options));
        break;
    case 'h':
        rondo_job_release(seen.job);
        break;
    case 'p':
        pause_job();
        break;
    case 'u':
        seen.paused = seen.held = false;
        require_accepted(rondo_job_resume(seen.job));
        break;
    case 'n':
        seen.requests++;
        seen.request_waits = true;
        require_accepted(rondo_job_run_now(seen.job));
        break;
    case 'R':
        require_accepted(rondo_job_reschedule(seen.job, &options));
        break;
    case 'c':
        cancel();
        break;
    case 'X':
        seen.ending = true;
        MUST_SUCCEED(rondo_shutdown(stage.runtime, RONDO_FOREVER));
        break;
    case 'Z':
        seen.ending = true;
        rondo_shutdown(stage.runtime, 0);
        break;
    default:
        model_fail("a job has no action '%c'", letter);
    }
}

void job_scenario_run(const void *arg)
{
    scenario = arg;
    seen = (__typeof__(seen)){0};
    stage_open(timer_scenario_pool(scenario), act);
    stage_start(scenario->before, scenario->scripts);
    stage_race_past_deadlines();

    MODEL_REQUIRE(seen.ending || !seen.request_waits, "a requested run is lost");
    MODEL_REQUIRE(seen.ending || seen.paused || seen.firings >= FIRINGS, "the job is stranded");
    rondo_close(stage.runtime);
    MODEL_REQUIRE(seen.cleanups == (seen.job != NULL), "the job has %d cleanups", seen.cleanups);
}
