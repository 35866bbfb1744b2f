/* A process between `rondo lock` and its command, which ends the command and all that it started
 * when the lease runs short. It needs nothing more from the holder for that, so the holder may be
 * killed or stopped.
 *
 * The command stays in the holder's process group, so that a terminal treats it as if it had been
 * started directly. The guard leaves the group, so that what stops or kills the group spares it,
 * and the session too: otherwise the command's end could orphan the group, and bring it a SIGHUP.
 */
#ifndef TOOLS_RONDO_GUARD_H
#define TOOLS_RONDO_GUARD_H

#include <stdint.h>
#include <sys/types.h>

/* As timeout(1) has them. */
enum {
    EXIT_LEASE_LOST = 124,
    EXIT_OWN_FAILURE = 125,
    EXIT_CANNOT_RUN = 126,
    EXIT_NOT_FOUND = 127,
};

struct guard {
    pid_t process;
    int line; /* a socket, which becomes readable when the guard has gone */
};

/* The first one starts the command. */
struct order {
    uint64_t fence;
    int64_t held_until; /* a rondo_now() time */
    int64_t signal;     /* to pass on, or 0 */
};

/* Call it before there are threads. `grace` is the time from SIGTERM to SIGKILL. */
int start_guard(struct guard *guard, char **command, int64_t grace);

void send_order(const struct guard *guard, struct order order);

/* Ends whatever still runs, waits for that, and returns the exit status. */
int dismiss_guard(const struct guard *guard);

#endif
