#include "guard.h"

#include "command.h"
#include "descendants.h"

#include <inttypes.h>
#include <poll.h>
#include <rondo/rondo.h>
#include <signal.h>
#include <stdio.h>
#include <string.h>
#include <sys/param.h>
#include <sys/prctl.h>
#include <sys/signalfd.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

#define SIGNAL_STATUS 128

struct watch {
    int line;   /* -1 once the holder has gone */
    int deaths; /* a signalfd */
    int64_t grace;
    int64_t held_until;
    pid_t command; /* 0 once it has ended */
    int status;
};

static _Noreturn void become_command(char **command, uint64_t fence, pid_t guard)
{
    char text[24];
    snprintf(text, sizeof text, "%" PRIu64, fence);
    /* In case the guard and the holder are killed together. */
    if (prctl(PR_SET_PDEATHSIG, SIGKILL) == 0 && getppid() == guard &&
        setenv("RONDO_FENCE", text, true) == 0)
        execvp(command[0], command);
    _exit(complain(errno == ENOENT ? EXIT_NOT_FOUND : EXIT_CANNOT_RUN, "cannot run %s: %s",
                   command[0], strerror(errno)));
}

static bool start_command(struct watch *watch, char **command, uint64_t fence)
{
    sigset_t signals;
    sigset_t inherited;
    sigfillset(&signals);
    sigprocmask(SIG_BLOCK, &signals, &inherited);
    sigemptyset(&signals);
    sigaddset(&signals, SIGCHLD);
    pid_t guard = getpid();
    if ((watch->deaths = signalfd(-1, &signals, SFD_CLOEXEC | SFD_NONBLOCK)) < 0 ||
        (watch->command = fork()) < 0)
        return false;
    if (watch->command == 0) {
        sigprocmask(SIG_SETMASK, &inherited, NULL);
        become_command(command, fence, guard);
    }
    setsid();
    return true;
}

/* False when nothing is left to wait for. */
static bool reap(struct watch *watch)
{
    struct signalfd_siginfo death;
    while (read(watch->deaths, &death, sizeof death) > 0)
        continue;
    pid_t process;
    for (int how; (process = waitpid(-1, &how, WNOHANG)) > 0;)
        if (process == watch->command) {
            watch->command = 0;
            watch->status = WIFEXITED(how) ? WEXITSTATUS(how) : SIGNAL_STATUS + WTERMSIG(how);
        }
    return process == 0;
}

static void take_orders(struct watch *watch)
{
    struct order order;
    ssize_t size;
    while ((size = recv(watch->line, &order, sizeof order, MSG_DONTWAIT)) > 0) {
        watch->held_until = order.held_until;
        if (order.signal && watch->command)
            kill(watch->command, (int)order.signal);
    }
    if (size == 0 || errno != EAGAIN)
        watch->line = -1;
}

static bool await_news(struct watch *watch, int64_t deadline)
{
    struct pollfd sources[] = {{watch->line, POLLIN, 0}, {watch->deaths, POLLIN, 0}};
    int64_t left = MAX(deadline - rondo_now(), 0);
    ppoll(sources, 2, &(struct timespec){left / RONDO_S(1), left % RONDO_S(1)}, NULL);
    take_orders(watch);
    return reap(watch);
}

static bool may_run(const struct watch *watch)
{
    return watch->line >= 0 && rondo_now() < watch->held_until - watch->grace;
}

static void end_all(struct watch *watch)
{
    int64_t limit = rondo_now() + watch->grace;
    if (!reap(watch))
        return;
    signal_descendants(SIGTERM);
    signal_descendants(SIGCONT);
    while (await_news(watch, MIN(limit, watch->held_until)))
        if (rondo_now() >= MIN(limit, watch->held_until)) {
            kill_descendants();
            return;
        }
}

/* It speaks only afterwards, since stderr may block. */
static int watch_command(struct watch *watch)
{
    while (watch->command && may_run(watch))
        await_news(watch, watch->held_until - watch->grace);
    bool is_cut_short = watch->command != 0;
    const char *cause =
        watch->line < 0 ? "the lock's holder was killed" : "the lock could not be renewed";
    end_all(watch);
    return is_cut_short ? complain(EXIT_LEASE_LOST, "%s, so the command was ended", cause)
                        : watch->status;
}

static int stand_guard(int line, char **command, int64_t grace)
{
    prctl(PR_SET_NAME, "lock-guard");
    struct order first;
    if (recv(line, &first, sizeof first, 0) != sizeof first)
        return EXIT_SUCCESS;
    struct watch watch = {.line = line, .grace = grace, .held_until = first.held_until};
    if (!may_run(&watch))
        return complain(EXIT_LEASE_LOST, "the store took most of the lease to grant it, so the "
                                         "command was not run: raise --at-most-for");
    if (adopt_descendants() < 0)
        return complain(EXIT_OWN_FAILURE, "%s", rondo_error());
    if (!start_command(&watch, command, first.fence))
        return complain(EXIT_OWN_FAILURE, "cannot start a process: %s", strerror(errno));
    return watch_command(&watch);
}

int start_guard(struct guard *guard, char **command, int64_t grace)
{
    int ends[2];
    int error = adopt_descendants();
    if (error)
        return error;
    if (socketpair(AF_UNIX, SOCK_SEQPACKET | SOCK_CLOEXEC, 0, ends) != 0 ||
        (guard->process = fork()) < 0)
        return rondo_fail(-errno, "cannot start a process: %s", strerror(errno));
    close(ends[guard->process ? 1 : 0]);
    if (guard->process == 0)
        _exit(stand_guard(ends[1], command, grace));
    guard->line = ends[0];
    return 0;
}

void send_order(const struct guard *guard, struct order order)
{
    send(guard->line, &order, sizeof order, MSG_NOSIGNAL | MSG_DONTWAIT);
}

int dismiss_guard(const struct guard *guard)
{
    int how = 0;
    close(guard->line);
    if (waitpid(guard->process, &how, 0) > 0 && WIFEXITED(how))
        return WEXITSTATUS(how);
    kill_descendants();
    return complain(EXIT_OWN_FAILURE, "the command's guard was killed, and so was the command");
}
