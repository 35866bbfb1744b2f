/* rondo lock: runs a command under a cluster lock. */
#include "command.h"
#include "guard.h"
#include "store.h"

#include "settings/duration.h"

#include <poll.h>
#include <rondo/locker.h>
#include <signal.h>
#include <stdio.h>
#include <string.h>
#include <sys/param.h>
#include <sys/signalfd.h>
#include <sysexits.h>
#include <unistd.h>

#define USAGE "rondo lock URL NAME [--at-most-for D] [--at-least-for D] -- COMMAND..."

static const char help[] =
    "Usage: " USAGE "\n\n"
    "Runs the command while it holds and renews the lock NAME, with the lock's fence in\n"
    "RONDO_FENCE. URL is sqlite:PATH, postgresql://... or redis://...\n\n"
    "  --at-most-for D    The lease: how long a dead holder keeps the lock (default 30s)\n"
    "  --at-least-for D   From its start, the lock stays taken for this long (default 0)\n\n"
    "The exit status is the command's, 128 plus the signal that ended it, or:\n"
    "   64  bad usage\n"
    "   69  the store is down, or refused\n"
    "   75  the lock is held elsewhere\n"
    "  124  the lease was lost, and the command was ended\n"
    "  125  rondo itself failed\n"
    "  126  the command cannot be run\n"
    "  127  the command was not found\n\n"
    "Example: rondo lock sqlite:locks.db backup --at-least-for 10s -- ./backup.sh\n";

enum {
    AT_MOST_FOR = 'm',
    AT_LEAST_FOR = 'l',
};

struct request {
    struct store_operand store;
    rondo_lock_options lock;
    char **command;
};

static int read_time(const char *option, const char *range, int64_t least, int64_t *time)
{
    if (rondo__parse_duration(optarg, time) && *time >= least && *time <= RONDO_S(366) * 86400)
        return GO_ON;
    return complain(EX_USAGE, "%s takes %s to 366d, as in 500ms, 30s or 5m", option, range);
}

/* No message repeats an operand, which may be a URL out of place. */
static int read_operand(struct request *request)
{
    if (request->lock.name)
        return complain(EX_USAGE, "put -- before the command: use " USAGE);
    if (request->store.url)
        request->lock.name = optarg;
    else if (take_store_operand(&request->store, optarg) < 0)
        return complain(EX_USAGE, "%s", rondo_error());
    return GO_ON;
}

static int read_argument(struct request *request, int kind)
{
    switch (kind) {
    case OPERAND:
        return read_operand(request);
    case AT_MOST_FOR:
        return read_time("--at-most-for", "100ms", RONDO_MS(100), &request->lock.at_most_for);
    case AT_LEAST_FOR:
        return read_time("--at-least-for", "0", 0, &request->lock.at_least_for);
    case HELP:
        fputs(help, stdout);
        return EXIT_SUCCESS;
    default:
        return EX_USAGE;
    }
}

static int check_request(struct request *request)
{
    rondo_lock_options *lock = &request->lock;
    if (!lock->name || !*request->command)
        return complain(EX_USAGE, "the %s is missing: use " USAGE,
                        lock->name           ? "command"
                        : request->store.url ? "lock's name"
                                             : "store's URL");
    int64_t at_least_for = lock->at_least_for;
    if (rondo_lock_check(lock->name, &lock->at_most_for, &(int64_t){0}) < 0)
        return complain(EX_USAGE, "the lock's %s", rondo_error());
    if (at_least_for > lock->at_most_for)
        return complain(EX_USAGE, "--at-least-for is longer than --at-most-for, which is 30s by "
                                  "default: raise that");
    return GO_ON;
}

static int read_request(struct request *request, int argc, char **argv)
{
    static const struct option options[] = {
        {"at-most-for", required_argument, NULL, AT_MOST_FOR},
        {"at-least-for", required_argument, NULL, AT_LEAST_FOR},
        {"help", no_argument, NULL, HELP},
        {0},
    };
    int own = 1;
    while (own < argc && strcmp(argv[own], "--") != 0)
        own++;
    request->command = argv + MIN(own + 1, argc);
    int status = GO_ON;
    for (int kind;
         status == GO_ON && (kind = next_argument(own, argv, options)) != NO_MORE_ARGUMENTS;)
        status = read_argument(request, kind);
    return status == GO_ON ? check_request(request) : status;
}

