/* A nightly job in New York, taken through both of a year's clock changes by the test clock. It
 * runs once on each of those nights. */
#include <rondo/rondo.h>

#include <stdio.h>
#include <time.h>

#define NEW_YEAR_2027 RONDO_S(1798761600)
#define DAY RONDO_S(86400)

static int send_report(void *arg)
{
    int64_t *previous = arg;
    int64_t due = rondo_current_run()->due;
    if (*previous && due - *previous != DAY) {
        char text[32];
        struct tm utc;
        strftime(text, sizeof text, "%F %R", gmtime_r(&(time_t){due / RONDO_S(1)}, &utc));
        printf("%s UTC, %.1f hours after the last\n", text, (double)(due - *previous) / 3.6e12);
    }
    *previous = due;
    return 0;
}

int main(void)
{
    int64_t previous = 0;
    rondo_job_options nightly = {
        .name = "report",
        .fn = send_report,
        .arg = &previous,
        .cron = "0 30 2 * * *",
        .zone = "America/New_York",
    };
    rondo_runtime *rt = NULL;
    rondo_job *job;
    rondo_job_status status;
    bool failed =
        rondo_open(&rt, &(rondo_options){.test_clock = true}) < 0 ||
        rondo_test_clock_set(rt, NEW_YEAR_2027) < 0 || rondo_schedule(rt, &job, &nightly) < 0 ||
        rondo_test_clock_advance(rt, 365 * DAY) < 0 || rondo_job_get_status(job, &status) < 0;
    if (failed)
        fprintf(stderr, "%s\n", rondo_error());
    else
        printf("%d runs, %d missed\n", (int)status.completed, (int)status.missed);
    rondo_close(rt);
    return failed;
}
