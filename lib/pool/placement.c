#include "pool/placement.h"

#include "base/error.h"

#include <sys/resource.h>

static int choose_cpus(struct rondo__placement *placement, const char *list)
{
    placement->cpus_asked = list != NULL;
    if (!list)
        rondo__cpus_of_this_thread(&placement->cpus);
    else if (!rondo__cpus_parse(&placement->cpus, list))
        return RONDO__FAIL(-EINVAL, "cpus is \"%.100s\": write CPU numbers as in \"0-3,8\"", list);
    return 0;
}

/* On Linux these calls concern one thread, whatever POSIX says. */
static void inherit_priority(struct rondo__placement *placement)
{
    placement->nice = getpriority(PRIO_PROCESS, 0);
    placement->policy = sched_getscheduler(0);
    sched_getparam(0, &placement->priority);
}

static int choose_priority(struct rondo__placement *placement, int nice, int realtime)
{
    if (nice != RONDO_ZERO && (nice < -20 || nice > 19))
        return RONDO__FAIL(-EINVAL, "nice is %d: use -20 to 19", nice);
    if (realtime < 0 || realtime > 99)
        return RONDO__FAIL(-EINVAL, "realtime_priority is %d: use 1 to 99", realtime);
    if (nice && realtime)
        return RONDO__FAIL(-EINVAL, "nice means nothing with realtime_priority: set only one");

    inherit_priority(placement);
    placement->nice_asked = nice != 0;
    placement->policy_asked = realtime != 0;
    if (nice)
        placement->nice = nice == RONDO_ZERO ? 0 : nice;
    if (nice || realtime) {
        placement->policy = realtime ? SCHED_FIFO : SCHED_OTHER;
        placement->priority.sched_priority = realtime;
    }
    return 0;
}

int rondo__placement_init(struct rondo__placement *placement, const rondo_pool_options *options)
{
    int error = choose_cpus(placement, options->cpus);
    return error ? error : choose_priority(placement, options->nice, options->realtime_priority);
}

int rondo__placement_apply(const struct rondo__placement *placement, pid_t thread)
{
    if (sched_setaffinity(thread, sizeof placement->cpus.set, placement->cpus.set) != 0 &&
        placement->cpus_asked)
        return rondo__fail_system(-errno, "cpus names no CPU that this process may use");
    if (setpriority(PRIO_PROCESS, (id_t)thread, placement->nice) != 0 && placement->nice_asked)
        return rondo__fail_system(-errno, "nice %d needs CAP_SYS_NICE or RLIMIT_NICE",
                                  placement->nice);
    if (sched_setscheduler(thread, placement->policy, &placement->priority) != 0 &&
        placement->policy_asked)
        return rondo__fail_system(-errno,
                                  "realtime_priority %d needs CAP_SYS_NICE or RLIMIT_RTPRIO",
                                  placement->priority.sched_priority);
    return 0;
}
