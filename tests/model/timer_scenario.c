#include "timer_scenario.h"

#include "scheduler/model.h"

#define MOST_ARMINGS 8
#define NOBODY (-1)

struct arming {
    int64_t due; /* by rondo_now() */
    bool on_wall_clock;
    int steps_forward; /* before it */
    bool returned;
    bool by_function;
    bool spent;   /* it has had its run, or a cancel has ruled one out */
    bool awaited; /* a run must still come, for it or for one that raced it */
};

static const struct timer_scenario *scenario;

static struct {
    rondo_timer *timer;
    rondo_timer *other;
    struct arming armings[MOST_ARMINGS];
    struct arming *end;
    int runner; /* the thread that is in the function */
    int runs;
    int prevented;
    int armers;   /* calls under way */
    int stoppers; /* calls under way that may undo an arming */
} seen;

static bool has_come(const struct arming *arming)
{
    bool stepped_past = stage.wall_lead > 0 || stage.steps_forward > arming->steps_forward;
    return arming->due <= rondo_now() || (arming->on_wall_clock && stepped_past);
}

static void spend_an_arming(void)
{
    bool found = false;
    bool early = false;
    for (struct arming *arming = seen.armings; arming < seen.end; arming++) {
        bool fits = !arming->spent && has_come(arming);
        early |= !arming->spent;
        arming->awaited &= !fits;
        arming->spent |= fits && !found;
        found |= fits;
    }
    MODEL_REQUIRE(found, early ? "the timer fires early" : "the timer fires while not armed");
}

static int fire(void *unused)
{
    (void)unused;
    MODEL_REQUIRE(seen.runner == NOBODY, "two runs overlap");
    seen.runner = model_self();
    spend_an_arming();
    stage_work();
    timer_scenario_act_inside(scenario, seen.runs++);
    stage_work();
    seen.runner = NOBODY;
    return 0;
}

static void await_nothing(void)
{
    for (struct arming *arming = seen.armings; arming < seen.end; arming++)
        arming->awaited = false;
}

static void arm(int64_t delay, bool on_wall_clock)
{
    MODEL_REQUIRE(seen.end < seen.armings + MOST_ARMINGS, "too many armings");
    struct arming *arming = seen.end++;
    await_nothing();
    *arming = (struct arming){.due = rondo_now() + delay,
                              .on_wall_clock = on_wall_clock,
                              .steps_forward = stage.steps_forward,
                              .by_function = seen.runner == model_self(),
                              .awaited = !seen.stoppers};
    arming->awaited &= seen.armers++ == 0; /* which of two at once comes last is not known */
    int error = on_wall_clock ? rondo_timer_arm_at(seen.timer, arming->due)
                              : rondo_timer_arm(seen.timer, delay);
    MODEL_REQUIRE(!error || (error == -ESHUTDOWN && seen.stoppers), "%s", rondo_error());
    seen.armers--;
    arming->returned = true;
}

/* Returns a bit for each arming that is wholly before the call. */
static unsigned begin_stopping(void)
{
    unsigned earlier = 0;
    for (struct arming *arming = seen.armings; arming < seen.end; arming++)
        earlier |= (unsigned)arming->returned << (arming - seen.armings);
    await_nothing();
    seen.stoppers++;
    return earlier;
}

static void require_silence(unsigned earlier)
{
    bool rearmed = false;
    for (struct arming *arming = seen.armings; arming < seen.end; arming++) {
        bool covered = arming->by_function || earlier >> (arming - seen.armings) & 1;
        arming->spent |= covered;
        rearmed |= !covered;
    }
    MODEL_REQUIRE(rearmed || seen.runner == NOBODY || seen.runner == model_self(),
                  "the function is running after a cancel");
}

static void cancel(int64_t timeout)
{
    unsigned earlier = begin_stopping();
    int result = rondo_timer_cancel(seen.timer, timeout);
    seen.stoppers--;
    seen.prevented += result == 0;
    MODEL_REQUIRE((result == -EDEADLK) == (seen.runner == model_self()), "-EDEADLK is wrong");
    if (result == 0 || result == -EALREADY)
        require_silence(earlier);
}

static int never(void *unused)
{
    (void)unused;
    return 0;
}

static void act(char letter)
{
    switch (letter) {
    case 'a':
    case 'd':
    case 'W':
        arm(letter == 'a' ? 0 : SHORT_DELAY, letter == 'W');
        break;
    case 'P':
        arm(-RONDO_S(1), true);
        break;
    case 'L':
        MUST_SUCCEED(rondo_timer_create(stage.pool, &seen.other, never, NULL, 0));
        MUST_SUCCEED(rondo_timer_arm(seen.other, RONDO_S(10)));
        break;
    case 'c':
    case 'z':
        cancel(letter == 'c' ? RONDO_FOREVER : 0);
        break;
    case 'r': {
        unsigned earlier = begin_stopping();
        rondo_timer_release(seen.timer);
        require_silence(earlier);
        break;
    }
    case 'X':
        begin_stopping();
        MUST_SUCCEED(rondo_shutdown(stage.runtime, RONDO_FOREVER));
        break;
    default:
        model_fail("a timer has no action '%c'", letter);
    }
}

/* A slab hides a second free from the heap, but then hands the record out twice. */
static void require_no_double_free(void)
{
    rondo_timer *first;
    rondo_timer *second;
    if (rondo_timer_create(stage.pool, &first, never, NULL, 0) != 0)
        return;
    MUST_SUCCEED(rondo_timer_create(stage.pool, &second, never, NULL, 0));
    MODEL_REQUIRE(first != second, "a timer was freed twice");
}

void timer_scenario_run(const void *arg)
{
    scenario = arg;
    seen = (__typeof__(seen)){.end = seen.armings, .runner = NOBODY};
    stage_open(timer_scenario_pool(scenario), act);
    MUST_SUCCEED(rondo_timer_create(stage.pool, &seen.timer, fire, NULL, scenario->flags));
    stage_start(scenario->before, scenario->scripts);
    stage_race_past_deadlines();

    for (struct arming *arming = seen.armings; arming < seen.end; arming++)
        MODEL_REQUIRE(!arming->awaited, "a firing is lost");
    int count = (int)(seen.end - seen.armings);
    int unexplained = count - seen.runs - seen.prevented;
    MODEL_REQUIRE(unexplained == 0 || (unexplained > 0 && !scenario->never_moved),
                  "%d armings made %d runs, and %d were prevented", count, seen.runs,
                  seen.prevented);
    require_no_double_free();
    rondo_close(stage.runtime);
}
