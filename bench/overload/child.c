#include "overload/child.h"

#include "common/clock.h"
#include "overload/quantity.h"
#include "overload/trial.h"

#include <err.h>
#include <inttypes.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <sys/param.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

#define CLEAR_LINE "\r\033[K"

enum {
    BAR_WIDTH = 20
};

static const int64_t redraw_interval = 50 * MILLISECOND;

static pid_t start_child(const struct contender *contender, struct record *record)
{
    fflush(NULL); /* or the child would write it again */
    pid_t child = fork();
    if (child < 0)
        err(EXIT_FAILURE, "fork");
    if (child > 0)
        return child;
    prctl(PR_SET_PDEATHSIG, SIGKILL); /* the load must not outlive the benchmark */
    trial_run(contender, record);
    exit(EXIT_SUCCESS);
}

static const char *phase_name(const struct scenario *scenario, int64_t time)
{
    for (enum phase_id id = 0; id < PHASES; id++)
        if (time < scenario->phases[id].end)
            return scenario->phases[id].name;
    return "draining";
}

static void draw_progress(const struct record *record, const char *heading, int64_t time)
{
    char bar[BAR_WIDTH + 1] = "";
    memset(bar, '#', (size_t)MIN(time * BAR_WIDTH / record->scenario->duration, BAR_WIDTH));
    fprintf(stderr, CLEAR_LINE "%s [%-*s] %-8s  peak heap %s", heading, BAR_WIDTH, bar,
            phase_name(record->scenario, time),
            measured_label(BYTES, (double)record->peak[HEAP]).text);
}

/* Returns the child's wait status. */
static int follow(pid_t child, struct record *record, const char *heading)
{
    bool animate = isatty(STDERR_FILENO);
    int64_t start = clock_now();
    int status;
    struct rusage usage;
    pid_t ended;
    while ((ended = wait4(child, &status, animate ? WNOHANG : 0, &usage)) == 0) {
        draw_progress(record, heading, clock_now() - start);
        sleep_until(clock_now() + redraw_interval);
    }
    if (ended < 0)
        err(EXIT_FAILURE, "waiting for a trial");
    if (animate)
        fputs(CLEAR_LINE, stderr);
    record->peak_resident = usage.ru_maxrss * 1024;
    return status;
}

void child_run(const struct contender *contender, struct record *record, const char *heading)
{
    int status = follow(start_child(contender, record), record, heading);
    if (WIFSIGNALED(status))
        errx(EXIT_FAILURE, "the trial of %s died: %s", contender->name,
             strsignal(WTERMSIG(status)));
    if (WEXITSTATUS(status) != 0)
        errx(EXIT_FAILURE, "the trial of %s failed", contender->name);
    fprintf(stderr, "%s %6" PRId64 " of %" PRId64 " tasks on time\n", heading,
            (int64_t)record->on_time, (int64_t)record->sent);
}