static int catch_signals(void)
{
    static const int passed_on[] = {SIGHUP, SIGINT, SIGQUIT, SIGTERM, SIGUSR1, SIGUSR2, SIGALRM};
    sigset_t signals;
    sigemptyset(&signals);
    for (size_t i = 0; i < sizeof passed_on / sizeof *passed_on; i++)
        sigaddset(&signals, passed_on[i]);
    pthread_sigmask(SIG_BLOCK, &signals, NULL);
    return signalfd(-1, &signals, SFD_CLOEXEC | SFD_NONBLOCK);
}

/* A terminal signals the whole group, and so the command too. But a hang-up goes to the session's
 * leader alone. */
static int signal_to_pass_on(int signals)
{
    struct signalfd_siginfo caught;
    if (read(signals, &caught, sizeof caught) != sizeof caught)
        return 0;
    int number = (int)caught.ssi_signo;
    bool is_from_terminal = caught.ssi_code == SI_KERNEL && number != SIGALRM;
    return !is_from_terminal || (number == SIGHUP && getsid(0) == getpid()) ? number : 0;
}

/* Until the guard has gone. The clock is read first, so that a delay errs on the safe side. */
static void keep_guard_posted(const struct guard *guard, const rondo_lock *lock, int64_t lease,
                              int signals)
{
    struct pollfd sources[] = {{guard->line, POLLIN, 0}, {signals, POLLIN, 0}};
    while (!sources[0].revents) {
        int64_t now = rondo_now();
        send_order(guard, (struct order){rondo_lock_fence(lock), now + rondo_lock_time_left(lock),
                                         signal_to_pass_on(signals)});
        poll(sources, 2, (int)(MIN(lease / 20, RONDO_S(1)) / RONDO_MS(1)));
    }
}

static int run_and_release(const struct guard *guard, rondo_lock *lock, int64_t lease)
{
    int signals = catch_signals();
    int status = signals < 0
                     ? complain(EXIT_OWN_FAILURE, "cannot catch signals: %s", strerror(errno))
                     : GO_ON;
    if (status == GO_ON)
        keep_guard_posted(guard, lock, lease, signals);
    int outcome = dismiss_guard(guard);
    if (rondo_lock_release(lock) < 0 && outcome != EXIT_LEASE_LOST)
        complain(0, "cannot release the lock, which lapses by itself: %s", rondo_error());
    return status == GO_ON ? outcome : status;
}

/* A healthy lease always has more than half left, so a quarter leaves time to retry a renewal. */
static int hold(struct request *request)
{
    int64_t lease = request->lock.at_most_for;
    struct guard guard;
    reserve_standard_streams();
    if (start_guard(&guard, request->command, MIN(lease / 4, RONDO_S(10))) < 0)
        return complain(EXIT_OWN_FAILURE, "%s", rondo_error());
    signal(SIGPIPE, SIG_IGN);
    rondo_lock *lock = NULL;
    int error = open_store_operand(&request->store);
    if (!error && !(error = rondo_lock_acquire(request->store.store, &lock, &request->lock)))
        return run_and_release(&guard, lock, lease);
    dismiss_guard(&guard);
    /* Cron mails whatever is printed, and a lock that is held is no news there. */
    if (error == -EBUSY)
        return isatty(STDERR_FILENO) ? complain(EX_TEMPFAIL, "%s", rondo_error()) : EX_TEMPFAIL;
    return complain(request->store.rt ? EX_UNAVAILABLE : EXIT_OWN_FAILURE, "%s", rondo_error());
}

static int run(int argc, char **argv)
{
    struct request request = {0};
    int status = read_request(&request, argc, argv);
    if (status == GO_ON)
        status = hold(&request);
    close_store_operand(&request.store);
    return status;
}

const struct command lock_command = {"lock", "Run a command under a cluster lock", run};
