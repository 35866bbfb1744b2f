#include "support/hazards.h"

#include <signal.h>
#include <sys/wait.h>

#define STORM_INTERVAL RONDO_US(50)

pid_t fork_child(void (*body)(void *arg), void *arg)
{
    pid_t child = fork();
    if (child != 0)
        return child;
    sigset_t none;
    sigemptyset(&none);
    pthread_sigmask(SIG_SETMASK, &none, NULL);
    signal(SIGSEGV, SIG_DFL); /* cmocka catches it */
    alarm(PATIENCE / RONDO_S(1));
    body(arg);
    _exit(EXIT_SUCCESS);
}

bool child_succeeded(pid_t child)
{
    int status = -1;
    return child > 0 && waitpid(child, &status, 0) == child && status == 0;
}

void require_that(bool holds, const char *condition, const char *file, int line)
{
    if (holds)
        return;
    dprintf(STDERR_FILENO, "%s:%d: in the child, not %s: %s\n", file, line, condition,
            rondo_error());
    _exit(EXIT_FAILURE);
}

bool blames_the_fork(void)
{
    bool does = strstr(rondo_error(), "fork()") != NULL;
    if (does)
        rondo_fail(0, "stale");
    return does;
}

static struct {
    pthread_t target;
    pthread_t sender;
    atomic_bool is_over;
    atomic_int handled;
} storm;

static void count_signal(int number)
{
    (void)number;
    storm.handled++;
}

static void *send_signals(void *unused)
{
    while (!storm.is_over) {
        pthread_kill(storm.target, SIGUSR1);
        rondo_sleep(STORM_INTERVAL);
    }
    return unused;
}

static void end_storm(void *unused)
{
    (void)unused;
    storm.is_over = true;
    pthread_join(storm.sender, NULL);
}

void start_signal_storm(void)
{
    sigaction(SIGUSR1, &(struct sigaction){.sa_handler = count_signal}, NULL);
    storm.target = pthread_self();
    storm.is_over = false;
    storm.handled = 0;
    assert_int_equal(pthread_create(&storm.sender, NULL, send_signals, NULL), 0);
    before_closing(end_storm, NULL);
    eventually(signals_handled() > 0);
}

int signals_handled(void)
{
    return storm.handled;
}
