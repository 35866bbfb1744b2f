#include "support/diary.h"

#include <sys/prctl.h>

#define WIDEST_TIME 24

void use_test_clock(void)
{
    assert_ok(open_runtime((rondo_options){.test_clock = true}));
    set_clock(START);
}

static void check_trespasses(void *diary)
{
    assert_int_equal(((struct diary *)diary)->trespasses, 0);
}

struct diary *new_diary_with(const struct diary *model)
{
    struct diary *diary = memcpy(test_memory(sizeof *diary), model, sizeof *diary);
    diary->rt = runtime();
    before_closing(check_trespasses, diary);
    return diary;
}

int diary_run(void *diary)
{
    struct diary *self = diary;
    self->trespasses += atomic_exchange(&self->running, true) || self->cleanups;
    const rondo_job_run *run = rondo_current_run();
    int page = self->count;
    if (page < DIARY_PAGES)
        self->runs[page] = run ? *run : (rondo_job_run){.start = rondo_wall_time(self->rt)};
    prctl(PR_GET_NAME, self->thread);
    self->count++;

    int64_t takes = self->each_takes + (page == 0 ? self->first_takes : 0);
    if (takes)
        rondo_test_clock_jump(self->rt, takes);
    if (self->gate)
        gate_wait(self->gate);
    int result = self->then ? self->then(self) : 0;
    self->asked_to_stop = rondo_cancel_requested();
    self->running = false;
    return result;
}

static void clean_up(void *diary)
{
    struct diary *self = diary;
    self->trespasses += self->running || self->cleanups;
    self->cleanups++;
}

struct diary *with_timer(struct diary *diary, rondo_pool *pool, unsigned flags)
{
    diary = diary ? diary : new_diary(0);
    pool = pool ? pool : rondo_pool_find(runtime(), "default");
    assert_ok(rondo_timer_create(pool, &diary->timer, diary_run, diary, flags));
    return diary;
}

int try_job_of(struct diary *diary, rondo_job_options options)
{
    options.fn = diary_run;
    options.arg = diary;
    options.cleanup = options.cleanup ? options.cleanup : clean_up;
    if (options.cron && !options.zone)
        options.zone = "UTC";
    return rondo_schedule(diary->rt, &diary->job, &options);
}

struct diary *with_job_of(struct diary *diary, rondo_job_options options)
{
    diary = diary ? diary : new_diary(0);
    assert_ok(try_job_of(diary, options));
    return diary;
}

rondo_job_status status_of(const struct diary *diary)
{
    rondo_job_status status = {0};
    rondo_job_get_status(diary->job, &status);
    return status;
}

const char *list_times(const struct diary *diary, int64_t unit, bool due)
{
    char *list = test_memory((size_t)DIARY_PAGES * WIDEST_TIME);
    char *end = list;
    for (int i = 0; i < diary->count && i < DIARY_PAGES; i++) {
        int64_t time = due ? diary->runs[i].due : diary->runs[i].start;
        end += snprintf(end, WIDEST_TIME, "%s%.15g", i ? " " : "",
                        (double)(time - START) / (double)unit);
    }
    return list;
}
