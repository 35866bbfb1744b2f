/* What the child of a fork() does first. See base/fork.h. */
#include "runtime/runtime.h"

#include "fiber/waiter.h"

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static rondo_runtime *newest;
static int handler_error;

static void lock_list(void)
{
    pthread_mutex_lock(&lock);
}

static void unlock_list(void)
{
    pthread_mutex_unlock(&lock);
}

/* If a task forked, the child's thread is an ordinary one. It keeps its context. */
static void leave_task(struct rondo__local *thread)
{
    thread->runner = NULL;
    thread->fibers = NULL;
    thread->decorated = NULL;
    thread->first_reaction = NULL;
    thread->policy_nesting = thread->reaction_depth = 0;
}

/* The state bits take submits off their fast path, which so needs no check of its own. */
static void begin_child(void)
{
    rondo__generation++;
    for (rondo_runtime *rt = newest; rt; rt = rt->older)
        RONDO__EACH_POOL (pool, &rt->host)
            rondo__pool_set_state(pool, RONDO__CLOSING | RONDO__ENDED, true);
    newest = NULL;
    rondo__lot_clear();
    leave_task(rondo__this_thread());
    unlock_list();
}

__attribute__((constructor)) static void add_handlers(void)
{
    handler_error = pthread_atfork(lock_list, unlock_list, begin_child);
}

int rondo__fork_watch(rondo_runtime *rt)
{
    if (handler_error)
        return rondo__fail_system(-handler_error, "cannot prepare for fork()");
    lock_list();
    rt->older = newest;
    newest = rt;
    unlock_list();
    return 0;
}

void rondo__fork_unwatch(rondo_runtime *rt)
{
    lock_list();
    rondo_runtime **link = &newest;
    while (*link && *link != rt)
        link = &(*link)->older;
    if (*link)
        *link = rt->older;
    unlock_list();
}

int rondo_runtime_check(const rondo_runtime *rt)
{
    return rondo__check_runtime(rt);
}
