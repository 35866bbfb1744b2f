/* A small whole service. Each line of input signs a user up, which takes 50 ms and has side effects
 * of 800, 400 and 300 ms. On pools they come after the answer, so that takes 50 ms and not 1,550.
 *
 *     signup application.yml      the status page is at http://localhost:8081 */
#include <rondo/ops.h>

#include <poll.h>
#include <signal.h>
#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/signalfd.h>
#include <unistd.h>

static atomic_int signed_up;

static int send_welcome_mail(void *user)
{
    rondo_sleep(RONDO_MS(800));
    printf("mailed %s\n", (char *)user);
    return 0;
}

static int grant_coupon(void *user)
{
    rondo_sleep(RONDO_MS(400));
    printf("granted %s a coupon\n", (char *)user);
    return 0;
}

static int record_statistics(void *user)
{
    rondo_sleep(RONDO_MS(300));
    printf("counted %s as number %d\n", (char *)user, ++signed_up);
    return 0;
}

static int report(void *period)
{
    printf("%s report: %d signed up\n", (char *)period, signed_up);
    return 0;
}

/* The task outlives the request, so it gets its own copy of the name. */
static void later(rondo_pool *pool, const char *what, rondo_fn fn, const char *user)
{
    rondo_task task = {.name = what, .fn = fn, .arg = strdup(user), .cleanup = free};
    if (!task.arg || rondo_submit_task(pool, &task) < 0) {
        fprintf(stderr, "no %s for %s: %s\n", what, user, task.arg ? rondo_error() : "no memory");
        free(task.arg);
    }
}

static void sign_up(rondo_runtime *rt, const char *user)
{
    int64_t start = rondo_now();
    rondo_sleep(RONDO_MS(50)); /* saves the account */
    later(rondo_pool_find(rt, "mail"), "welcome mail", send_welcome_mail, user);
    later(rondo_pool_find(rt, "mail"), "coupon", grant_coupon, user);
    later(rondo_pool_find(rt, "statistics"), "count", record_statistics, user);
    printf("answered %s in %.0f ms\n", user, (double)(rondo_now() - start) / 1e6);
}

/* The file has the last word on when they run. */
static int schedule_reports(rondo_runtime *rt)
{
    rondo_job_options brief = {
        .name = "brief-report", .fn = report, .arg = "brief", .fixed_rate = RONDO_S(60)};
    rondo_job_options daily = {
        .name = "daily-report", .fn = report, .arg = "daily", .cron = "@midnight"};
    int error = rondo_schedule(rt, NULL, &brief);
    return error ? error : rondo_schedule(rt, NULL, &daily);
}

static int open_stop_signals(void)
{
    sigset_t signals;
    sigemptyset(&signals);
    sigaddset(&signals, SIGTERM);
    sigaddset(&signals, SIGINT);
    sigprocmask(SIG_BLOCK, &signals, NULL);
    return signalfd(-1, &signals, SFD_CLOEXEC);
}

static void serve_until_stopped(rondo_runtime *rt, int stop_signals)
{
    struct pollfd sources[] = {{stop_signals, POLLIN, 0}, {STDIN_FILENO, POLLIN, 0}};
    setvbuf(stdin, NULL, _IONBF, 0); /* or poll would miss the lines that wait in the buffer */
    char user[100];
    while (poll(sources, 2, -1) > 0 && !sources[0].revents && fgets(user, sizeof user, stdin)) {
        user[strcspn(user, "\r\n")] = '\0';
        sign_up(rt, user);
    }
}

int main(int argc, char **argv)
{
    setvbuf(stdout, NULL, _IOLBF, 0);
    int stop_signals = open_stop_signals();
    rondo_runtime *rt;
    int error = rondo_open_config(&rt, argc > 1 ? argv[1] : "application.yml", NULL);
    if (!error)
        error = schedule_reports(rt);
    if (error)
        fprintf(stderr, "%s\n", rondo_error());
    else
        serve_until_stopped(rt, stop_signals);
    rondo_close(rt); /* lets the side effects finish, for as long as the file allows */
    close(stop_signals);
    return error ? 1 : 0;
}
